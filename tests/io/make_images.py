"""Writes the images in fixtures/ with Pillow, pypng, and tifffile with imagecodecs, for the tests to read."""

from pathlib import Path

import numpy as np
import png
import tifffile
from PIL import Image
from safetensors.numpy import save_file

FOLDER = Path(__file__).with_name("fixtures")
ROWS, COLUMNS = np.mgrid[:12, :20]
RGB = np.dstack([ROWS * 20, COLUMNS * 12, 255 - ROWS * 5 - COLUMNS * 7]).astype("u1")
IMAGE = Image.fromarray(RGB)


def write_plain_images() -> None:
    """decoded.safetensors has what Pillow reads from each, as RGBA."""
    translucent = Image.fromarray(np.dstack([RGB, (255 - COLUMNS * 10).astype("u1")]))
    few_colours = IMAGE.quantize(16)
    exif = Image.Exif()
    exif[0x112] = 1  # an orientation, for the tests to change
    animation = {"save_all": True, "append_images": [IMAGE.rotate(180)]}
    files = {
        "baseline.jpg": (IMAGE, {"quality": 90, "comment": b"\xff\xd9"}),  # as a thumbnail would end
        "progressive.jpg": (IMAGE, {"quality": 90, "progressive": True}),
        "cmyk.jpg": (IMAGE.convert("CMYK"), {"quality": 90}),
        **{f"{mode.lower()}.png": (IMAGE.convert(mode), {}) for mode in ("RGB", "RGBA", "L", "P", "1")},
        "la.png": (translucent.convert("LA"), {}),
        "keyed.png": (few_colours, {"transparency": 3}),
        "animated.png": (IMAGE, animation),
        "lossy.webp": (IMAGE, {"exif": exif}),
        "lossless.webp": (translucent, {"lossless": True}),
        "animated.webp": (IMAGE, {"lossless": True, **animation}),
        "lzw.tif": (IMAGE, {"compression": "tiff_lzw", "exif": exif}),
        "palette.tif": (few_colours, {"compression": "tiff_adobe_deflate", "exif": exif}),
        "rgba.tif": (translucent, {"compression": "tiff_adobe_deflate"}),
        "cmyk.tif": (IMAGE.convert("CMYK"), {"compression": "packbits"}),
        "fax.tif": (IMAGE.convert("1"), {"compression": "group4"}),
        "ycbcr.tif": (IMAGE.convert("YCbCr"), {"compression": "jpeg"}),
        "rgb.bmp": (IMAGE, {}),
        "palette.bmp": (few_colours, {}),
        "palette.gif": (few_colours, {}),
        "animated.gif": (few_colours, animation),
        "rgb.ppm": (IMAGE, {}),
        "1.pbm": (IMAGE.convert("1"), {}),
    }
    decoded = {}
    for name, (image, options) in files.items():
        image.save(FOLDER / name, **options)
        decoded[name] = np.array(Image.open(FOLDER / name).convert("RGBA")).transpose(2, 0, 1).copy()
    save_file(decoded, FOLDER / "decoded.safetensors")


def write_deep_images() -> None:
    """Each is made of 0, 1, 2 and so on, in the order of [3, 18, 20]."""
    counting = np.arange(3 * 18 * 20).reshape(3, 18, 20)
    deep = (counting * 60).astype("u2")
    with (FOLDER / "interlaced16.png").open("wb") as file:
        writer = png.Writer(20, 18, greyscale=False, bitdepth=16, interlace=True)
        writer.write(file, deep.transpose(1, 2, 0).reshape(18, -1).tolist())

    def write(name: str, samples: np.ndarray, **options: object) -> None:
        tifffile.imwrite(FOLDER / name, samples, metadata=None, **options)

    packed = {"compression": "zlib", "predictor": True}
    write("planes16.tif", deep, photometric="rgb", planarconfig="separate", rowsperstrip=5, byteorder=">", **packed)
    write("tiles16.tif", deep.transpose(1, 2, 0), photometric="rgb", tile=(16, 16), bigtiff=True, **packed)
    write("grey12.tif", (counting[0] * 11).astype("u2"), bitspersample=12)
    write("signed16.tif", (counting[0] - 100).astype("i2"), **packed)
    write("float.tif", (counting[0] / 64 - 1).astype("f4"), **packed)
    write("inverted16.tif", 65535 - deep[0], photometric="miniswhite", **packed)
    write("premultiplied.tif", np.array([[[10, 20, 51, 51]]], "u1"), photometric="rgb", extrasamples=["assocalpha"])
    write("bands.tif", np.zeros((2, 2, 5), "u1"), photometric="minisblack", planarconfig="contig")
    write("pages.tif", np.zeros((2, 2, 2), "u1"), photometric="minisblack")
    write("thumbnail.tif", deep[0, ::9, ::10], subfiletype=1)
    write("thumbnail.tif", deep[0], append=True, **packed)


write_plain_images()
write_deep_images()
