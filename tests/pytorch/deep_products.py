"""Exports a model whose products are too deep for one pass, and saves a call of it.

Usage: deep_products.py FOLDER
"""

import copy
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional as F

DEPTH = 2**16 + 3


class Deep(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(DEPTH, size, bias=size != 2) for size in (3, 2, 5))
        self.conv = nn.Conv1d(DEPTH, 4, 1)
        # Equal terms round the same way at every step, which is when a long sum drifts most.
        for layer in (*self.projections, self.conv):
            layer.weight.copy_(torch.linspace(-1e-3, 2e-3, len(layer.weight)).view(-1, *[1] * (layer.weight.dim() - 1)))

    def forward(self, x: torch.Tensor, residual: torch.Tensor) -> tuple[torch.Tensor, ...]:
        first, second, third = self.projections
        return first(x), second(x), F.gelu(third(x * 2)), (self.conv(x.mT) + residual).relu()


def main() -> None:
    folder = Path(sys.argv[1])
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model = Deep().eval()
    args = (torch.linspace(0.1, 0.5, 5).view(1, 5, 1).repeat(1, 1, DEPTH), torch.randn(1, 4, 5))
    torch.export.save(torch.export.export(model, args), folder / "deep.pt2")

    # In floats, PyTorch drifts too.
    results = copy.deepcopy(model).double()(*(tensor.double() for tensor in args))
    torch.save({"args": args, "results": [tensor.float() for tensor in results]}, folder / "call.pt")


if __name__ == "__main__":
    main()
