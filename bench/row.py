"""Describes one row of the benchmark, and writes what Torchlet and its peers need to run it."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

# How many sizes a varying dimension cycles through. `inputs.js` has the same number.
SHORTENINGS = 8


@dataclass
class Operand:
    """A tensor argument: random floats, or integers below `below`, or a mask."""

    shape: tuple[int, ...]
    is_fixed: bool = False
    below: int | None = None
    is_mask: bool = False
    is_positive: bool = False
    # The integers' dtype.
    dtype: str = "int64"
    # A method and its arguments, which make the view that the call is given.
    view: tuple[Any, ...] | None = None
    # A dimension whose size changes at every call.
    varying_dim: int | None = None

    def make(self) -> Tensor:
        if self.is_mask:
            return torch.rand(self.shape) < 0.5
        if self.below is not None:
            return torch.randint(self.below, self.shape, dtype=getattr(torch, self.dtype))
        return torch.rand(self.shape) + 0.1 if self.is_positive else torch.randn(self.shape)


def given(*shape: int, **kind: Any) -> Operand:
    """An input, which each timed call makes from a typed array."""
    return Operand(shape, **kind)


def fixed(*shape: int, **kind: Any) -> Operand:
    """A weight, which is made once."""
    return Operand(shape, is_fixed=True, **kind)


@dataclass
class Row:
    name: str
    # A path under `torch`, such as "nn.functional.gelu", "nn.GRU" or "Tensor.flip".
    call: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    # A layer's positional and named constructor arguments.
    constructor: tuple[tuple[Any, ...], dict[str, Any]] | None = None
    target: float = 1
    # The last outputs become the next call's inputs, after the first.
    carries_state: bool = False
    # Makes another form of the layer for ONNX Runtime, whose faster one counts.
    alternative: Callable[[Any], nn.Module] | None = None
    # Also timed from a .pt2 file.
    is_exported: bool = False
    # Makes a whole network, which takes the place of `call` and is timed only from a .pt2 file.
    network: Callable[[], nn.Module] | None = None


def op(name: str, call: str, *args: Any, **kwargs: Any) -> Row:
    return Row(name, call, args, kwargs)


def layer(name: str, call: str, *args: Any, **kwargs: Any) -> Callable[..., Row]:
    """`layer("name", "nn.Linear", 4, 8)(given(1, 4))` is the constructor, then `forward`."""
    return lambda *inputs, **named: Row(name, call, inputs, named, (args, kwargs))


def network(name: str, make: Callable[[], nn.Module], *inputs: Operand) -> Row:
    return Row(name, "", inputs, is_exported=True, network=make)


def replace_operands(value: Any, replace: Callable[[Operand], Any]) -> Any:
    if isinstance(value, Operand):
        return replace(value)
    if isinstance(value, dict):
        return {key: replace_operands(item, replace) for key, item in value.items()}
    return type(value)(replace_operands(item, replace) for item in value) if isinstance(value, list | tuple) else value


def flatten(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in flatten(item)]
    return [value] if isinstance(value, Tensor) else []


class Exported(nn.Module):
    """A row's call as a module of flat inputs and outputs."""

    def __init__(self, row: Row, function: Callable[..., Any], tensors: list[Tensor]) -> None:
        super().__init__()
        self.row, self.function, self.tensors = row, function, tensors

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        made, passed = iter(self.tensors), iter(inputs)

        def pick(operand: Operand) -> Tensor:
            tensor = next(made)
            tensor = tensor if operand.is_fixed else next(passed)
            return getattr(tensor, operand.view[0])(*operand.view[1:]) if operand.view else tensor

        args, kwargs = replace_operands((self.row.args, self.row.kwargs), pick)
        return tuple(flatten(self.function(*args, **kwargs)))


def export_onnx(model: nn.Module, inputs: list[Tensor], varying: list[list[int]], path: Path) -> None:
    axes = {f"input{at}": dims for at, dims in enumerate(varying)}
    torch.onnx.export(
        model, tuple(inputs), path, input_names=[*axes], dynamic_axes=axes, opset_version=20, dynamo=False
    )


def export_program(model: nn.Module, inputs: list[Tensor], varying: list[list[int]], path: Path) -> None:
    shapes = tuple(dict.fromkeys(dims, torch.export.Dim.DYNAMIC) for dims in varying)
    program = torch.export.export(model, tuple(inputs), dynamic_shapes=(shapes,) if any(varying) else None)
    program.example_inputs = None
    torch.export.save(program, path)


def write(row: Row, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    data = bytearray()

    def store(tensor: Tensor) -> dict[str, Any]:
        data.extend(bytes(-len(data) % 8))
        entry = {"shape": tensor.shape, "dtype": str(tensor.dtype).removeprefix("torch."), "start": len(data)}
        data.extend(tensor.detach().contiguous().numpy().tobytes())
        return entry

    tensors: list[Tensor] = []
    inputs: list[Tensor] = []
    varying: list[list[int]] = []

    def describe(operand: Operand) -> dict[str, Any]:
        tensors.append(operand.make())
        if not operand.is_fixed:
            inputs.append(tensors[-1])
            varying.append([] if operand.varying_dim is None else [operand.varying_dim])
        stored = {**store(tensors[-1]), "varying_dim": operand.varying_dim}
        return {"operand": stored, "is_fixed": operand.is_fixed, "view": operand.view}

    args, kwargs = replace_operands((row.args, row.kwargs), describe)
    function: Any = row.network().eval() if row.network else reduce(getattr, row.call.split("."), torch)
    weights = {}
    if row.constructor:
        function = function(*row.constructor[0], **row.constructor[1]).eval()
        weights = {name: store(tensor) for name, tensor in function.state_dict().items()}

    forms = [function, *([row.alternative(function)] if row.alternative else [])]
    models = [Exported(row, form, tensors).eval() for form in forms]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        expected = store(models[0](*inputs)[0])
        for index, model in enumerate(models):
            export_onnx(model, inputs, varying, folder / f"{index}.onnx")
        if row.is_exported:
            export_program(models[0], inputs, varying, folder / "program.pt2")

    (folder / "data.bin").write_bytes(data)
    description = {
        **{key: getattr(row, key) for key in ("name", "call", "target", "carries_state", "is_exported")},
        "expected": expected,
        **{"layer": row.constructor, "args": args, "kwargs": kwargs, "weights": weights, "forms": len(forms)},
    }
    (folder / "row.json").write_text(json.dumps(description))
