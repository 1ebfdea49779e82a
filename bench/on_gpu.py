#!/usr/bin/env python3
"""Checks and times Gradus on a real GPU, beside PyTorch, and prints one table. It needs no network.

Build first, then run this from the top of the repository with a Python that has PyTorch for CUDA.
Each step is a process with a time limit, and its whole output is kept in the folder of logs.
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

CPU_ONLY_SUITES = {"core", "examples", "fuse", "project"}
SANITIZER_TOOLS = ("memcheck", "racecheck", "synccheck", "initcheck")
LEAST_SPEEDUP = {"chain": 2.0, "pinn": 2.0, "mlp": 2.0, "convnet": 1.0}
ACCURACY_SLACK = 1.0  # percentage points: the two devices round differently, and training amplifies that


@dataclass
class Row:
    check: str
    passed: bool
    result: str


@dataclass
class Runner:
    build: Path
    logs: Path
    seconds: float

    def run(self, name: str, command: Sequence[str | Path], **environment: str) -> tuple[bool, str]:
        """Whether the command succeeded, and what it printed or else what went wrong."""
        log = self.logs / (name.replace(" ", "_") + ".log")
        try:
            with log.open("w") as file:
                status = subprocess.run(
                    command, stdout=file, stderr=file, timeout=self.seconds, env=os.environ | environment
                ).returncode
        except (OSError, subprocess.TimeoutExpired) as error:
            return False, str(error)
        return (True, log.read_text()) if status == 0 else (False, f"exit status {status}, see {log}")

    def suite(self, name: str, command: Sequence[str | Path], **environment: str) -> Row:
        passed, output = self.run(name, command, **environment)
        return Row(name, passed, re.findall(r"(\d+ passed)", output)[0] if passed else output)


def describe_device(runner: Runner) -> Iterator[Row]:
    """Saves cuDNN's description of the GPU, which can take the place of tests/emulator/h100.json."""
    device_properties, device_id, json_representation, int32, char = 38, 2700, 2702, 23, 24
    descriptor, length = ctypes.c_void_p(), ctypes.c_int64()
    text = ctypes.create_string_buffer(1 << 16)
    try:
        cudnn = ctypes.CDLL("libcudnn.so.9")
    except OSError as error:
        yield Row("device", False, str(error))
        return
    one, capacity = ctypes.c_int64(1), ctypes.c_int64(len(text))
    status = (
        cudnn.cudnnBackendCreateDescriptor(device_properties, ctypes.byref(descriptor))
        or cudnn.cudnnBackendSetAttribute(descriptor, device_id, int32, one, ctypes.byref(ctypes.c_int32(0)))
        or cudnn.cudnnBackendFinalize(descriptor)
        or cudnn.cudnnBackendGetAttribute(descriptor, json_representation, char, capacity, ctypes.byref(length), text)
    )
    if status != 0:
        yield Row("device", False, f"cuDNN cannot describe the GPU: status {status}")
        return
    (runner.logs / "device.json").write_bytes(text.value)
    yield Row("device", True, json.loads(text.value)["deviceName"])


def run_suites(runner: Runner) -> Iterator[Row]:
    suites = {file.parent.name for file in Path("tests").glob("*/*_test.cpp")} - CPU_ONLY_SUITES
    for suite in sorted(suites):
        program = runner.build / "tests" / f"{suite}_tests"
        yield runner.suite(f"{suite} suite", [program, "--device=cuda"])


def run_sanitizer(runner: Runner) -> Iterator[Row]:
    program, options = runner.build / "tests/kernels_tests", ["--device=cuda", "--test-suite-exclude=large"]
    for tool in SANITIZER_TOOLS:
        command = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        yield runner.suite(tool, [*command, program, *options], GRADUS_CUDA_NO_CACHE="1")


def compare_training(runner: Runner, data: Path) -> Iterator[Row]:
    accuracy = {}
    for device in ("cuda", "cpu"):
        options = [f"--device={device}", "--epochs=1", f"--data={data}", f"--output={runner.logs}/net.safetensors"]
        passed, output = runner.run(f"training {device}", [runner.build / "examples/fashion_mnist", *options])
        if not passed:
            yield Row("Fashion-MNIST", False, output)
            return
        accuracy[device] = float(re.findall(r"accuracy ([\d.]+)%", output)[-1])
    result = f"{accuracy['cuda']:.2f}% after one epoch, CPU {accuracy['cpu']:.2f}%"
    yield Row("Fashion-MNIST", accuracy["cuda"] >= accuracy["cpu"] - ACCURACY_SLACK, result)


def compare_speed(runner: Runner) -> Iterator[Row]:
    bench, report = runner.build / "bench/bench", runner.logs / "bench.json"
    passed, output = runner.run(
        "bench", [bench, "--device=cuda", "--benchmark_filter=^train/", f"--benchmark_out={report}"]
    )
    if not passed:
        yield Row("benchmarks", False, output)
        return
    for benchmark in json.loads(report.read_text())["benchmarks"]:
        name, ours = benchmark["name"].split("/")[1], benchmark["median_ms"]
        peer = [sys.executable, "bench/peers/pytorch_steps.py", "--device", "cuda", f"train/{name}"]
        passed, output = runner.run(f"pytorch {name}", peer)
        if not passed:
            yield Row(f"{name} step", False, f"{ours:.3f} ms; PyTorch: {output}")
            continue
        theirs = float(re.findall(rf"^train/{name} ([\d.]+)$", output, re.MULTILINE)[0])
        result = f"{ours:.3f} ms, PyTorch {theirs:.3f} ms: {theirs / ours:.2f} times as fast"
        yield Row(f"{name} step", theirs / ours >= LEAST_SPEEDUP.get(name, 0), result)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="a build with GRADUS_CUDA on")
    parser.add_argument("--logs", type=Path, default=Path("build/on_gpu"), help="gets each step's output")
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--seconds", type=float, default=600, help="the time limit of each step")
    arguments = parser.parse_args()
    arguments.logs.mkdir(parents=True, exist_ok=True)
    runner = Runner(arguments.build, arguments.logs, arguments.seconds)

    all_passed = True
    for rows in (
        describe_device(runner),
        run_suites(runner),
        compare_training(runner, arguments.data),
        run_sanitizer(runner),
        compare_speed(runner),
    ):
        for row in rows:
            print(f"{row.check:<18} {'ok' if row.passed else 'FAILED':<7} {row.result}", flush=True)
            all_passed &= row.passed
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
