"""Writes the files that loading.js times.

Usage: loading.py FOLDER MODELS. MODELS is JSON: by name, how many square Linear layers, and how wide.
"""

import json
import pathlib
import sys

import safetensors.torch
import torch


def main(folder: pathlib.Path, models: dict[str, list[int]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (layers, width) in models.items():
        state = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(layers))).state_dict()
        safetensors.torch.save_file(state, folder / f"{name}.safetensors")
        for suffix, has_crc in [(".no-crc.pt", False), (".pt", True)]:
            torch.serialization.set_crc32_options(has_crc)
            torch.save(state, folder / f"{name}{suffix}")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), json.loads(sys.argv[2]))
