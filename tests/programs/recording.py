"""Describes a small program, and writes it with what eager PyTorch gives for a series of calls."""

import copy
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import nn
from torch.utils._pytree import tree_map_only


class Function(nn.Module):
    """`forward(self, ...)` as a module. A tensor in `members` is a buffer."""

    def __new__(cls, forward=None, **members):
        return super().__new__(type("Model", (cls,), {"forward": forward}) if forward else cls)

    def __init__(self, forward, **members):
        super().__init__()
        for name, member in members.items():
            is_buffer = type(member) is torch.Tensor
            (self.register_buffer if is_buffer else self.__setattr__)(name, member)


class Keywords(dict):
    """Ends a call's arguments."""


@dataclass
class Program:
    model: nn.Module
    # Tuples of arguments, for one copy of the model in turn. The first is the one exported.
    calls: list[tuple]
    dynamic: object = None
    # Arguments that the exported program refuses in PyTorch too.
    refused: list[tuple] = field(default_factory=list)
    is_training: bool = False
    # False for a program that Torchlet must not load.
    runs: bool = True


def split(call):
    call = copy.deepcopy(call)
    return (call[:-1], dict(call[-1])) if isinstance(call[-1], Keywords) else (call, {})


def plain(value):
    """A copy with lists for tuples, and tensors of its own."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return tree_map_only(torch.Tensor, lambda tensor: tensor.detach().clone(), value)


def without_metadata(value):
    if isinstance(value, dict):
        return {key: {} if key == "metadata" else without_metadata(item) for key, item in value.items()}
    return [without_metadata(item) for item in value] if isinstance(value, list) else value


def save_compactly(save: Callable, value, path):
    """Deflated, with no stack traces or sample inputs, and the same bytes each time."""
    saved = io.BytesIO()
    save(value, saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as compact:
        for name in source.namelist():
            if "sample_inputs" in name or name.endswith("serialization_id"):
                continue
            data = source.read(name)
            if name.endswith("models/model.json"):
                data = json.dumps(without_metadata(json.loads(data)))
            compact.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def is_refused(exported, call):
    args, kwargs = split(call)
    try:
        exported.module()(*args, **kwargs)
    except (AssertionError, RuntimeError, ValueError):
        return True
    return False


def write(name, program, folder):
    """Saves both forms of the program, and gives the record of its calls."""
    model = program.model.train(program.is_training)
    exported = torch.export.export(copy.deepcopy(model), *split(program.calls[0]), dynamic_shapes=program.dynamic)
    save_compactly(torch.export.save, exported, folder / f"{name}.pt2")
    if not program.runs:
        return None
    save_compactly(torch.export.save, exported.run_decompositions(), folder / f"{name}.decomposed.pt2")
    assert all(is_refused(exported, call) for call in program.refused), name

    calls = []
    for call in program.calls:
        args, kwargs = split(call)
        with torch.no_grad():
            result = plain(model(*args, **kwargs))
        calls.append({"args": plain(call), "result": result, "args_after": plain(args)})
    return {"calls": calls, "refused": plain(program.refused), "state_after": plain(model.state_dict())}
