"""Ops along dimensions, at sizes that reach the SIMD kernels' strips, bands and parts, and their remainders."""

import itertools

import torch
from case import call

SHAPES = [(3, 37, 21), (2, 19, 5, 7), (2, 4101, 3), (2, 9001), (1, 1, 18)]


def over_sets_of_dims(x):
    for count in range(1, x.dim() + 1):
        for dims in itertools.combinations(range(x.dim()), count):
            keepdim = sum(dims) % 2 == 0
            for name in ("mean", "amax", "amin", "logsumexp", "var"):
                yield call(f"torch.{name}", x, dims, keepdim=keepdim)
            yield call("torch.sum", x.abs(), dims, keepdim)
            yield call("torch.sum", (x * 100).int(), dims, keepdim)
            yield call("torch.any", x > 2, dims, keepdim)
            yield call("torch.all", x < 2, dims, keepdim)
            yield call("torch.mean", torch.complex(x, x.flip(0)), dims, keepdim)
            yield call("linalg.vector_norm", x, 2, dims, keepdim)


def along_one_dim(x):
    tied = (x * 4).round()
    with_nan = x.masked_fill(x > 2, torch.nan)
    for dim in range(x.dim()):
        for name in ("softmax", "log_softmax", "cumsum"):
            yield call(f"torch.{name}", x, dim)
        yield call("torch.softmax", x.masked_fill(x > 0, -torch.inf), dim)
        yield call("torch.prod", 1 + x / 100, dim)
        for values in (tied, with_nan, tied.long() << 40, tied.abs().byte()):
            yield from (call(f"torch.{name}", values, dim) for name in ("max", "min", "median"))
            yield from (call("torch.sort", values, dim=dim, descending=down, stable=True) for down in (False, True))


def cases():
    for shape in SHAPES:
        x = torch.randn(shape)
        yield from over_sets_of_dims(x)
        yield from along_one_dim(x)

        distinct = torch.randperm(x.numel()).view(shape) - 1000
        for dim, values in itertools.product(range(x.dim()), (distinct, distinct.float())):
            for k in {1, min(5, shape[dim]), shape[dim] // 3}:
                yield call("torch.topk", values, k, dim, k % 2 == 1)

    rising = torch.arange(500.0)
    yield from (call("torch.topk", values, 7) for values in (rising, -rising))
    yield call("torch.topk", rising.index_fill(0, torch.tensor(321), torch.nan), 7)
    for p in (0.0, 1.0, 2.0, 3.0):
        yield call("torch.cdist", torch.randn(2, 70, 33), torch.randn(41, 33), p)
