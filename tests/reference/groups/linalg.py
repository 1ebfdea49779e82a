"""Matrix products and einsum."""

from inputs import SMALL, T, ints
from oracle import Case, op

cases: list[Case] = [
    *(op("matmul(a, b)", a=a, b=b) for a, b in [
        ((7,), (7,)), ((5, 7), (7,)), ((7,), (7, 3)), ((37, 53), (53, 41)),
        ((2, 3, 4), (4, 5)), ((2, 1, 3, 4), (5, 4, 2)), ((1, 300), (300, 1)),
    ]),
    op("linear(x, w, b)", x=(2, 5, 7), w=(3, 7), b=(3,)),
    op("linear(x, w)", x=(7,), w=(3, 7)),
    op("dot(a, b)", a=(19,), b=(19,)),
    op("matmul(a, b)", a=(4,), b=(2, 4, 3)),
    op("matmul(a, b)", a=(2, 3, 4), b=(4,)),
    op("matmul(a, b)", a=(3, 4), b=(2, 4, 5)),
    op("matmul(x, transpose(x, 0, 1))", x=SMALL),
    op("linear(x, w, b)", order=1, x=(0, 4), w=(3, 4), b=(3,)),
    op("einsum('bij,bjk->bki', [a, b])", a=T, b=(3, 5, 2)),
    op("bmm(a, b)", a=T, b=(3, 5, 2)),
    op("outer(a, b)", a=(3,), b=(4,)),
    *(op(f"einsum('{e}', [x])", x=(3, 3, 3)) for e in ["iij->j", "iji->ij", "iii", "kji", "...j->..."]),
    op("einsum('i,j', [a, b])", a=(3,), b=(4,)),
    op("einsum('...qd, ...kd -> ...qk', [a, b])", a=(2, 1, 3, 4), b=(3, 5, 4)),
    op("einsum('bn,anm,bm->ba', [a, w, b])", a=(2, 5), w=(3, 5, 4), b=(2, 4)),
    op("einsum('ij,jk->', [a, b])", a=(3, 1), b=(4, 2)),
    op("einsum('ij,jk', [a, b])", a=ints(5, 2, 3), b=ints(5, 3, 4)),
]  # fmt: skip
