"""Losses, with their weights and reductions."""

from math import inf

from inputs import SMALL, M, T, ints, positive, unit
from oracle import Case, op

REDUCTIONS = "none", "mean", "sum"

cases: list[Case] = [
    *(op(f"mse_loss(x, y, reduction='{r}')", x=M, y=M) for r in ["none", "mean", "sum"]),
    op("cross_entropy(x, y)", x=M, y=ints(19, 5)),
    op("cross_entropy(x, y, weight=c_w, ignore_index=1, label_smoothing=0.1)", x=(9, 3), y=ints(3, 9), c_w=positive(3)),
    op("cross_entropy(x, y, reduction='none')", x=(2, 3, 4, 5), y=ints(3, 2, 4, 5)),
    op("cross_entropy(x, softmax(y, 1))", x=M, y=M),
    op("nll_loss(log_softmax(x, 1), y)", x=M, y=ints(19, 5)),
    op("binary_cross_entropy(p, c_y)", p=unit(*M), c_y=unit(*M)),
    op("binary_cross_entropy_with_logits(x, c_y)", x=M, c_y=unit(*M)),
    *(op(f"{loss}(x, y, weight=c_w, ignore_index=2, reduction='{r}')", x=T, y=ints(4, 3, 5), c_w=positive(4))
      for loss in ["nll_loss", "cross_entropy"] for r in REDUCTIONS),
    *(op(f"cross_entropy(x, y, reduction='{r}', label_smoothing=0.2)", x=SMALL, y=[4, -100, 0]) for r in REDUCTIONS),
    *(op(f"cross_entropy(x, p, weight=c_w, reduction='{r}', label_smoothing=0.2)", x=T, p=unit(*T), c_w=positive(4))
      for r in REDUCTIONS),
    op("cross_entropy(x, y) + nll_loss(x, y)", x=(5,), y=ints(5)),
    op("cross_entropy(x, y)", order=1, x=[[-inf, 0.0, 1.0], [1e4, 0.0, -1e4]], y=[1, 2]),
    op("cross_entropy(c_x, y)", c_x=(2, 3), y=[-100, -100]),
    *(op(f"binary_cross_entropy(p, c_y, weight=c_w, reduction='{r}')", p=unit(*SMALL), c_y=unit(*SMALL), c_w=(5,))
      for r in REDUCTIONS),
    op("binary_cross_entropy(p, y)", order=1, p=unit(*SMALL), y=unit(*SMALL)),
    op("binary_cross_entropy(c_p, c_y, reduction='none')", c_p=[0.0, 1.0, 0.0, 1.0], c_y=[0.0, 1.0, 1.0, 0.0]),
    op("binary_cross_entropy(p, c_y)", order=1, p=[0.0, 1.0, 0.5], c_y=[0.0, 1.0, 1.0]),
    *(op(f"binary_cross_entropy_with_logits(x, y, weight=c_w, reduction='{r}', pos_weight=c_positive)",
         x=SMALL, y=unit(*SMALL), c_w=positive(3, 1), c_positive=positive(5)) for r in REDUCTIONS),
    *(op(f"{loss}(x, y)", x=M, y=M) for loss in ["l1_loss", "smooth_l1_loss", "huber_loss", "cosine_similarity"]),
    op("kl_div(log_softmax(x, 1), c_p, reduction='sum')", x=M, c_p=unit(*M)),
    op("smooth_l1_loss(x, y, reduction='none', beta=0.5) + huber_loss(x, y, delta=2)", x=SMALL, y=SMALL),
    op("smooth_l1_loss(x, y, beta=0)", x=SMALL, y=SMALL),
    op("kl_div(x, y, reduction='batchmean', log_target=True)", x=SMALL, y=SMALL),
    op("kl_div(x, p)", x=SMALL, p=unit(*SMALL)),
    op("kl_div(x, c_p, reduction='none')", x=(3,), c_p=[0.0, 0.25, 0.75]),
]  # fmt: skip
