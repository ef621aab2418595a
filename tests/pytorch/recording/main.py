"""Writes case files. Reads [source, path] pairs as JSON; a source is an op's or layer's name, or a Python file."""

import json
import os
import random
import runpy
import sys
import traceback
import warnings
from pathlib import Path

import torch
from case import Blob, file_bytes
from databases import record_named


def record_file(source):
    torch.manual_seed(0)
    random.seed(0)
    blob = Blob()
    if not source.endswith(".py"):
        return file_bytes(record_named(source, blob), blob)
    return file_bytes([case.record(blob) for case in runpy.run_path(source)["cases"]()], blob)


def main():
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.backends.mha.set_fastpath_enabled(False)

    for source, path in json.load(sys.stdin):
        try:
            contents = record_file(source)
        except Exception:
            print(f"Could not record {source}:\n{traceback.format_exc()}", file=sys.stderr)
            continue
        # Other checkouts may be reading the same cache.
        partial = Path(f"{path}.{os.getpid()}")
        partial.write_bytes(contents)
        partial.replace(path)


if __name__ == "__main__":
    main()
