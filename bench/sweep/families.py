"""The rows of one seed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from row import Operand, Row
from sweep import layers, ops
from sweep.dice import Dice

ROW_COUNTS = {
    ops.unary: 30,
    ops.binary: 45,
    ops.reduction: 45,
    ops.softmax: 12,
    ops.sorting: 12,
    ops.copying: 40,
    ops.indexing: 25,
    ops.product: 25,
    ops.fourier: 4,
    layers.convolution: 45,
    layers.linear: 12,
    layers.attention: 14,
    layers.recurrent: 14,
    layers.normalization: 25,
    layers.pooling: 25,
    layers.resizing: 25,
    layers.padding: 12,
}


def describe(value: Any) -> str:
    if not isinstance(value, Operand):
        return f"[{', '.join(map(describe, value))}]" if isinstance(value, list) else str(value)
    sizes = "x".join(f"{size}{'?' * (dim == value.varying_dim)}" for dim, size in enumerate(value.shape))
    dtype = "bool " if value.is_mask else f"{value.dtype} " if value.below else ""
    view = f".{value.view[0]}({', '.join(map(str, value.view[1:]))})" if value.view else ""
    return f"<{'fixed ' * value.is_fixed}{dtype}{sizes}>{view}"


def describe_call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    return f"({', '.join([*map(describe, args), *(f'{key}={describe(item)}' for key, item in kwargs.items())])})"


def draw_rows(seed: str) -> Iterator[tuple[str, Row]]:
    """Each row with its family. Its name is its call, in which "?" marks a size that changes."""
    for family, count in ROW_COUNTS.items():
        for index in range(count):
            row = family(Dice(f"{seed} {family.__name__} {index}"))
            calls = [*filter(None, [row.constructor]), (row.args, row.kwargs)]
            name = row.call.split(".")[-1] + "".join(describe_call(*call) for call in calls)
            yield family.__name__, replace(row, name=name, is_exported=True)
