"""Batch norm and group norm. Layer norm is in sequences.py."""

from inputs import SIGNALS, SMALL_IMAGES, positive
from oracle import Case, op

cases: list[Case] = [
    *(op("batch_norm(x, None, None, weight=w, bias=b, training=True)", x=x, w=(2,), b=(2,))
      for x in [(9, 2), (3, 2, 4), SMALL_IMAGES, (2, 2, 2, 3, 2)]),
    op("batch_norm(x, None, None, training=True, eps=0.1)", x=SMALL_IMAGES),
    op("batch_norm(x, c_mean, c_var, weight=w, bias=b)",
       x=SMALL_IMAGES, c_mean=(2,), c_var=positive(2), w=(2,), b=(2,)),
    op("batch_norm(x, c_mean, c_var, bias=b)", order=1, x=(1, 2), c_mean=(2,), c_var=positive(2), b=(2,)),
    op("group_norm(x, 2, weight=w, bias=b)", x=(2, 6, 3, 3), w=(6,), b=(6,)),
    op("group_norm(x, 4, eps=0.1)", x=SIGNALS),
]  # fmt: skip
