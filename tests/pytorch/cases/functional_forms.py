"""Functions that op_db reaches only through a layer or under another name."""

import torch
from case import call


def pools(rank):
    x = torch.randn(2, 3, *[7, 6, 5][:rank])
    yield call(f"nn.functional.lp_pool{rank}d", x, 2, 3, 2, ceil_mode=True)
    yield call(f"nn.functional.lp_pool{rank}d", x.abs(), 1.5, 2)
    yield call(f"nn.functional.max_pool{rank}d_with_indices", x, 3, 2, 1)
    yield call(f"nn.functional.adaptive_max_pool{rank}d_with_indices", x, 4)
    if rank > 1:
        samples = torch.rand(2, 3, rank)
        yield call(f"nn.functional.fractional_max_pool{rank}d_with_indices", x, 2, 3, _random_samples=samples)


def cases():
    for rank in (1, 2, 3):
        yield from pools(rank)

    x = torch.randn(2, 3, 4, 5)
    yield call("nn.functional.fold", torch.randn(2, 12, 12), (4, 5), 2)
    yield call("nn.functional.fold", torch.randn(6, 9), (4, 5), (2, 3), dilation=(2, 1), padding=1, stride=(1, 2))
    yield call("nn.functional.fold", torch.randn(4, 12), (4, 5), 2, stride=2)
    yield call("nn.functional.upsample", x, scale_factor=2)
    yield call("nn.functional.upsample", x, (7, 3), mode="bilinear", align_corners=True)
    for align_corners in (False, True):
        yield call("torch.affine_grid_generator", torch.randn(2, 2, 3), x.shape, align_corners)
        yield from (
            call("torch.grid_sampler", x, torch.randn(2, 3, 3, 2), mode, mode, align_corners) for mode in range(3)
        )
    for tensor in (x[0, 0], x[0, 0, 0] > 0, torch.tensor(3), torch.ones(2, 0)):
        yield call("Tensor.tolist", tensor)
