"""Pooling, resizing, warping and normalising, with enough channels to fill vectors and some left over."""

from collections.abc import Iterator
from math import inf, nan
from random import choice, randint, randrange

import torch
from case import call, layer

LONGEST = {1: 40, 2: 11, 3: 6}
LINEAR_MODES = {1: "linear", 2: "bilinear", 3: "trilinear"}


def feature_map(rank: int, channels: int | None = None) -> torch.Tensor:
    lengths = (randint(4, LONGEST[rank]) for _ in range(rank))
    return torch.randn(randint(1, 2), channels or choice([1, 3, 4, 18]), *lengths)


def with_extremes(x: torch.Tensor) -> torch.Tensor:
    for value in (nan, inf, -inf):
        x.view(-1)[randrange(x.numel())] = value
    return x


def sizes(count: int, least: int, most: int) -> int | tuple[int, ...]:
    return choice([randint(least, most), tuple(randint(least, most) for _ in range(count))])


def flag() -> bool:
    return choice([False, True])


def pools(rank: int) -> Iterator[object]:
    x = with_extremes(feature_map(rank))
    window = (sizes(rank, 2, 4), choice([None, sizes(rank, 1, 3)]), sizes(rank, 0, 1))
    yield layer(f"MaxPool{rank}d", *window, sizes(rank, 1, 2), flag(), flag()).forward(x)
    yield layer(f"AvgPool{rank}d", *window, flag(), flag()).forward(x)
    yield layer(f"LPPool{rank}d", choice([1, 2, 1.5]), 2, window[1], flag()).forward(feature_map(rank).abs())

    output_size = choice([1, sizes(rank, 1, 7), (None,) * (rank - 1) + (3,)])
    yield layer(f"AdaptiveAvgPool{rank}d", output_size).forward(x)
    yield layer(f"AdaptiveMaxPool{rank}d", output_size, flag()).forward(x)

    pooled = getattr(torch.nn.functional, f"max_pool{rank}d")(x, 2, return_indices=True)
    yield layer(f"MaxUnpool{rank}d", 2).forward(*pooled, list(x.shape))
    if rank > 1:
        samples = torch.rand(*x.shape[:2], rank)
        yield call(f"nn.functional.fractional_max_pool{rank}d", x, 2, None, (0.5,) * rank, flag(), samples)


def resizes(rank: int) -> Iterator[object]:
    for mode in ["nearest", "nearest-exact", "area", LINEAR_MODES[rank], *(["bicubic"] if rank == 2 else [])]:
        factor = {"scale_factor": choice([0.6, 1.05, 1.7, 2.0]), "recompute_scale_factor": choice([None, True])}
        settings = {"mode": mode, **choice([{"size": sizes(rank, 1, 12)}, factor])}
        if mode.endswith(("linear", "cubic")):
            settings["align_corners"] = flag()
        yield layer("Upsample", **settings).forward(feature_map(rank))
        if mode.startswith("bi"):
            pixels = (feature_map(rank).abs() * 100).clamp(0, 255).byte()
            yield call("nn.functional.interpolate", feature_map(rank), antialias=True, **settings)
            yield call("nn.functional.interpolate", pixels, antialias=flag(), **settings)


def warps(rank: int) -> Iterator[object]:
    x = feature_map(rank)
    size = [len(x), 1, *(randint(2, 5) for _ in range(rank))]
    yield call("nn.functional.affine_grid", torch.randn(len(x), rank, rank + 1), size, flag())
    for padding_mode in ("zeros", "border", "reflection"):
        grid = torch.randn(len(x), *size[2:], rank) * 2
        yield call(
            "nn.functional.grid_sample", x, grid, choice(["bilinear", "nearest", "bicubic"]), padding_mode, flag()
        )


def norms(rank: int) -> Iterator[object]:
    x = feature_map(rank, 18) + 3
    for name in (f"BatchNorm{rank}d", f"InstanceNorm{rank}d"):
        yield layer(name, 18, 1e-3, choice([0.3, None]), flag(), flag()).forward(x)
        yield layer(name, 18, 1e-3, choice([0.3, None]), flag(), True).train().forward(x)
    yield layer("GroupNorm", choice([1, 2, 6, 18]), 18).forward(x)
    yield layer(choice(["LayerNorm", "RMSNorm"]), tuple(x.shape[-randint(1, 2) :])).forward(x)
    yield layer("LocalResponseNorm", randint(1, 5), 0.3).forward(x)
    yield layer("ChannelShuffle", choice([2, 3, 9])).forward(x)


def cases() -> Iterator[object]:
    for rank in LONGEST:
        for _ in range(6):
            yield from pools(rank)
            yield from resizes(rank)
            yield from norms(rank)
            if rank > 1:
                yield from warps(rank)

    for channels in (1, 9):
        yield layer("PixelShuffle", 2).forward(feature_map(2, 4 * channels))
        yield layer("PixelUnshuffle", 3).forward(torch.randn(2, channels, 6, 9))
    for name in ("UpsamplingNearest2d", "UpsamplingBilinear2d"):
        yield layer(name, (5, 9)).forward(feature_map(2))
        yield layer(name, scale_factor=2).forward(feature_map(2))
    yield layer("FractionalMaxPool2d", 2, 3).forward(feature_map(2))
    yield layer("FractionalMaxPool3d", 2, output_ratio=0.5).forward(feature_map(3))
    yield layer("FractionalMaxPool2d", 2, output_ratio=1.5)
    yield call("nn.functional.interpolate", torch.randn(1, 1, 3, 4), (4, 1), mode="bilinear", antialias=True)
