"""Random tensors and layers for the committed fixtures. Their numbers have few bits, so that the files compress."""

import random
from dataclasses import dataclass

import torch
from case import Layer

STEPS_PER_UNIT = 64


def coarse(tensor):
    return (tensor * STEPS_PER_UNIT).round() / STEPS_PER_UNIT + 0.0


def values(*shape):
    return coarse(torch.randn(shape))


def coin():
    return random.random() < 0.5


def pick(*choices):
    return random.choice(choices)


def sizes(count, least, most):
    return tuple(random.randint(least, most) for _ in range(count))


@dataclass
class CompactLayer(Layer):
    def prepare(self, module):
        super().prepare(module)
        for tensor in module.state_dict().values():
            if tensor.is_floating_point():
                tensor.copy_(coarse(tensor))


def layer(name, /, *args, **kwargs):
    return CompactLayer(f"nn.{name}", args, kwargs)
