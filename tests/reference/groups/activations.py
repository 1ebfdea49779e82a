"""Activations, also far from zero and at their corners."""

from inputs import IMAGES, SMALL, M, T
from oracle import Case, op

WIDE = [-50.0, -6.0, -2.5, -1.0, 0.0, 0.5, 1.0, 2.5, 6.0, 50.0]

cases: list[Case] = [
    op("logsigmoid(x)", x=SMALL),
    op("logsigmoid(x)", order=1, x=[-1e4, -100.0, 0.0, 100.0, 1e4]),
    *(op(f"{f}(x)", x=M) for f in ["gelu", "silu", "elu", "softplus", "mish", "logsigmoid"]),
    op("gelu(x, approximate='tanh')", x=M),
    op("leaky_relu(x, negative_slope=0.2)", x=M),
    op("prelu(x, a)", x=IMAGES, a=(3,)),
    *(op(f"{f}(x)", order=1, x=WIDE) for f in ["gelu", "silu", "mish", "selu", "softplus"]),
    *(op(f"{f}(x)", order=1, x=WIDE) for f in ["relu6", "hardswish", "hardsigmoid"]),
    op("gelu(x, approximate='tanh')", order=1, x=WIDE),
    op("hardswish(x)", order=1, x=[-3.0, 3.0]),
    op("hardswish(x * 3) + selu(x) + relu6(x * 5)", x=SMALL),
    op("hardtanh(x, min_val=-1, max_val=2.5) + elu(x, alpha=0.3) + leaky_relu(x)", x=WIDE),
    op("softplus(x, beta=2, threshold=3)", x=WIDE),
    op("prelu(x, a)", x=(7,), a=(1,)),
    op("glu(x, 1)", x=T),
]
