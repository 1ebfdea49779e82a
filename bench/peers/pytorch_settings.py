"""PyTorch's best eager settings."""

import torch
from timing import Step


def set_up(device: str) -> Step:
    torch.manual_seed(0)
    torch.set_default_device(device)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # as in Gradus
    return torch.cuda.synchronize if device == "cuda" else lambda: None
