from dataclasses import replace
from typing import Any

from torch import Tensor, nn

from row import Row, given, layer


class AsFusedNode(nn.Module):
    """A cell as one step of the whole layer, which ONNX Runtime has a fused node for."""

    def __init__(self, cell: Any) -> None:
        super().__init__()
        self.layer = getattr(nn, type(cell).__name__.removesuffix("Cell"))(cell.input_size, cell.hidden_size)
        self.layer.load_state_dict({f"{name}_l0": tensor for name, tensor in cell.state_dict().items()})

    def forward(self, x: Tensor, state: Any) -> Any:
        if isinstance(state, Tensor):
            return self.layer(x[None], state[None])[1][0]
        return tuple(part[0] for part in self.layer(x[None], (state[0][None], state[1][None]))[1])


def state_of(kind: str, *shape: int) -> Any:
    return (given(*shape), given(*shape)) if kind == "LSTM" else given(*shape)


def one_step(kind: str, width: int, is_cell: bool = False) -> Row:
    shape = (1, width) if is_cell else (1, 1, width)
    name = f"{kind}Cell" if is_cell else kind
    row = layer(f"{name} {width}, one step", f"nn.{name}", width, width)(given(*shape), state_of(kind, *shape))
    alternative = AsFusedNode if is_cell else None
    return replace(row, target=3.5 if width <= 128 else 1.8, carries_state=True, alternative=alternative)


def sequence(kind: str, width: int, batch: int) -> Row:
    row = layer(f"{kind} {width}, 100 steps, batch {batch}", f"nn.{kind}", width, width)(given(100, batch, width))
    return replace(row, target=1.5 if batch == 1 else 1.65)


KINDS = ("LSTM", "GRU", "RNN")
ROWS = [
    *(one_step(kind, width) for kind in KINDS for width in (16, 61, 128, 203, 256)),
    *(one_step(kind, width, is_cell=True) for kind in KINDS for width in (61, 128)),
    *(sequence(kind, width, batch) for batch in (1, 16) for kind in KINDS for width in (61, 128, 256)),
]
