"""Pooling and interpolation. Convolution has a group of its own."""

from inputs import IMAGES, SIGNALS, SMALL_IMAGES, tied
from oracle import Case, op

POOLS = "max_pool2d", "min_pool2d", "avg_pool2d"

cases: list[Case] = [
    *(op(f"{pool}(x, {options})", x=IMAGES) for pool in POOLS for options in [
        "2", "4, stride=1", "3, stride=2", "3, stride=1, padding=1", "3, stride=1, padding=2",
        "3, stride=2, padding=2", "(2, 3), stride=(1, 2), padding=(1, 0)", "3, stride=2, ceil_mode=True",
    ]),
    *(op(f"{pool}(x, 3, stride=2, padding=1)", x=(3, 7, 8)) for pool in POOLS),
    *(op(f"{pool}(x, 3, stride=2, padding=1, ties='{ties}')", x=tied(*IMAGES))
      for pool in POOLS[:2] for ties in ["first", "all"]),
    *(op(f"{pool}(x, 2, stride=1, dilation=3)", x=IMAGES) for pool in POOLS[:2]),
    op("avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True, count_include_pad=False)", x=IMAGES),
    op("avg_pool2d(x, 1, stride=1, padding=1)", x=IMAGES),
    *(op(f"adaptive_{pool}(x, {size})", x=IMAGES) for pool in POOLS for size in ["1", "(3, 4)"]),
    op("avg_pool2d(x, 3, stride=2, padding=1, divisor_override=5)", x=SMALL_IMAGES),
    op("avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True)", x=SMALL_IMAGES),
    op("max_pool2d(x, 2, stride=3, padding=1, dilation=2, ceil_mode=True)", x=SMALL_IMAGES),
    op("max_pool2d(x, (1, 300))", x=(1, 1, 300)),
    *(op(f"adaptive_{pool}_pool2d(x, (7, 4))", x=(2, 5, 6)) for pool in ["max", "min", "avg"]),
    *(op(f"interpolate(x, size=(15, 7), mode='{mode}')", x=IMAGES) for mode in ["nearest", "bilinear"]),
    op("max_pool1d(x, 3, stride=2) + avg_pool1d(x, 3, stride=2)", x=(2, 3, 17)),
    op("max_pool1d(x, 2, padding=1, dilation=2, ceil_mode=True)", x=(4, 10)),
    op("avg_pool1d(x, 4, padding=1, ceil_mode=True, count_include_pad=False)", x=SIGNALS),
    op("adaptive_max_pool1d(x, 4) + adaptive_avg_pool1d(x, 4)", x=SIGNALS),
    *(op(f"interpolate(x, scale_factor=(1.7, 0.6), mode='{mode}')", x=SMALL_IMAGES)
      for mode in ["nearest", "nearest-exact", "bilinear", "bicubic"]),
    *(op(f"interpolate(x, size=(1, 11), mode='{mode}', align_corners=True)", x=SMALL_IMAGES)
      for mode in ["bilinear", "bicubic"]),
    op("interpolate(x, scale_factor=2, mode='linear')", x=SIGNALS),
    op("interpolate(x, size=3, mode='trilinear')", x=(1, 2, 2, 4, 3)),
]  # fmt: skip
