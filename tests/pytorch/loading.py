"""Python's side of loading.pytorch.js: `digest FILE` and `run_twin FILE` each print JSON."""

import hashlib
import io
import json
import pickle
import sys
import zipfile

import numpy as np
import safetensors.torch
import torch
from torch import nn


class ScriptedModule:
    """Stands for any TorchScript class, since `torch.jit.load` needs source text that an archive may lack."""


def read_scripted(archive):
    folder = archive.namelist()[0].split("/")[0]

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return ScriptedModule if module.startswith("__torch__") else super().find_class(module, name)

        def persistent_load(self, identifier):
            _, storage_class, key, _, _ = identifier
            data = torch.tensor(np.frombuffer(archive.read(f"{folder}/data/{key}"), np.uint8))
            return torch.TypedStorage(wrap_storage=data.untyped_storage(), dtype=storage_class.dtype)

    return Unpickler(io.BytesIO(archive.read(f"{folder}/data.pkl"))).load()


def read(path):
    if path.endswith(".npz"):
        return {key: torch.from_numpy(array) for key, array in np.load(path).items()}
    if path.endswith(".safetensors"):
        return safetensors.torch.load_file(path)
    return read_scripted(zipfile.ZipFile(path)) if path.endswith(".jit") else torch.load(path)


def digests(value, path=""):
    if isinstance(value, torch.Tensor):
        elements = hashlib.sha256(value.detach().numpy().tobytes()).hexdigest()
        return {path: [str(value.dtype).removeprefix("torch."), list(value.shape), elements]}
    if isinstance(value, ScriptedModule):
        value = vars(value)
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, (list, tuple)) else []
    return {name: digest for key, item in items for name, digest in digests(item, f"{path}.{key}").items()}


def digest(path):
    return digests(read(path))


def run_twin(path):
    twin = nn.Sequential(nn.Embedding(5, 3), nn.BatchNorm1d(3), nn.Linear(3, 3), nn.Linear(3, 5)).eval()
    twin[3].weight = twin[0].weight
    twin.load_state_dict(safetensors.torch.load_file(path), strict=True)
    return twin(torch.arange(5)).tolist()


if __name__ == "__main__":
    print(json.dumps({"digest": digest, "run_twin": run_twin}[sys.argv[1]](sys.argv[2])))
