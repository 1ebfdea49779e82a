"""Convolutions, plain and transposed."""

from inputs import IMAGES, SIGNALS, SMALL_IMAGES
from oracle import Case, op

cases: list[Case] = [
    *(op(f"conv2d(x, w, b{options})", x=(2, 4, 11, 9), w=(6, 4, 3, 3), b=(6,)) for options in [
        "", ", padding=1", ", stride=2", ", stride=(2, 3), padding=(0, 2)", ", padding=4",
        ", stride=2, padding=2, dilation=(2, 3)", ", padding='same'", ", padding='valid'",
    ]),
    op("conv2d(x, w, None, padding='same')", x=(1, 2, 6, 7), w=(3, 2, 2, 4)),
    op("conv2d(x, w, None, padding=1)", x=(3, 33, 9, 10), w=(35, 33, 3, 3)),
    op("conv2d(x, w, b, stride=2)", x=(2, 17, 7, 7), w=(19, 17, 1, 1), b=(19,)),
    op("conv2d(x, w, b, padding=1, groups=2)", x=(2, 4, 6, 6), w=(6, 2, 3, 3), b=(6,)),
    op("conv2d(x, w, None, stride=2, padding=1, groups=24)", x=(1, 24, 6, 6), w=(24, 1, 3, 3)),
    op("conv2d(x, w, None, groups=3)", x=(2, 3, 6, 6), w=(6, 1, 3, 3)),
    op("conv2d(x, w, b, stride=4, padding=2)", x=(1, 3, 35, 35), w=(8, 3, 11, 11), b=(8,)),
    op("conv2d(x, w)", x=(3, 5, 5), w=(2, 3, 5, 5)),
    op("conv2d(x, narrow(w, 1, 2, 3))", x=IMAGES, w=(4, 6, 1, 1)),
    op("flatten(max_pool2d(relu(conv2d(x, w)), 2), 1)", x=IMAGES, w=(4, 3, 3, 3)),
    *(op(f"conv2d(x, w, b, {options})", x=SMALL_IMAGES, w=(3, 2, 3, 2), b=(3,)) for options in [
        "padding='full'", "stride=2, padding='full', dilation=2", "padding='same', dilation=(2, 3)",
    ]),
    op("conv2d(x, w, padding=1)", x=(2, 5, 6), w=(3, 2, 3, 3)),
    op("conv1d(x, w, b, stride=2, padding=3, dilation=2)", x=(2, 3, 17), w=(4, 3, 5), b=(4,)),
    op("conv_transpose2d(x, w, b, stride=2, padding=1, output_padding=1, groups=2)",
       x=(2, 4, 5, 6), w=(4, 3, 3, 3), b=(6,)),
    op("conv1d(x, w, None, padding='same', groups=2)", x=(4, 9), w=(6, 2, 4)),
    op("conv_transpose1d(x, w, b, stride=3, padding=2, output_padding=2, dilation=2)",
       x=SIGNALS, w=(4, 3, 3), b=(3,)),
    op("conv_transpose2d(x, w, None, output_padding=(2, 1), dilation=(3, 2))", x=(2, 4, 3), w=(2, 3, 2, 3)),
    op("conv_transpose2d(x, w, None, stride=(3, 2), padding=(0, 3))", x=SMALL_IMAGES, w=(2, 1, 2, 2)),
]  # fmt: skip
