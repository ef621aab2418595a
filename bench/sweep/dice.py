"""Random sizes, shapes and layouts."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from row import SHORTENINGS, Operand, given

MOST_ELEMENTS = 1_500_000
Shape = tuple[int, ...]


class Dice(random.Random):
    def pick(self, *choices: Any) -> Any:
        return self.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def size(self, least: int, most: int) -> int:
        """Each doubling is as likely as the next."""
        return min(most, int(math.exp(self.uniform(math.log(least), math.log(most + 1)))))

    def width(self, least: int, most: int) -> int:
        """A number of channels or features: half are multiples of 8, as most people's are."""
        size = self.size(least, most)
        return size // 8 * 8 if size >= 8 and self.chance(0.5) else size

    def elements(self, most: int = MOST_ELEMENTS) -> int:
        """Most are large, since the cost of a call hides a slow loop in the small ones."""
        return self.size(16, most) if self.chance(0.3) else self.size(most // 50, most)

    def split(self, elements: int, rank: int, least: int = 2) -> Shape:
        """Sizes whose product is about `elements`."""
        shares = [self.random() + 0.05 for _ in range(rank)]
        return tuple(max(least, round(elements ** (share / sum(shares)))) for share in shares)

    def shape(self, least_rank: int = 1, most: int = MOST_ELEMENTS) -> Shape:
        return self.split(self.elements(most), self.randint(least_rank, 4))

    def feature_map(self, rank: int, least: int = 4, most: int = MOST_ELEMENTS, channels: int = 0) -> Shape:
        """[batch, channels, `rank` sides], with no side below `least`."""
        batch, channels = self.pick(1, 1, 1, 2, 5), channels or self.width(1, 512)
        side = (self.elements(most) / batch / channels) ** (1 / rank)
        return (batch, channels, *(max(least, round(side * self.uniform(0.7, 1.4))) for _ in range(rank)))

    def broadcast(self, shape: Shape) -> Shape:
        """A shape that broadcasts to this one."""
        return tuple(self.pick(size, 1) for size in shape[self.randrange(len(shape)) :])

    def laid_out(self, shape: Shape, **kind: Any) -> Operand:
        """An input of this shape, which may be a view of a tensor that is permuted, wider or twice as dense."""
        layout = self.pick(*["dense"] * 5, "permuted", "permuted", "narrowed", "strided")
        if layout == "permuted" and len(shape) > 1:
            return permuted(shape, self.sample(range(len(shape)), len(shape)), **kind)
        if layout == "narrowed":
            dim = self.randrange(len(shape))
            wider = resized(shape, dim, shape[dim] + self.randint(1, 3))
            return given(*wider, view=("narrow", dim, 1, shape[dim]), **kind)
        if layout == "strided":
            return given(*shape, 2, view=("select", len(shape), 0), **kind)
        return given(*shape, **kind)

    def operand(self, shape: Shape, free_dims: Sequence[int] = (), **kind: Any) -> Operand:
        """As `laid_out`, or else with a size in one of `free_dims` that changes at every call."""
        long_dims = [dim for dim in free_dims if shape[dim] > 4 * SHORTENINGS]
        if long_dims and self.chance(0.25):
            return replace(given(*shape, **kind), varying_dim=self.choice(long_dims))
        return self.laid_out(shape, **kind)

    def image(self, shape: Shape, may_vary: bool = True) -> Operand:
        """A feature map, which may be channels-last."""
        if self.chance(0.35):
            return permuted(shape, [0, *range(2, len(shape)), 1])
        return self.operand(shape, [len(shape) - 1] if may_vary else [])


def permuted(shape: Shape, order: list[int], **kind: Any) -> Operand:
    """An input whose dimensions lie in memory in this order."""
    back = [order.index(dim) for dim in range(len(shape))]
    return given(*(shape[dim] for dim in order), view=("permute", *back), **kind)


def resized(shape: Shape, dim: int, size: int) -> Shape:
    return (*shape[:dim], size, *shape[dim:][1:])
