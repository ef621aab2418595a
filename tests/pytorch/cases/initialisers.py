"""The functions of `nn.init`, and the random ops that `op_db` lacks."""

import torch
from case import call

RANDOM = ["uniform_", "normal_", "trunc_normal_", "orthogonal_"]
SCALED = ["xavier_uniform_", "xavier_normal_", "kaiming_uniform_", "kaiming_normal_"]
FIXED = ["zeros_", "ones_", "eye_", "dirac_"]


def cases():
    for shape in ((5,), (3, 5), (4, 3, 3), (6, 2, 2, 3), (2, 5, 1, 3, 4)):
        weight = torch.randn(shape)
        yield from (call(f"nn.init.{name}", weight) for name in RANDOM + SCALED + FIXED)
        yield call("nn.init.constant_", weight, 0.3)
        yield from (call("nn.init.dirac_", weight, groups) for groups in (2, 4))
        yield from (call("nn.functional.gumbel_softmax", weight, 0.5, hard, dim=0) for hard in (False, True))
        yield call("nn.functional.dropout1d", weight)
        yield from (call("torch.native_dropout", weight, 0.5, train) for train in (True, False, None))
        yield call("torch.feature_dropout", weight, 0.5, True)

    for name in ("linear", "conv_transpose2d", "sigmoid", "tanh", "relu", "leaky_relu", "selu", "gelu"):
        yield from (call("nn.init.calculate_gain", name, slope) for slope in (None, 0.2))
    yield call("nn.init.kaiming_normal_", torch.randn(3, 5), mode="fan")

    for dtype in (None, torch.float32, torch.int32, torch.uint8):
        yield from (call("torch.randperm", n, dtype=dtype) for n in (-1, 0, 5, 300))
        yield call("torch.rand", 2, 3, dtype=dtype)
