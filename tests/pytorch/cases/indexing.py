"""Subscripts, indexed writes and memory formats, beyond what op_db samples."""

import random
from collections.abc import Iterator

import torch
from case import Call, call

SHAPE = (4, 5, 3, 6)


def random_subscript() -> list[object]:
    items: list[object] = []
    dim = 0
    while dim < len(SHAPE) and random.random() < 0.85:
        size = SHAPE[dim]
        item = random.choice(
            [
                random.randrange(-size, size),
                slice(None),
                slice(random.randint(-7, 7), random.choice([None, random.randint(-7, 7)]), random.randint(1, 3)),
                None,
                torch.randperm(size)[:2] - random.choice([0, size]),
                torch.randperm(size)[:3].view(3, 1),
                torch.rand(SHAPE[dim : dim + random.randint(1, 2)]) < 0.5,
            ]
        )
        items.append(item)
        is_mask = isinstance(item, torch.Tensor) and item.dtype == torch.bool
        dim += item.dim() if is_mask else int(item is not None)
    return items


def subscripts() -> Iterator[Call]:
    for _ in range(150):
        x = torch.randn(SHAPE).mul(50).to(random.choice([torch.float32, torch.int64, torch.int32]))
        items = random_subscript() or [...]
        yield call("Tensor.index", x, *items)
        yield call("Tensor.index_put_", x, items, 7)
        try:
            values = torch.randn(x[tuple(items)].shape).mul(50).to(x.dtype)
        except IndexError:
            continue
        yield call("Tensor.index_put_", x, items, values)

    x = torch.randn(SHAPE)
    for items in [(..., [0, 5, 5]), ([[0], [1]], ..., [1, 2]), (True,), (False, 1), (..., None, -1), ([],), (4,)]:
        yield call("Tensor.index", x, *items)


def wide_rows() -> Iterator[Call]:
    """Runs of every length that the copying loops tell apart."""
    index = torch.tensor([2, 0, 2, 1])
    for width in [1, 2, 3, 4, 7, 19, 64, 67]:
        for dtype in [torch.float32, torch.int64, torch.uint8]:
            x, source = (torch.rand(2, count, width).mul(9).to(dtype) for count in (3, 4))
            yield call("torch.index_select", x, 1, index)
            yield call("torch.index_add", x, 1, index, source)
            yield call("torch.cat", [x, source, x], 1)
            yield call("torch.stack", [x, x + 1], 2)
            yield call("torch.flip", x, [0, 2])


def formats() -> Iterator[Call]:
    x = torch.randn(2, 3, 4, 5)
    last = x.contiguous(memory_format=torch.channels_last)
    for memory_format in [torch.contiguous_format, torch.channels_last, torch.channels_last_3d]:
        for tensor in [x, x[0], x[None]]:
            yield call("Tensor.clone", tensor, memory_format=memory_format)
    yield call("torch.cat", [last, last], 1)


def cases() -> Iterator[Call]:
    yield from subscripts()
    yield from wide_rows()
    yield from formats()
