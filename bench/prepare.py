"""Writes the rows of `rows/*.py` that match a pattern, unless they are there already, and lists their folders.

Usage: prepare.py FOLDER PATTERN [SEED]. With a seed, the rows are that sweep's.
"""

import hashlib
import json
import re
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from row import Row, write
from sweep.families import draw_rows

HERE = Path(__file__).parent


def listed_rows() -> Iterator[tuple[str, Row]]:
    for family in sorted((HERE / "rows").glob("*.py")):
        for row in runpy.run_path(str(family))["ROWS"]:
            yield family.stem, row


def main() -> None:
    destination, pattern = Path(sys.argv[1]), re.compile(sys.argv[2], re.IGNORECASE)
    torch.backends.mha.set_fastpath_enabled(False)
    folders = {}
    is_sweep = len(sys.argv) > 3
    for family, row in draw_rows(sys.argv[3]) if is_sweep else listed_rows():
        label = f"{family}: {row.name}"
        if not pattern.search(label):
            continue
        recipe = re.sub(r" at 0x\w+", "", repr(row)) + (HERE / "row.py").read_text()
        if row.network:
            recipe += (HERE / "rows" / f"{family}.py").read_text()
        folder = destination / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        try:
            if not (folder / "row.json").exists():
                write(row, folder)
            folders[label] = folder.name
        except Exception as error:
            if not is_sweep:
                raise
            print(f"PyTorch cannot export {label}: {str(error).splitlines()[0]}")
    (destination / "rows.json").write_text(json.dumps(folders))


if __name__ == "__main__":
    main()
