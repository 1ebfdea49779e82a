"""Writes the tensors in fixtures/ with safetensors, NumPy and PyTorch, for the tests to read."""

import pickle
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

FOLDER = Path(__file__).with_name("fixtures")


def write_tensors() -> None:
    names = "float16", "bfloat16", "float32", "float64", "bool", "uint8", "int32", "int64"
    tensors = {name: torch.arange(6).reshape(2, 3).to(getattr(torch, name)) for name in names}
    tensors["scalar"] = torch.tensor(-2.5)
    tensors["empty"] = torch.zeros(0, 4)
    tensors['a "naïve" name'] = torch.tensor([2**62 + 1])
    save_file(tensors, FOLDER / "dtypes.safetensors", metadata={"shape": "not a tensor"})


def write_arrays() -> None:
    """Each array is [[0, 1, 2], [3, 4, 5]], less 2 if its type has a sign."""
    counting = np.arange(6).reshape(2, 3)
    arrays = {}
    for code in "b1", "u1", "u2", "u4", "i1", "i2", "i4", "i8", "f2", "f4", "f8":
        values = counting - 2 if code[0] in "if" else counting
        arrays[f"{code} little"] = values.astype("<" + code)
        arrays[f"{code} big fortran"] = np.asfortranarray(values.astype(">" + code))
    np.savez(FOLDER / "stored.npz", **arrays)
    np.savez_compressed(FOLDER / "deflated.npz", **{"naïve/scalar": 2.5, "empty": np.zeros((0, 4), "f4")})
    for version in 1, 2, 3:
        with (FOLDER / f"version{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, counting.astype("f4"), (version, 0))


def write_pickles() -> None:
    torch.save({"x": torch.ones(1)}, FOLDER / "weights.pt")
    (FOLDER / "weights.pkl").write_bytes(pickle.dumps({"x": [1.0]}))


write_tensors()
write_arrays()
write_pickles()
