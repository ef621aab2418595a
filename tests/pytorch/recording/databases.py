"""Turns the inputs of PyTorch's own tests, `op_db` and `module_db`, into cases."""

import functools

import torch
from case import DTYPES, Call, Inexpressible, Layer, resolve, tensors_in
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

# op_db draws from [-9, 9]. A long sum of such products is rounded by more than the tolerance whoever computes it, so
# these ops get the same inputs divided by a power of two.
SUMS_OF_PRODUCTS = {
    *("addbmm", "addmm", "addmv", "baddbmm", "bilinear", "bmm", "dot", "einsum", "inner", "linear", "matmul", "mm"),
    *("mv", "tensordot", "vdot", "scaled_dot_product_attention", "multi_head_attention_forward"),
    *(f"conv{kind}{rank}d" for kind in ("", "_transpose") for rank in (1, 2, 3)),
}
PRODUCT_SCALE = 1 / 8

# A few inputs, there to test PyTorch's threads or limits, have millions of elements or dozens of dimensions.
MOST_ELEMENTS = 100_000
MOST_DIMENSIONS = 12

# Among equal elements these may pick any. The value is the position of `dim`.
PICKS_AMONG_TIES = {"topk": 2, "kthvalue": 2, "median": 1, "nanmedian": 1, "mode": 1}


def last_name(path):
    return "index" if path == "__getitem__" else path.rpartition(".")[2].removesuffix("_")


class Captured(Exception):
    pass


class Capture(TorchFunctionMode):
    """Stops at the call that one of op_db's wrappers makes, to learn its real arguments."""

    def __init__(self, name):
        super().__init__()
        self.name = name

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if last_name(getattr(function, "__name__", "")) == self.name:
            raise Captured(args, kwargs or {})
        return function(*args, **(kwargs or {}))


def arguments_of(info, sample):
    args, kwargs = (sample.input, *sample.args), sample.kwargs
    if info.name == "__getitem__":
        return (args[0], *(args[1] if isinstance(args[1], tuple) else [args[1]])), {}
    if getattr(info.op, "__name__", "") == "<lambda>":
        try:
            with Capture(last_name(info.name)):
                info.op(*args, **kwargs)
        except Captured as captured:
            return captured.args
        except Exception:
            pass  # The case records the error.
    return args, kwargs


def targets_of(info, name):
    """Everywhere that PyTorch has this op under this name. Those that op_db names come first."""
    paths = [info.name, *(alias.name for alias in info.aliases)]
    named = [path if "." in path else f"torch.{path}" for path in paths if last_name(path) == name]
    is_apart = info.name.startswith(("fft.", "linalg."))
    places = [] if is_apart else ["torch", "Tensor", "nn.functional", "special"]
    others = [f"{place}.{name}{suffix}" for suffix in ("", "_") for place in places]
    return [target for target in dict.fromkeys(named + others) if resolve(target)]


def samples_of(info):
    from torch.testing._internal.opinfo.core import BinaryUfuncInfo, UnaryUfuncInfo

    for dtype in DTYPES:
        # The reference inputs are the samples and more: NaN, infinities, and very small and large numbers.
        is_thorough = dtype == torch.float32 and isinstance(info, UnaryUfuncInfo | BinaryUfuncInfo)
        if dtype in info.supported_dtypes("cpu"):
            yield from (info.reference_inputs if is_thorough else info.sample_inputs)("cpu", dtype)
    if info.error_inputs_func:
        yield from (error.sample_input for error in info.error_inputs("cpu"))


def overlaps_itself(tensor):
    """Writing to such a tensor has no defined result. PyTorch notices only a stride of 0, and raises."""
    is_strided = isinstance(tensor, torch.Tensor) and tensor.layout == torch.strided
    if not is_strided or tensor.is_contiguous() or 0 in tensor.stride():
        return False
    places = torch.arange(tensor.untyped_storage().nbytes()).as_strided(tensor.shape, tensor.stride())
    return places.unique().numel() < tensor.numel()


def calls_of(name, targets, args, kwargs):
    notes = {}
    if name in SUMS_OF_PRODUCTS:
        args, kwargs = tree_map_only(
            torch.Tensor, lambda x: x * PRODUCT_SCALE if x.is_floating_point() or x.is_complex() else x, (args, kwargs)
        )
    if name in PICKS_AMONG_TIES:
        notes["picks_along"] = (*args[PICKS_AMONG_TIES[name] :], kwargs.get("dim", -1))[0]
    if name == "topk" and len(args) == 5:
        args = (*args[:4], True)  # Unsorted, any order is right.

    for target in targets:
        if target.endswith("_") and args and overlaps_itself(args[0]):
            continue
        if not target.startswith("Tensor."):
            yield Call(target, args, kwargs, notes)
        elif name == "where" and len(args) == 3 and isinstance(args[1], torch.Tensor):
            yield Call(target, (args[1], args[0], args[2]), kwargs)
        elif args and isinstance(args[0], torch.Tensor):
            yield Call(target, args, kwargs, notes)


def is_huge(tensor):
    return tensor.numel() > MOST_ELEMENTS or tensor.dim() > MOST_DIMENSIONS


def record_op(name, blob):
    from torch.testing._internal.common_methods_invocations import op_db

    for info in op_db:
        paths = [info.name, *(alias.name for alias in info.aliases)]
        if name not in map(last_name, paths) or info.name.startswith(("masked.", "signal.", "sparse.")):
            continue
        targets = targets_of(info, name)
        for sample in samples_of(info):
            args, kwargs = arguments_of(info, sample)
            if "out" in kwargs or any(map(is_huge, tensors_in(args))):
                continue
            for call in calls_of(name, targets, args, kwargs):
                case = record(call, blob)
                # A namesake with other arguments says nothing about this op.
                if case and (call.target == targets[0] or not case.get("error", "").startswith("TypeError")):
                    yield case


def layers_of(info):
    settings = {"device": "cpu", "dtype": torch.float32, "requires_grad": False}
    for training in (False, True):
        samples = list(info.module_inputs_func(info, training=training, **settings))
        if info.module_error_inputs_func:
            errors = info.module_error_inputs_func(info, training=training, **settings)
            samples += [error.module_error_input for error in errors]
        for sample in samples:
            made, run = sample.constructor_input, sample.forward_input
            yield Layer(info.name, made.args, made.kwargs, training, run and (run.args, run.kwargs))


def record_layer(name, blob):
    from torch.testing._internal.common_modules import module_db

    layers = [layer for info in module_db if info.name == f"nn.{name}" for layer in layers_of(info)]
    return filter(None, map(functools.partial(record, blob=blob), layers))


def record(case, blob):
    try:
        return case.record(blob)
    except Inexpressible:
        return None


def record_named(name, blob):
    is_layer = isinstance(getattr(torch.nn, name, None), type)
    return list((record_layer if is_layer else record_op)(name, blob))
