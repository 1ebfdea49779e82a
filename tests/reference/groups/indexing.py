"""Subscripts, gathers, scatters and sorting."""

from math import inf, nan

from inputs import SMALL, T, ints, mask, positive, tied, unit
from oracle import Case, op

SPECIAL = [nan, inf, -inf, 0.0, 1.5]

cases: list[Case] = [
    op("index_select(x, 1, i)", x=T, i=ints(4, 9)),
    op("gather(x, 2, i)", x=T, i=ints(5, 3, 4, 7)),
    op("one_hot(i, 6)", i=ints(6, 2, 4)),
    op("gather(x, 0, i)", x=T, i=ints(3, 6, 2, 3)),
    op("index_select(x, 0, i)", x=SMALL, i=[2, 2, 0, 2]),
    op("one_hot(i)", i=[3, 0, 1]),
    op("topk(x, 2, dim=1).values", x=T),
    op("sort(x, dim=2, descending=True).indices", x=T),
    op("scatter_add(x, 1, i, y)", x=(3, 4), i=ints(4, 3, 6), y=(3, 6)),
    op("index_add(x, 0, i, y)", x=(3, 4), i=ints(3, 7), y=(7, 4)),
    op("embedding(i, w)", i=ints(5, 2, 6), w=(5, 9)),
    op("sort(x, dim=0).values", x=T),
    op("argsort(c_x) * 10 + argsort(c_x, descending=True)", c_x=SPECIAL),
    op("topk(x, 3, largest=False).values", x=T),
    op("topk(x, 0).indices", x=SMALL),
    op("searchsorted(c_s, c_x) * 10 + searchsorted(c_s, c_x, right=True)", c_s=[0.0, 1.0, 1.0, 2.0], c_x=tied(*SMALL)),
    op("searchsorted(cumsum(c_s, 1), c_x)", c_s=unit(3, 6), c_x=positive(3, 4)),
    *(op("nonzero(a)", a=a) for a in [mask(*T), [0.0, nan, 2.0], [[0, 0]]]),
    op("scatter(x, 1, i, y)", x=SMALL, i=[[4, 0], [1, 2]], y=(2, 2)),
    op("scatter(c_x, 1, i, c_y)", c_x=SMALL, i=[[4, 0], [1, 2]], c_y=(3, 3)),
    op("scatter(x, 0, i, 1.5)", x=SMALL, i=ints(3, 4, 5)),
    op("embedding(i, w, padding_idx=-2)", order=1, i=ints(4, 9), w=(4, 3)),
    op("embedding(i, w)", i=ints(4), w=(4, 3)),
    *(op(f"x[{s}]", x=T) for s in ["1, 1:, ::2", "..., -1", "None, :, None, -3:9, ...", "5:", "-1, 2, 3"]),
    *(op(f"x[{s}]", x=T, i=[[2], [-3]], j=[0, -1, 3]) for s in ["i, j", "i, :, j", ":, i, j", "1, i, None, j"]),
    op("x[0, :, i] + x[..., i][0]", x=T, i=[4, -5, 4]),
    op("x[keep]", x=T, keep=mask(*T)),
    op("x[1:, keep]", x=T, keep=mask(4, 5)),
    op("x[keep, :, i]", x=T, keep=[True, False, True], i=[4, 0]),
    op("x[x > 99]", order=1, x=SMALL),
]
