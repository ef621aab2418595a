"""Describes a call or a layer's run, and records what PyTorch makes of it. tests/support/cases.js reads the result."""

import functools
import json
import math
import struct
from dataclasses import dataclass, field, replace

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

DTYPES = [torch.float32, torch.int64, torch.int32, torch.uint8, torch.int8, torch.bool, torch.complex64]
UNINITIALISED = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}
ALIGNMENT = 8


class Inexpressible(Exception):
    """The case needs something that JavaScript has no way to write, such as a complex number or a sparse tensor."""


def our_dtype(dtype):
    if dtype in DTYPES:
        return dtype
    if dtype.is_complex:
        return torch.complex64
    if dtype.is_floating_point:
        return torch.float32
    return torch.int32 if dtype.itemsize == 2 else torch.int64


def dtype_name(dtype):
    return str(our_dtype(dtype)).removeprefix("torch.")


def index_put_(tensor, indices, values, accumulate=False):
    if isinstance(values, torch.Tensor) and all(isinstance(index, torch.Tensor) for index in indices):
        return tensor.index_put_(tuple(indices), values, accumulate)
    tensor[tuple(indices)] = values
    return tensor


# What Python writes with syntax.
SYNTAX = {
    "Tensor.index": lambda tensor, *indices: tensor[indices],
    "Tensor.index_put_": index_put_,
    "Tensor.toString": str,
}


@functools.cache
def resolve(target):
    """The function with a name such as `torch.add`, `Tensor.add_`, `fft.rfft` or `nn.functional.pad`, or None."""
    if target in SYNTAX:
        return SYNTAX[target]
    found = torch
    for part in target.removeprefix("torch.").split("."):
        found = getattr(found, part, None)
    if callable(found):
        return found
    return found.__get__ if target.startswith("Tensor.") and found is not None else None


def remember_arguments(layer_class):
    """A module that is an argument is replayed by constructing it, so each has to know how it was constructed."""
    construct = layer_class.__init__

    @functools.wraps(construct)
    def remembering(self, *args, **kwargs):
        construct(self, *args, **kwargs)
        self.__dict__["constructed_with"] = (args, kwargs)

    layer_class.__init__ = remembering


class Blob:
    """The elements of a file's tensors, with equal runs of bytes stored once."""

    def __init__(self):
        self.bytes = bytearray()
        self.offsets = {}

    def add(self, tensor):
        elements = tensor.detach().to(our_dtype(tensor.dtype)).resolve_conj().resolve_neg().flatten().numpy().tobytes()
        if elements not in self.offsets:
            self.offsets[elements] = len(self.bytes)
            self.bytes += elements + bytes(-len(elements) % ALIGNMENT)
        return {"dtype": dtype_name(tensor.dtype), "shape": list(tensor.shape), "at": self.offsets[elements]}


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def tensors_in(value):
    return [leaf for leaf in leaves(value) if isinstance(leaf, torch.Tensor)]


def encode(value, encode_tensor):
    """JSON in which a number is an int, and an object's one key says what else it is."""

    def nested(item):
        return encode(item, encode_tensor)

    match value:
        case torch.Tensor():
            return encode_tensor(value)
        case None | bool() | str():
            return value
        case int():
            return value if abs(value) < 2**53 else {"int": str(value)}
        case float():
            return {"float": value if math.isfinite(value) else json.dumps(value)}
        case PackedSequence():
            return {"packed": [nested(item) for item in value]}
        case list() | tuple() | range():
            return [nested(item) for item in value]
        case dict():
            return {"dict": {key: nested(item) for key, item in value.items()}}
        case slice():
            ends = [value.start, value.stop] + ([] if value.step is None else [value.step])
            return ":".join("" if end is None else str(end) for end in ends)
        case torch.dtype():
            return dtype_name(value)
        case torch.device() | torch.layout() | torch.memory_format():
            return str(value).removeprefix("torch.")
        case nn.Module() if hasattr(value, "constructed_with"):
            return {"module": [type(value).__name__, *map(nested, value.constructed_with)]}
    if value is Ellipsis:
        return "..."
    if value is nn.functional.relu or value is nn.functional.gelu:
        return value.__name__
    raise Inexpressible(type(value).__name__)


class Inputs:
    """Fresh copies of a case's arguments, as JavaScript will pass them, with their strides and shared storage."""

    def __init__(self, blob, arguments, whole_is_int):
        self.blob = blob
        self.whole_is_int = whole_is_int
        self.descriptions = []
        self.tensors = []
        self.copies = {}
        self.bases = {}
        distinct = {id(tensor): tensor for tensor in tensors_in(arguments)}.values()
        if any(tensor.layout != torch.strided or tensor.is_nested or not tensor.is_cpu for tensor in distinct):
            raise Inexpressible("a tensor that is not dense or not on the CPU")
        self.storages = [self.storage_of(tensor) for tensor in distinct]

    @staticmethod
    def storage_of(tensor):
        return tensor.untyped_storage().data_ptr(), tensor.dtype

    def add(self, tensor, description):
        self.tensors.append(tensor)
        self.descriptions.append(description)
        return len(self.tensors) - 1

    def add_dense(self, tensor):
        copy = tensor.detach().to(our_dtype(tensor.dtype), copy=True, memory_format=torch.contiguous_format)
        return self.add(copy.resolve_conj().resolve_neg(), self.blob.add(copy))

    def add_tensor(self, tensor):
        storage = self.storage_of(tensor)
        fills_storage = tensor.is_contiguous() and tensor.untyped_storage().nbytes() == tensor.nbytes
        is_lazy = tensor.is_conj() or tensor.is_neg()
        if tensor.numel() == 0 or is_lazy or (fills_storage and self.storages.count(storage) <= 1):
            return self.add_dense(tensor)

        if storage not in self.bases:
            self.bases[storage] = self.add_dense(torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage()))
        base = self.bases[storage]
        view = [list(tensor.shape), list(tensor.stride()), tensor.storage_offset()]
        description = {"dtype": dtype_name(tensor.dtype), "shape": view[0], "base": base, "view": view}
        return self.add(self.tensors[base].as_strided(*view), description)

    def copy(self, value):
        match value:
            case torch.Tensor():
                if id(value) not in self.copies:
                    self.copies[id(value)] = self.add_tensor(value)
                return self.tensors[self.copies[id(value)]]
            case float() if self.whole_is_int and value.is_integer() and abs(value) < 2**53:
                return int(value)
            case torch.dtype():
                return our_dtype(value)
            case PackedSequence():
                return PackedSequence(*map(self.copy, value))
            case list():
                return [self.copy(item) for item in value]
            case tuple():
                return tuple(self.copy(item) for item in value)
            case dict():
                return {key: self.copy(item) for key, item in value.items()}
        return value

    def refer(self, tensor):
        found = [index for index, own in enumerate(self.tensors) if own is tensor]
        return {"input": found[0] if found else self.add_dense(tensor)}

    def encode(self, args, kwargs):
        return {"args": encode(args, self.refer), "kwargs": encode(kwargs, self.refer)["dict"]}

    def changes(self):
        """The inputs that the call wrote to."""
        dense = [index for index, description in enumerate(self.descriptions) if "at" in description]
        now = {index: self.blob.add(self.tensors[index]) for index in dense}
        return {index: description for index, description in now.items() if description != self.descriptions[index]}


def describe_error(error):
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:100]}"


def record_outcome(run, inputs):
    """The result or the error. A call that draws random numbers is marked, since ours are not PyTorch's."""
    generator_state = torch.get_rng_state()
    try:
        result = run()
    except Exception as error:
        return {"error": describe_error(error)}

    outcome = {"result": encode(result, inputs.blob.add)}
    if not torch.equal(generator_state, torch.get_rng_state()):
        outcome["random"] = True
    if changes := inputs.changes():
        outcome["changes"] = changes
    if isinstance(result, torch.Tensor) and result.numel() > 0 and inputs.tensors:
        outcome["aliases"] = result.untyped_storage().data_ptr() == inputs.tensors[0].untyped_storage().data_ptr()
    return outcome


@dataclass
class Call:
    target: str
    args: tuple
    kwargs: dict
    notes: dict = field(default_factory=dict)

    def record(self, blob):
        function = resolve(self.target)
        assert function, f"PyTorch has no {self.target}"
        name = self.target.rpartition(".")[2]
        arguments = [self.args, self.kwargs]
        has_ints = any(our_dtype(tensor.dtype) in (torch.int32, torch.int64) for tensor in tensors_in(arguments))
        inputs = Inputs(blob, arguments, whole_is_int=has_ints or name == "arange")
        args, kwargs = inputs.copy(arguments)

        case = {"target": self.target, **inputs.encode(args, kwargs), "inputs": inputs.descriptions, **self.notes}
        if name in UNINITIALISED:
            case["random"] = True
        return case | record_outcome(lambda: function(*args, **kwargs), inputs)


@dataclass
class Layer:
    target: str
    args: tuple
    kwargs: dict
    training: bool = False
    forward_arguments: tuple | None = None

    def train(self, mode=True):
        return replace(self, training=mode)

    def forward(self, *args, **kwargs):
        return replace(self, forward_arguments=(args, kwargs))

    def prepare(self, module):
        """Ones and zeros would hide a weight, a bias or a running statistic that is ignored."""
        for tensor in module.state_dict().values():
            if tensor.is_floating_point() and tensor.numel() > 0 and tensor.min() == tensor.max():
                tensor += torch.rand_like(tensor) / 2

    def record(self, blob):
        arguments = [(self.args, self.kwargs), self.forward_arguments]
        inputs = Inputs(blob, arguments, whole_is_int=False)
        forward = inputs.copy(self.forward_arguments)
        args, kwargs = inputs.copy((self.args, self.kwargs))
        case = {"target": self.target, **inputs.encode(args, kwargs), "inputs": inputs.descriptions}
        try:
            module = resolve(self.target)(*args, **kwargs).train(self.training)
        except Exception as error:
            return case | {"layer": {}, "error": describe_error(error)}

        def state():
            return {name: blob.add(tensor) for name, tensor in module.state_dict().items()}

        self.prepare(module)
        layer = {"repr": repr(module), "parameters": [name for name, _ in module.named_parameters()], "state": state()}
        if forward is None:
            return case | {"layer": layer, "result": None}

        layer |= {"training": self.training, "forward": inputs.encode(*forward)}
        outcome = record_outcome(lambda: module(*forward[0], **forward[1]), inputs)
        if "result" in outcome:
            layer["changes"] = {name: now for name, now in state().items() if now != layer["state"][name]}
        return case | {"layer": layer} | outcome


def call(target, /, *args, **kwargs):
    """A call of `torch.add`, `Tensor.add_` (whose first argument is the tensor), `nn.functional.pad` and so on."""
    return Call(target, args, kwargs)


def layer(name, /, *args, **kwargs):
    """The construction of `nn.<name>`. Chain `.train()` and `.forward(...)` to run it."""
    return Layer(f"nn.{name}", args, kwargs)


def file_bytes(cases, blob):
    """The length of the JSON in 8 bytes, the JSON, and the elements."""
    header = json.dumps(cases, separators=(",", ":")).encode()
    header += b" " * (-len(header) % ALIGNMENT)
    return struct.pack("<Q", len(header)) + header + blob.bytes


for own in {getattr(nn, name) for name in nn.modules.__all__} - {nn.Module}:
    if "Lazy" not in own.__name__:
        remember_arguments(own)
