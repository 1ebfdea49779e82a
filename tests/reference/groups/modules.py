"""The layers of nn/layers, with weights from PyTorch."""

from inputs import IMAGES, M, ints
from oracle import Case, module

PATCHES = (2, 3, 5, 6)
SEQUENCES = (3, 6, 8)

cases: list[Case] = [
    module("nn.Linear(7, 3)", x=(4, 7)),
    module("nn.Linear(7, 3, bias=False)", x=(2, 4, 7)),
    module("nn.Conv2d(3, 6, (3, 2), stride=2, padding=1, groups=3, bias=False)", x=IMAGES),
    *(module(f"nn.{pool}Pool2d(3, stride=2, padding=1)", x=IMAGES) for pool in ["Max", "Min", "Avg"]),
    module("nn.BatchNorm2d(3, momentum=0.3)", x=IMAGES),
    module("nn.BatchNorm1d(19, affine=False)", x=M),
    module("nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(3, 4, 3), nn.Tanh(), nn.Sequential(nn.BatchNorm2d(4), nn.ReLU()),"
           " nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(16, 5), nn.Sigmoid(), nn.LogSoftmax(1))", x=IMAGES),
    module("nn.Embedding(7, 5, padding_idx=0)", x=ints(7, 3, 6)),
    module("nn.Sequential(nn.LayerNorm(8), nn.GELU(), nn.RMSNorm(8, eps=1e-06), nn.SiLU(), nn.PReLU())", x=SEQUENCES),
    module("nn.Sequential(nn.ConvTranspose2d(3, 4, 2, stride=2), nn.GroupNorm(2, 4), nn.LeakyReLU())", x=PATCHES),
    module("nn.Conv1d(6, 4, 3, padding='same')", x=SEQUENCES),
    module("nn.Conv1d(6, 4, 2, stride=2, padding=1, dilation=3, groups=2, bias=False)", x=SEQUENCES),
    module("nn.ConvTranspose1d(6, 4, 3, stride=3, padding=1, output_padding=2, groups=2, dilation=4)", x=SEQUENCES),
    module("nn.ConvTranspose2d(3, 6, (2, 3), stride=2, padding=(0, 1), output_padding=(1, 0), groups=3, bias=False,"
           " dilation=(1, 2))", x=PATCHES),
    module("nn.Sequential(nn.GroupNorm(3, 3, eps=0.1, affine=False), nn.PReLU(3, init=0.5))", x=PATCHES),
    module("nn.Sequential(nn.MaxPool1d(3, stride=1, padding=1), nn.AvgPool1d(3, stride=2, ceil_mode=True),"
           " nn.AdaptiveAvgPool1d(3), nn.AdaptiveMaxPool1d(2))", x=SEQUENCES),
    module("nn.Sequential(nn.ReflectionPad2d((1, 2, 0, 1)), nn.ReplicationPad2d(1), nn.Unflatten(2, (-1, 2)),"
           " nn.Identity())", x=PATCHES),
    module("nn.Upsample(scale_factor=1.5, mode='bilinear')", x=PATCHES),
]  # fmt: skip
