"""Writes the files that loading.js times into the folder that it is given."""

import pathlib
import sys

import safetensors.torch
import torch

# As in loading.js: each model is a Sequential of square Linear layers, given as how many and how wide.
MODELS = {"large": (100, 1000), "1000": (500, 8), "10000": (5000, 8)}


def main(folder: pathlib.Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (layers, width) in MODELS.items():
        state = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(layers))).state_dict()
        safetensors.torch.save_file(state, folder / f"{name}.safetensors")
        for suffix, has_crc in [(".no-crc.pt", False), (".pt", True)]:
            torch.serialization.set_crc32_options(has_crc)
            torch.save(state, folder / f"{name}{suffix}")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
