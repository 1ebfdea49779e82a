"""Optimizers and their schedules."""

from oracle import Case, Optimizer

SGD = "optim.SGD(parameters, lr=0.003)"
WARM_UP = "optim.LinearLR(optimizer, start_factor=0.1, total_iters=3)"

cases: list[Case] = [
    *(Optimizer(f"optim.{name}(parameters, lr=0.003{options})") for name, options in [
        ("SGD", ""), ("SGD", ", momentum=0.9, dampening=0.1, weight_decay=0.1"),
        ("SGD", ", momentum=0.9, nesterov=True"),
        ("Adam", ""), ("Adam", ", betas=(0.8, 0.9), eps=0.001, weight_decay=0.1, amsgrad=True"), ("AdamW", ""),
    ]),
    Optimizer("optim.RMSprop(parameters, lr=0.003)"),
    Optimizer("optim.RMSprop(parameters, lr=0.003, weight_decay=0.1, momentum=0.5, centered=True)"),
    Optimizer("optim.RMSprop(parameters, lr=0.003, alpha=0.5, eps=0.1)"),
    Optimizer("optim.Adagrad(parameters, lr=0.03)"),
    Optimizer("optim.Adagrad(parameters, lr_decay=0.2, weight_decay=0.1, initial_accumulator_value=2.0, eps=0.1)"),
    *(Optimizer(SGD, f"optim.{schedule}") for schedule in [
        "StepLR(optimizer, 4, gamma=0.5)", "MultiStepLR(optimizer, (2, 7))", "ExponentialLR(optimizer, 0.8)",
        "MultiStepLR(optimizer, (0, 3, 3), gamma=0.7)", "ConstantLR(optimizer)",
        "CosineAnnealingLR(optimizer, 12, eta_min=0.001)", "CosineAnnealingLR(optimizer, 3, eta_min=0.001)",
        "CosineAnnealingWarmRestarts(optimizer, 5)",
        "CosineAnnealingWarmRestarts(optimizer, 2, T_mult=2, eta_min=0.001)",
        "LinearLR(optimizer, start_factor=0.1, total_iters=6)", "LinearLR(optimizer, start_factor=1.0, end_factor=0.0)",
        "PolynomialLR(optimizer, total_iters=9, power=2.0)",
        "OneCycleLR(optimizer, 0.005, total_steps=13, cycle_momentum=False)",
        f"SequentialLR(optimizer, [{WARM_UP}, optim.CosineAnnealingLR(optimizer, 9)], [3])",
        f"SequentialLR(optimizer, [optim.ExponentialLR(optimizer, 0.5), {WARM_UP}, optim.StepLR(optimizer, 2)],"
        " [2, 7])",
        f"ChainedScheduler([{WARM_UP}, optim.ExponentialLR(optimizer, 0.9)], optimizer)",
    ]),
    Optimizer(SGD, "optim.OneCycleLR(optimizer, 0.002, epochs=3, steps_per_epoch=4)"),
    Optimizer("optim.Adam(parameters)", "optim.OneCycleLR(optimizer, 0.05, total_steps=13, anneal_strategy='linear',"
              " div_factor=5.0, final_div_factor=2.0, three_phase=True)"),
]  # fmt: skip
