#!/usr/bin/env python3
"""PyTorch's time for the gemm/, conv/ and memory/ benchmarks of kernels.cpp.

    pytorch_kernels.py [--seconds S] [--device cuda] NAME ...

A name holds the whole shape. Prints one line for each: the name and the median milliseconds.
"""

import re
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from pytorch_settings import set_up
from timing import Step, report
from torch import Tensor

PASSES_OVER_MEMORY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": lambda a, b: a + b,
    "add_row": lambda a, b: a + b[0],
    "relu": lambda a, _: a.relu(),
    "exp": lambda a, _: a.exp(),
    "sum": lambda a, _: a.sum(),
    "sum_rows": lambda a, _: a.sum(1),
    "sum_columns": lambda a, _: a.sum(0),
    "amax": lambda a, _: a.amax(),
    "softmax": lambda a, _: a.softmax(1),
    "transpose": lambda a, _: a.t().contiguous(),
}


def product(layout: str, m: int, n: int, k: int) -> Step:
    a = torch.randn(k, m).t() if layout[0] == "T" else torch.randn(m, k)
    b = torch.randn(n, k).t() if layout[1] == "T" else torch.randn(k, n)
    return lambda: a @ b


def convolution(layout: torch.memory_format, numbers: list[int]) -> Step:
    *shape, filters, kernel, stride, groups = numbers
    x = torch.randn(shape).to(memory_format=layout).requires_grad_()
    w = torch.randn(filters, shape[1] // groups, kernel, kernel).to(memory_format=layout).requires_grad_()

    def step() -> None:
        y = F.conv2d(x, w, None, stride, kernel // 2, 1, groups)
        torch.autograd.grad(y, (x, w), y.detach())

    return step


def variants(name: str) -> Iterator[Step]:
    kind, *_, last = name.split("/")
    numbers = [int(number) for number in re.findall(r"\d+", name)]
    if kind == "gemm":
        yield product(last, *numbers)
    elif kind == "conv":
        yield from (convolution(layout, numbers) for layout in (torch.contiguous_format, torch.channels_last))
    else:
        a, b = torch.randn(2, 8192, 8192)
        yield lambda: PASSES_OVER_MEMORY[last](a, b)


if __name__ == "__main__":
    # malloc takes about ten steps to start reusing one large result's pages.
    report(variants, set_up, __doc__, warm_up=12)
