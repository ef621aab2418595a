"""Writes variants/: small files in the less usual forms, and in expected.json what Python reads from each.

Run it with PyTorch 2.10, NumPy and safetensors. `npm test` reads the committed results.
"""

import argparse
import collections
import enum
import io
import json
import pathlib
import pickle
import struct
import tarfile
import warnings
import zipfile
from unittest import mock

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune

FOLDER = pathlib.Path(__file__).parent / "variants"
WIDER = {"int16": "int32", "uint16": "int32", "uint32": "int64", "uint64": "int64"}
expected = {}


def describe(value):
    """JSON for what `torch.load` should give: a tensor is its dtype here, its shape, and its elements as text."""
    if isinstance(value, np.ndarray):
        value = torch.tensor(value.astype(value.dtype.newbyteorder("=")).copy(order="C"))
    if isinstance(value, nn.Module):
        value = value.state_dict()
    if isinstance(value, dict):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [describe(item) for item in value]
    if not isinstance(value, torch.Tensor):
        return value

    dtype = str(value.dtype).removeprefix("torch.")
    elements = value.detach()
    if value.is_complex():
        dtype, elements = "complex64", torch.view_as_real(elements.to(torch.complex64).resolve_conj())
    elif value.is_floating_point():
        dtype, elements = "float32", elements.float()
    words = [json.dumps(int(item) if dtype == "bool" else item) for item in elements.flatten().tolist()]
    return {"dtype": WIDER.get(dtype, dtype), "shape": list(value.shape), "elements": " ".join(words)}


def save(name, value, reads_as=None, **options):
    torch.save(value, FOLDER / name, **options)
    expected[name] = describe(value if reads_as is None else reads_as)


def write_dtypes():
    floats = torch.tensor([0, -0.0, 1.5, -65504, 6e-8, 1e-5, float("inf"), float("-inf"), float("nan")])
    tensors = {name: floats.to(getattr(torch, name)) for name in ["float16", "bfloat16", "float64"]}
    for name in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"]:
        limits = torch.iinfo(getattr(torch, name))
        tensors[name] = torch.tensor([limits.min, 1, limits.max], dtype=getattr(torch, name))
    tensors["uint64"] = torch.tensor([0, 2**63 - 1], dtype=torch.uint64)
    tensors["complex64"] = torch.tensor([1 + 2j, -3j])
    for name in ["float8_e4m3fn", "float8_e5m2"]:
        tensors[name] = torch.arange(256, dtype=torch.uint8).view(getattr(torch, name))
    safetensors.torch.save_file(tensors, FOLDER / "dtypes.safetensors")
    expected["dtypes.safetensors"] = describe(tensors)

    for name in ["float8_e4m3fnuz", "float8_e5m2fnuz"]:
        tensors[name] = torch.arange(256, dtype=torch.uint8).view(getattr(torch, name))
    for name in ["complex32", "complex128"]:
        tensors[name] = tensors["complex64"].to(getattr(torch, name))
    save("dtypes.pt", tensors)


def write_tensor_forms():
    annotated = torch.ones(2)
    annotated.note = "an attribute"
    forms = {
        "view": torch.arange(5.0).as_strided((2, 2), (1, 2), 1),
        "expanded": torch.arange(2.0).expand(3, 2),
        "half view": torch.arange(6).half()[2:5],
        "scalar": torch.tensor(7),
        "empty": torch.zeros(0, 3),
        "conjugate": torch.tensor([1 + 2j]).conj(),
        "negated": torch.tensor([1 + 2j]).conj().imag,
        "annotated": annotated,
        "parameter": nn.Parameter(torch.ones(1)),
        "__proto__": {"constructor": torch.ones(1)},
        "clé 🔑": [torch.ones(1), (None, True, -(2**40), 0.1, "text")],
    }
    for protocol in [2, 3, 4, 5]:
        save(f"protocol{protocol}.pt", forms, pickle_protocol=protocol)
    save("legacy4.pt", forms, pickle_protocol=4, _use_new_zipfile_serialization=False)
    (FOLDER / "bare.pkl").write_bytes(pickle.dumps(forms))
    expected["bare.pkl"] = describe(forms)
    save("tensor.pt", forms["view"])

    torch.serialization.set_crc32_options(False)
    save("no_crc.pt", {"ones": torch.ones(2)})
    torch.serialization.set_crc32_options(True)

    original = io.BytesIO()
    torch.save({"swapped": torch.tensor([1.5, -2.0])}, original)
    replacements = {"byteorder": b"big", "data/0": np.array([1.5, -2.0], ">f4").tobytes()}
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(FOLDER / "big_endian.pt", "w") as target:
        for path in source.namelist():
            target.writestr(path, replacements.get(path.split("/", 1)[1], source.read(path)))
    expected["big_endian.pt"] = describe(torch.load(FOLDER / "big_endian.pt"))


def write_tar():
    """PyTorch still reads the format of version 0.1 but no longer writes it, so it is put together here."""

    def dumps(*values):
        return b"".join(pickle.dumps(value, 2) for value in values)

    storages = dumps(1, (10, "cpu", torch.FloatStorage)) + struct.pack("<q6f", 6, *range(6)) + dumps([(11, 10, 1, 5)])
    tensors = dumps(1, (20, 11, "FloatTensor")) + struct.pack("<6q", 2, 2, 2, 1, 2, 1)
    # In Python 2's spelling: OrderedDict([["weight", Parameter]]), whose state starts with the tensor of key 20.
    parameter = b"ctorch.nn.parameter\nParameter\n)\x81(U\x0220QNN\x88\x89tb"
    saved = b"\x80\x02ccollections\nOrderedDict\n]](U\x06weight" + parameter + b"ea\x85R."
    with tarfile.open(FOLDER / "oldest.pth", "w", format=tarfile.PAX_FORMAT) as archive:
        for name, contents in [("pickle", saved), ("tensors", tensors), ("storages", storages)]:
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    expected["oldest.pth"] = describe(torch.load(FOLDER / "oldest.pth", weights_only=False))


class Colour(enum.Enum):
    RED = "red"


class Slotted:
    __slots__ = ("depth",)


class Command:
    def __reduce__(self):
        return print, ("this must never run",)


Pair = collections.namedtuple("Pair", "first second")


def write_foreign_objects():
    slotted = Slotted()
    slotted.depth = 3
    cycle = {}
    cycle["self"] = cycle
    numbers = np.arange(24.0).reshape(2, 3, 4)
    cases = {
        "namespace": (argparse.Namespace(rate=0.5), {"rate": 0.5}),
        "slots": (slotted, {"depth": 3}),
        "enum": (Colour.RED, "red"),
        "call": (Command(), "this must never run"),
        "named tuple": (Pair(1, 2), [1, 2]),
        "set": (frozenset([4]), [4]),
        "default dict": (collections.defaultdict(list), {}),
        "deque": (collections.deque([1]), [1]),
        "keys": ({1: "a", (2, 3): "b"}, {"1": "a", "(2, 3)": "b"}),
        "size": (torch.Size([2]), [2]),
        "dtype": (torch.float16, "torch.float16"),
        "device": (torch.device("cpu"), "cpu"),
        "huge": (-(2**70), -float(2**70)),
        "cycle": (cycle, {"self": None}),
        "bytes": (
            [b"\x00\xff", bytearray(b"\x80")],
            [torch.tensor(row, dtype=torch.uint8) for row in ([0, 255], [128])],
        ),
        "no bytes": (b"", torch.zeros(0, dtype=torch.uint8)),
        "numpy scalars": ([np.float64(0.1), np.float32(0.5), np.int16(-3), np.True_], [0.1, 0.5, -3, True]),
        "numpy arrays": ([numbers, numbers.T, numbers.transpose(1, 0, 2)],) * 2,
        "numpy text": (np.array(["a"]), "<unsupported: a NumPy array that is not of numbers>"),
        "sparse": (torch.eye(2).to_sparse(), "<unsupported: sparse_tensor>"),
        "quantized": (torch.quantize_per_tensor(torch.ones(1), 1, 0, torch.qint8), "<unsupported: a quantized tensor>"),
    }
    saved, read = ({name: case[side] for name, case in cases.items()} for side in (0, 1))
    save("foreign2.pt", saved, read)
    save("foreign5.pt", saved, read, pickle_protocol=5)
    save("foreign_legacy.pt", saved, read, _use_new_zipfile_serialization=False)


def write_numpy():
    arrays = {
        "big": np.array([[1.5, -2], [3, 4]], ">f8"),
        "columns": np.asfortranarray(np.arange(24, dtype="i2").reshape(2, 3, 4)),
        "mask": np.array([True, False]),
        "scalar": np.array(5, "u4"),
        "empty": np.zeros((0, 2), "f2"),
    }
    np.savez(FOLDER / "arrays.npz", **arrays)
    expected["arrays.npz"] = describe(arrays)
    for version in [1, 3]:
        with open(FOLDER / f"version{version}.npy", "wb") as file:
            np.lib.format.write_array(file, arrays["columns"], (version, 0))
        expected[f"version{version}.npy"] = describe(arrays["columns"])


class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(2, 1)
        self.second = self.first
        self.attribute = torch.ones(1)
        self.register_buffer("kept", torch.ones(1))
        self.register_buffer("cache", torch.zeros(1), persistent=False)

    def forward(self, x):
        return self.second(x) + self.attribute + self.kept + self.cache


def save_script(name, module):
    """Without the entries for debugging, which hold paths on this machine."""
    with (
        zipfile.ZipFile(io.BytesIO(module.save_to_buffer())) as source,
        zipfile.ZipFile(FOLDER / name, "w") as target,
    ):
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                target.writestr(entry, source.read(entry))


def write_modules():
    model = Cached().eval()
    save("module.pt", {"epoch": 1, "model": model})
    scripted = torch.jit.script(model)
    save_script("scripted.pt", scripted)
    expected["scripted.pt"] = describe(scripted)
    save_script("frozen.pt", torch.jit.freeze(scripted))

    # The old format embeds each class's source text and its path on this machine.
    with mock.patch("torch.serialization.get_source_lines_and_file", return_value=(["pass"], 0, "module.py")):
        save("module_legacy.pt", nn.Sequential(nn.Linear(1, 1)), _use_new_zipfile_serialization=False)


def write_reparametrisations():
    """Each case is a state dict, and the weight that PyTorch computes from it."""
    layers = {
        "weight norm": nn.utils.weight_norm(nn.Conv1d(2, 2, 2)),
        "weight norm over everything": nn.utils.weight_norm(nn.Conv1d(2, 2, 2), dim=None),
        "weight norm along 1": parametrizations.weight_norm(nn.Conv1d(2, 2, 2), dim=1),
        "spectral norm": parametrizations.spectral_norm(nn.Conv1d(2, 2, 2)),
        "transposed spectral norm": nn.utils.spectral_norm(nn.ConvTranspose1d(2, 2, 2)),
        "transposed parametrized spectral norm": parametrizations.spectral_norm(nn.ConvTranspose1d(2, 2, 2)),
        "pruning": prune.l1_unstructured(nn.Conv1d(2, 2, 2), "weight", 0.5),
    }
    cases = {}
    for name, layer in layers.items():
        layer.eval()(torch.ones(2, 3))
        cases[name] = {"state": layer.state_dict(), "weight": layer.weight.detach()}
    torch.save(cases, FOLDER / "reparametrised.pt")


def write_shards():
    tensors = {"weight": torch.tensor([[1.0, 2.0]]), "bias": torch.tensor([3.0])}
    for extension, write in [("safetensors", safetensors.torch.save_file), ("bin", torch.save)]:
        names = {key: f"model-0000{at + 1}-of-00002.{extension}" for at, key in enumerate(tensors)}
        for key, name in names.items():
            write({key: tensors[key]}, FOLDER / name)
        index = {"metadata": {"total_size": 12}, "weight_map": names}
        (FOLDER / f"model.{extension}.index.json").write_text(json.dumps(index, indent=2) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    FOLDER.mkdir(exist_ok=True)
    write_dtypes()
    write_tensor_forms()
    write_tar()
    write_foreign_objects()
    write_numpy()
    write_modules()
    write_reparametrisations()
    write_shards()
    rows = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items()]
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
