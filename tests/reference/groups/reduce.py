"""Reductions, statistics, scans and softmax."""

from math import inf, nan

from inputs import SMALL, T, ints, mask, positive, tied
from oracle import Case, op

cases: list[Case] = [
    *(op(f"{f}({a})", x=T) for f in ["sum", "mean", "amax", "amin"] for a in ["x", "x, 1", "x, (0, -1), keepdim=True"]),
    op("max(x, 1).values", x=T),
    op("min(x, -1, keepdim=True).indices", x=T),
    op("argmax(x, -1) + argmin(x, 2)", x=T),
    op("sum(x > 0)", x=T),
    *(op(f"{f}(x, {d})", x=(3, 4, 21)) for f in ["softmax", "log_softmax", "logsumexp"] for d in [-1, 0]),
    *(op(f"{f}(x)", x=tied(*SMALL)) for f in ["max", "min", "argmax", "argmin"]),
    *(op(f"{f}(x, 0).values", x=tied(4, 5)) for f in ["max", "min"]),
    op("amin(x, 1)", x=tied(*SMALL)),
    op("argmax(c_x, 1) + argmin(c_x, 1, keepdim=True)", c_x=[[1.0, nan, 3.0, nan], [2.0, 2.0, 1.0, 1.0]]),
    op("amax(c_x, 1) + amin(c_x, 1)", c_x=[[1.0, nan, 3.0], [2.0, 5.0, 1.0]]),
    op("logsumexp(x, (0, 2), keepdim=True)", x=T),
    op("sum(x, 0) + mean(x, -1) + softmax(x, 0)", x=()),
    op("mean(c_x, 0)", c_x=(0, 3)),
    op("sum(i, 1) + amax(i, 1)", i=ints(100, *SMALL)),
    op("softmax(x, 1) + log_softmax(x, 1)", x=T),
    op("logical_or(any(a, 1), all(a, 1))", a=mask(9, 2)),
    *(op(e, x=T) for e in [
        "var(x, 1)", "stddev(x, (0, 2), correction=0, keepdim=True)", "prod(x, 1)", "cumsum(x, 1)",
        "norm(x)", "norm(x, 1, p=1)", "normalize(x, dim=2)",
    ]),
    op("norm(x) + stddev(x + 1, 0)", order=1, x=[0.0, 0.0, 0.0]),
    op("prod(x, 0)", order=1, x=[2.0, 0.0, 3.0]),
    op("stack([any(c_x), all(c_x), any(c_none), all(c_none)])", c_x=[0.0, nan], c_none=(0,)),
    op("all(a, (0, 2), keepdim=True)", a=mask(2, 5, 1)),
    op("var(x) + stddev(x)", x=T),
    op("var(x, 0)", order=1, x=[40000.0, 40001.0, 40002.0, 40003.0]),
    op("var(c_x, 0)", c_x=(1, 3)),
    *(op(f"norm(x, (0, 2), p={p}, keepdim=True)", x=T) for p in ["inf", "-inf", 3, 0.5, -1]),
    op("norm(c_x, 0, p=0)", c_x=[0.0, -2.0, 3.0]),
    op("normalize(x, p=1) + normalize(x)", order=1, x=[[0.0, 3.0], [1.0, -2.0]]),
    op("cosine_similarity(a, b, dim=-1)", a=(3, 1, 5), b=(4, 5)),
    op("prod(x) + prod(x, (0, 2), keepdim=True)", x=positive(2, 3, 2)),
    op("prod(x, 1)", x=[[2.0, 0.0, 3.0], [0.0, 0.0, 4.0], [0.0, 5.0, 6.0]]),
    op("prod(c_x, 1)", c_x=(2, 0)),
    op("cumprod(x, 0)", x=T),
    op("cumprod(x, 0)", x=[2.0, 0.0, 3.0, 0.0, 5.0]),
    op("cumprod(x, 0) + cumsum(x, 0)", x=(1, 3)),
    op("cumprod(c_x, 0)", c_x=[1.0] * 40 + [inf] + [-1.0] * 40),
    op("cumsum(a, 1) + cumprod(i, 0)", a=mask(*SMALL), i=ints(4, *SMALL)),
]  # fmt: skip
