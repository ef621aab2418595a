"""Records the ATen calls that op_db's and module_db's samples come to, each as a case with its node of a .pt2 file.

Exporting each sample would take hours. A dispatch mode in inference mode sees the same calls that a default export
keeps, and applying the default decompositions to those gives the calls of `run_decompositions()`.
Reads the path to write and the names of the ops and layers as JSON.
"""

import collections
import contextlib
import functools
import itertools
import json
import os
import random
import sys
import warnings
from pathlib import Path

import torch
from case import UNINITIALISED, Blob, Inexpressible, Inputs, file_bytes, record_outcome, resolve, tensors_in
from databases import PICKS_AMONG_TIES, arguments_of, calls_of, is_huge, last_name, layers_of, targets_of
from torch._dispatch.python import enable_python_dispatcher
from torch._export.serde.serialize import EnumEncoder, GraphModuleSerializer, _dataclass_to_dict
from torch._export.utils import _is_preservable_cia_op
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten

DTYPES = [torch.float32, torch.int64, torch.bool]
MOST_SAMPLES = 200
# Of the calls of one overload that differ only in their numbers and ranks.
MOST_ALIKE = 6

DECOMPOSITIONS = torch.export.default_decompositions().materialize()
SERIALISER = GraphModuleSerializer(None, [])


def outline(value, is_fine):
    """What tells one call from another."""
    if isinstance(value, torch.Tensor):
        return (value.dtype, value.dim(), value.numel() == 0) if is_fine else value.dtype
    if isinstance(value, list | tuple):
        items = tuple(outline(item, is_fine) for item in value)
        return items if is_fine else frozenset(items)
    return type(value) if type(value) in (int, float) and not is_fine else repr(value)


def serialise(value, inputs):
    """An argument as `torch.export.save` writes it. The input at position 2 is named `x2`."""

    def name(tensor):
        return {"name": f"x{inputs.refer(tensor)['input']}"}

    if isinstance(value, torch.Tensor):
        return {"as_tensor": name(value)}
    if not tensors_in(value):
        try:
            argument = SERIALISER.serialize_input(value, torch.ListType.ofInts() if value in ([], ()) else None)
        except Exception as error:
            raise Inexpressible(repr(value)) from error
        return json.loads(json.dumps(_dataclass_to_dict(argument), cls=EnumEncoder))
    if all(item is not None for item in value):
        return {"as_tensors": [name(item) for item in value]}
    return {"as_optional_tensors": [{"as_none": True} if item is None else {"as_tensor": name(item)} for item in value]}


def functional_form(op):
    """What replaces an in-place op in a decomposed program."""
    name = op.overloadpacket.__name__
    if not name.endswith("_") or name.endswith("__"):
        return None
    packet = getattr(aten, f"{name}functional", None) or getattr(aten, name[:-1], None)
    arguments = [(own.name, str(own.type)) for own in op._schema.arguments]
    for form in (getattr(packet, overload) for overload in packet.overloads()) if packet else ():
        if [(own.name, str(own.type)) for own in form._schema.arguments] == arguments:
            return form
    return None


@functools.cache
def replacement_of(op):
    """What `run_decompositions()` calls in place of an op, or None if it keeps the op."""
    if op._schema.is_mutable and (form := functional_form(op)):
        return form
    if op in DECOMPOSITIONS:
        return DECOMPOSITIONS[op]
    # No table lists those that may return their input or write to it.
    return op.decompose if op._can_decompose() and not _is_preservable_cia_op(op) else None


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.blob = Blob()
        self.cases = []
        self.seen = set()
        self.counts = collections.Counter()
        self.is_decomposing = False
        # Inside the mode some of the dispatcher is off, such as lazy conjugation, so what it meets is run afterwards.
        self.postponed = collections.deque()

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        replacement = replacement_of(op)
        is_kept = not (self.is_decomposing and replacement) or torch.Tag.core in op.tags
        if self.is_new(op, args, kwargs, is_kept):
            if is_kept:
                with contextlib.suppress(Inexpressible):
                    self.record(op, args, kwargs)
            if replacement:
                copies = tree_map_only(torch.Tensor, torch.clone, (args, kwargs))
                self.postponed.append(lambda: self.trace(replacement, *copies, is_decomposing=True))
        return op(*args, **kwargs)

    def is_new(self, op, args, kwargs, is_kept):
        values = [*args, *kwargs.items()]
        coarse, fine = ((op, is_kept, *(outline(value, is_fine) for value in values)) for is_fine in (False, True))
        if fine in self.seen or self.counts[coarse] == MOST_ALIKE or any(map(is_huge, tensors_in(values))):
            return False
        self.seen.add(fine)
        self.counts[coarse] += 1
        return True

    def record(self, op, args, kwargs):
        if any(own.is_out for own in op._schema.arguments):
            return
        inputs = Inputs(self.blob, [args, kwargs], whole_is_int=False)
        args, kwargs = inputs.copy([args, kwargs])
        named = dict(zip((own.name for own in op._schema.arguments), args, strict=False)) | kwargs
        target, _, overload = str(op).rpartition(".")
        name = last_name(target)
        case = {"target": target, "overload": overload, **inputs.encode(args, kwargs), "inputs": inputs.descriptions}
        # As text, since JavaScript would round the largest int64, with which a slice ends.
        case["arguments"] = json.dumps([{"name": own, "arg": serialise(value, inputs)} for own, value in named.items()])
        if name in UNINITIALISED:
            case["random"] = True
        if name in PICKS_AMONG_TIES:
            case["picks_along"] = named.get("dim", -1)

        def finish():
            outcome = record_outcome(lambda: op(*args, **kwargs), inputs)
            if "result" in outcome:
                self.cases.append(case | outcome)

        self.postponed.append(finish)

    def trace(self, function, args, kwargs, is_decomposing):
        self.is_decomposing = is_decomposing
        dispatcher = enable_python_dispatcher() if is_decomposing else contextlib.nullcontext()
        with contextlib.suppress(Exception), dispatcher, self:
            function(*args, **kwargs)

    def watch(self, function, args, kwargs):
        """Records the calls that a function makes, and those that they decompose to."""
        self.trace(function, args, kwargs, is_decomposing=False)
        while self.postponed:
            with contextlib.suppress(Inexpressible):
                self.postponed.popleft()()


def watch_ops(recorder, names):
    from torch.testing._internal.common_methods_invocations import op_db

    for info in op_db:
        if info.name.startswith(("masked.", "signal.", "sparse.")):
            continue
        for name in sorted(names & {last_name(own.name) for own in [info, *info.aliases]}):
            targets = targets_of(info, name)
            supported = info.supported_dtypes("cpu")
            for dtype in [own for own in DTYPES if own in supported] or supported & {torch.complex64}:
                for sample in itertools.islice(info.sample_inputs("cpu", dtype), MOST_SAMPLES):
                    for call in calls_of(name, targets, *arguments_of(info, sample)):
                        arguments = call.args, call.kwargs
                        if call.target.endswith("_"):
                            arguments = tree_map_only(torch.Tensor, torch.clone, arguments)
                        recorder.watch(resolve(call.target), *arguments)


def watch_layers(recorder, names):
    from torch.testing._internal.common_modules import module_db

    for info in module_db:
        for layer in layers_of(info) if last_name(info.name) in names else ():
            if layer.forward_arguments and not layer.training:
                with contextlib.suppress(Exception):
                    module = resolve(layer.target)(*layer.args, **layer.kwargs).eval()
                    layer.prepare(module)
                    recorder.watch(module, *layer.forward_arguments)


def other_calls():
    """Overloads and operators that no sample comes to."""
    x, image, whole = torch.randn(3, 4), torch.randn(2, 3, 4, 5), torch.arange(1, 7)
    for name in ("add", "sub", "mul", "div", "fmod", "remainder", "fill"):
        yield getattr(aten, name).Scalar, x, 1.5
    for name in ("and", "or", "xor", "lshift", "rshift"):
        for other in (3, whole.flip(0)):
            yield getattr(aten, f"__{name}__"), whole, other
            yield getattr(aten, f"__i{name}__"), whole.clone(), other
    for name in ("relu6", "silu", "mish", "hardsigmoid", "hardswish", "gelu"):
        yield getattr(aten, f"{name}_"), x.clone()
    yield (lambda: aten.div.Scalar_mode(x, 0.3, rounding_mode="floor"),)
    yield (lambda: (1 - x, 2 / x, 2**x, 2 // x, 2 % x, ~whole, +x, x.T, x.mT, x.double(), x.to("cpu"), x.to(whole)),)
    yield (lambda: (bool(x[0, 0]), float(x[0, 0]), x.new_tensor([1, 2]), x[:, whole % 4], x[None, ..., 1::2]),)
    yield aten.index_put, image, [None, whole[:2]], torch.randn(4, 5)
    yield aten.index_put_, image.clone(), [None, None, whole % 4], torch.randn(5), True
    yield aten._assert_async.msg, whole[0], "is set"
    yield aten._safe_softmax, x.masked_fill(torch.tensor([[True], [False], [False]]), -torch.inf), 1
    yield aten.diagonal_scatter, x, torch.randn(3), 1
    yield aten._embedding_bag, x, whole % 3, torch.tensor([0, 2, 2]), False, 1
    yield aten.randperm, 5
    yield aten.vdot, *torch.randn(2, 3, dtype=torch.complex64)
    yield aten.isin, whole.view(2, 3), whole[1::2]
    yield (lambda: (torch.isin(whole, 2, invert=True), torch.atleast_1d(x[0, 0]), torch.atleast_2d(whole)),)
    yield aten.sub.Tensor, 1, torch.tensor(3, dtype=torch.int32)
    yield aten.div.Tensor, 1000, whole.byte()
    yield aten.pad_sequence, [x, x[:1]], True
    yield aten.linalg_norm, x, 3, [1]
    yield aten.linalg_norm, x
    for dim, gains in ((0, torch.rand(2, 1, 1, 1)), (3, torch.rand(1, 1, 1, 5)), (-1, torch.rand(()))):
        yield aten._weight_norm, image, gains, dim
    yield aten.var.dim, x, [1], False


def core_calls():
    """Core overloads to record without the dispatch mode, which some never reach."""
    x, image, affine = torch.randn(3, 4), torch.randn(2, 4, 3, 5), torch.rand(2, 4).unbind()
    for op in (aten.sym_numel, aten.sym_storage_offset, aten.sym_is_contiguous):
        yield op.default, x[1:]
    yield aten.sym_size.int, x, -1
    yield aten.sym_stride.int, x, 0
    yield aten._native_batch_norm_legit.default, image, *affine, *torch.rand(2, 4).unbind(), False, 0.1, 1e-5
    yield aten._native_batch_norm_legit.no_stats, image, *affine, True, 0.1, 1e-5
    yield aten.native_group_norm.default, image, *affine, 2, 4, 15, 2, 1e-5
    yield aten.native_dropout.default, x, 0.5, False
    yield aten.col2im.default, torch.randn(2, 8, 6), [3, 4], [2, 2], [1, 1], [0, 0], [1, 1]
    yield aten.resize_.default, x.clone(), [2, 5]
    for kind, rank in itertools.product(("reflection", "replication"), (1, 2, 3)):
        padding = [2, 1, 0, 2, 1, 1][: 2 * rank]
        yield getattr(aten, f"{kind}_pad{rank}d").default, torch.randn(2, 2, *[3] * rank), padding


def main():
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.backends.mha.set_fastpath_enabled(False)
    torch.backends.mkldnn.enabled = False
    torch.manual_seed(0)
    random.seed(0)

    path, names = json.load(sys.stdin)
    recorder = Recorder()
    with torch.inference_mode():
        for function, *args in other_calls():
            recorder.watch(function, args, {})
        for op, *args in core_calls():
            recorder.record(op, args, {})
        watch_ops(recorder, set(names))
        watch_layers(recorder, set(names))

    partial = Path(f"{path}.{os.getpid()}")
    partial.write_bytes(file_bytes(recorder.cases, recorder.blob))
    partial.replace(path)


if __name__ == "__main__":
    main()
