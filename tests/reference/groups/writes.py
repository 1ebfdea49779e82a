"""Writes in place and assignment. A case is statements, and last the result."""

from inputs import M, ints, mask, positive
from oracle import Case, op

cases: list[Case] = [
    *(op(f"y = x * 2; y {o}= w; y", x=M, w=positive(19)) for o in "+-*/"),
    op("total = zeros_like(c_z); total += sum(x * x); total += sum(x); total", x=M, c_z=()),
    op("y = x * 1; alias = y; y += w; alias * 3", x=M, w=M),
    op("y = x * 1; z = y + 1; y *= 3; y * z", x=M),
    op("y = x + 1; y.relu_(); y * x", x=M),
    op("y = x * 1; y.add_(w); y.mul_(w); y.clamp_(-1, 1); y.tanh_(); y", x=M, w=(19,)),
    op("y = x * 1; y.masked_fill_(keep, 2.0); y", x=M, keep=mask(19)),
    op("y = zeros_like(x); y[0] = w; y[2] = sin(y[0] * 1); y[-1] = 4.0; y", x=M, w=(19,)),
    op("y = x * 1; y[1].copy_(w); y[3].zero_(); y", x=M, w=(19,)),
    op("y = x * 1; y[:, 0] = w; y[1:4, 2::3] += w[0]; y[:, -1] *= w; y", x=M, w=(5,)),
    op("y = x * 1; y[0][1] = w[0]; y[2][1:3] = w[1:3]; y", x=M, w=(5,)),
    op("y = x * 1; row = y[1]; y *= w; row * 1", x=M, w=(19,)),
    op("y = x * 1; row = y[1]; column = y[:, 2]; row *= w; column += 1; y * sum(row)", x=M, w=(19,)),
    op("y = x * 1; row = y[1]; row = w * 2; y + row", x=M, w=(19,)),
    op("y = x * 1; transpose(y, 0, 1)[2] = w; narrow(y, 0, 1, 2).fill_(3); y", x=M, w=(5,)),
    op("y = x * 1; diagonal(y).add_(w); y", x=(5, 5), w=(5,)),
    op("y = x * 1; y[1:] = y[:-1].clone(); y", x=M),
    op("y = x * 1; y[keep] = 0.0; y", x=M, keep=mask(*M)),
    op("y = x * 1; y[y < 0] *= w; y", x=M, w=()),
    op("y = x * 1; y[i] = w; y[i] += 1; y", x=M, i=[3, 0], w=(2, 19)),
    op("y = x * 1; y[i, j] -= w; y[1:3, j] = w; y", x=M, i=[3, 0], j=[7, -1], w=(2,)),
    op("y = x * 1; picked = y[i]; picked += 5; y * sum(picked)", x=M, i=[3, 0]),
    op("y = x * 1; y[argmax(w)].zero_(); y", x=M, w=(5,)),
    op("y = x * 1; y.index_add_(0, i, w); y.index_copy_(0, j, w[:2]); y", x=M, i=[1, 1, 4], j=[0, 2], w=(3, 19)),
    op("y = x * 1; y.scatter_add_(1, i, w); y", x=M, i=ints(19, 5, 3), w=(5, 3)),
]
