"""Writes the arguments of everything public in PyTorch, and its core ATen set, as JSON. Reads the path as JSON."""

import ast
import inspect
import json
import os
import sys
import typing
import warnings
from collections import defaultdict
from pathlib import Path

import torch
from torch import nn

PLACES = {
    "torch": torch,
    "Tensor": torch.Tensor,
    "nn": nn,
    "nn.functional": nn.functional,
    "nn.init": nn.init,
    "nn.utils.rnn": nn.utils.rnn,
    "fft": torch.fft,
    "linalg": torch.linalg,
    "special": torch.special,
}


def argument(name, passing, default=inspect.Parameter.empty):
    """`default` is missing if the argument is required, and `...` if PyTorch does not say what it is."""
    described = {"name": name, "passing": passing}
    if default is inspect.Parameter.empty:
        return described
    if isinstance(default, torch.dtype | torch.layout | torch.memory_format):
        default = str(default).removeprefix("torch.")
    elif callable(default):
        default = default.__name__
    elif default is Ellipsis or default in (float("inf"), float("-inf")):
        default = "..." if default is Ellipsis else str(default)
    return described | {"default": default}


def from_python(function):
    dispatched = torch._jit_internal.boolean_dispatched.get(function)
    function = dispatched["if_false"] if dispatched else function
    kinds = {inspect.Parameter.KEYWORD_ONLY: "by_name", inspect.Parameter.VAR_POSITIONAL: "variadic"}
    return [
        [
            argument(own.name, kinds.get(own.kind, "either"), own.default)
            for own in inspect.signature(overload).parameters.values()
            if own.kind != own.VAR_KEYWORD
        ]
        for overload in [function, *typing.get_overloads(function)]
    ]


def from_stub(definition):
    def described(own, passing, default):
        if default is None:
            return argument(own.arg, passing)
        try:
            return argument(own.arg, passing, ast.literal_eval(default))
        except ValueError:
            return argument(own.arg, passing, ast.unparse(default).removeprefix("torch."))

    spec = definition.args
    positional = spec.posonlyargs + spec.args
    defaults = [None] * (len(positional) - len(spec.defaults)) + spec.defaults
    return [
        *(described(own, "either", default) for own, default in zip(positional, defaults, strict=True)),
        *([argument(spec.vararg.arg, "variadic")] if spec.vararg else []),
        *(described(own, "by_name", default) for own, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)),
    ]


def read_stubs(file, class_name=None):
    """Built-in functions have no signature at run time, but PyTorch ships type stubs made from its argument parser."""
    body = ast.parse((Path(torch.__file__).parent / "_C" / file).read_text()).body
    if class_name:
        body = next(node.body for node in body if isinstance(node, ast.ClassDef) and node.name == class_name)
    stubs = defaultdict(list)
    for node in body:
        if isinstance(node, ast.FunctionDef):
            stubs[node.name].append(from_stub(node))
    return stubs


def from_aten(name):
    def described(own):
        default = own.default_value if own.has_default_value() else inspect.Parameter.empty
        return argument(own.name, "by_name" if own.kwarg_only else "either", default)

    def arguments_of(schema):
        # Python adds `requires_grad` to every factory.
        is_factory = any(own.name == "pin_memory" for own in schema.arguments)
        return [*map(described, schema.arguments), *([argument("requires_grad", "by_name", False)] * is_factory)]

    return list(map(arguments_of, torch._C._jit_get_schemas_for_operator(f"aten::{name}")))


def overloads_of(place, value, stubs):
    if isinstance(value, type):
        return [overload[1:] for overload in from_python(value.__init__)]
    if inspect.isfunction(value):
        return from_python(value)
    name = getattr(value, "__name__", "")
    return stubs["Tensor" if place == "Tensor" else "torch"][name] + stubs["nn"][name] + from_aten(name)


def core_aten():
    names = {name.removeprefix("aten::") for name in torch._C._dispatch_get_all_op_names() if name.startswith("aten::")}
    parts = (name.partition(".") for name in names)
    return sorted(
        {
            f"{op}.{own or 'default'}"
            for op, _, own in parts
            if torch.Tag.core in torch._C._get_operation_overload(f"aten::{op}", own)[2]
        }
    )


def main():
    warnings.simplefilter("ignore")
    stubs = {
        "torch": read_stubs("_VariableFunctions.pyi"),
        "Tensor": read_stubs("__init__.pyi", "TensorBase"),
        "nn": read_stubs("_nn.pyi"),
    }
    signatures = {}
    for place, owner in PLACES.items():
        for name in nn.modules.__all__ if owner is nn else dir(owner):
            value = None if name.startswith("_") else getattr(owner, name)
            if not callable(value) or (isinstance(value, type) and owner is not nn):
                continue
            if owner is not nn and not (getattr(value, "__module__", None) or "torch").startswith("torch"):
                continue
            signatures[f"{place}.{name}"] = overloads_of(place, value, stubs)
            if owner is nn:
                signatures[f"nn.{name}.forward"] = [overload[1:] for overload in from_python(value.forward)]

    path = json.load(sys.stdin)
    partial = Path(f"{path}.{os.getpid()}")
    partial.write_text(json.dumps({"signatures": signatures, "core_aten": core_aten()}, default=str))
    partial.replace(path)


if __name__ == "__main__":
    main()
