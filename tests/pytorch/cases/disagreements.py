"""Edges at which PyTorch's own kernels disagree, or overflow. `differences/` says what Torchlet does at each."""

import math

import torch
from case import call


def cases():
    for rank in (2, 3):
        x = torch.randn(1, 2, *[3] * rank)
        grid = torch.tensor([math.nan, 0.5, -0.5][:rank]).view(*[1] * (rank + 1), rank)
        for padding_mode in ("zeros", "border", "reflection"):
            yield call("nn.functional.grid_sample", x, grid, "bilinear", padding_mode, False)

    bags = (torch.arange(4), torch.randn(4, 2), torch.tensor([0, 1, 3]))
    for mode in ("sum", "mean", "max"):
        yield call("nn.functional.embedding_bag", *bags, mode=mode, include_last_offset=True)

    shared = torch.arange(12.0).view(3, 4)
    yield call("Tensor.add_", shared[:, 1:], shared[:, :-1])

    huge = torch.tensor([[1e30, -2e30, 4e30]])
    yield call("nn.functional.layer_norm", huge, [3])
    yield call("nn.functional.group_norm", huge.unsqueeze(0), 1)
    yield call("nn.functional.cosine_similarity", huge, huge.flip(1))

    yield call("torch.add", torch.ones(2), torch.ones(2), alpha=1e39)
    yield call("nn.functional.leaky_relu", -torch.ones(2), 1e39)
