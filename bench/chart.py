"""Draws speed ratios as an SVG bar chart, on a logarithmic axis so that a loss points the other way."""

from html import escape
from math import log2
from statistics import median

WIDTH, LABELS, TOP, ROW = 720, 170, 40, 26


def bar_chart(ratios: dict[str, list[float]]) -> str:
    """A bar for each median, and a line for its range."""
    values = [value for row in ratios.values() for value in row]
    low, high = min(log2(min(values)), -0.5), max(log2(max(values)), 1)
    bottom = TOP + ROW * len(ratios)

    def x(ratio: float) -> float:
        return round(LABELS + (log2(ratio) - low) / (high - low) * (WIDTH - LABELS - 60), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" font-family="sans-serif"'
        ' font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22" font-weight="bold">Times faster than the fastest of PyTorch, LibTorch and JAX</text>',
    ]
    for tick in (2.0**power for power in range(int(low), int(high) + 1)):
        parts.append(f'<path d="M{x(tick)} {TOP}V{bottom}" stroke="{"black" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 18}" text-anchor="middle">{tick:g}×</text>')
    for index, (name, row) in enumerate(ratios.items()):
        y, middle = TOP + ROW * index + ROW // 2, median(row)
        colour = "#3b7dd8" if middle >= 1 else "#d8553b"
        parts += [
            f'<text x="12" y="{y + 4}">{escape(name)}</text>',
            f'<path d="M{x(1)} {y}H{x(middle)}" stroke="{colour}" stroke-width="16"/>',
            f'<path d="M{x(min(row))} {y}H{x(max(row))}" stroke="black"/>',
            f'<text x="{x(max(*row, 1)) + 6}" y="{y + 4}">{middle:.2g}×</text>',
        ]
    return "\n".join([*parts, "</svg>", ""])
