"""Writes the rows of `rows/*.py` that match a pattern, unless they are there already, and lists their folders.

Usage: prepare.py FOLDER PATTERN
"""

import hashlib
import json
import re
import runpy
import sys
from pathlib import Path

import torch

from row import write

HERE = Path(__file__).parent


def main() -> None:
    destination, pattern = Path(sys.argv[1]), re.compile(sys.argv[2], re.IGNORECASE)
    torch.backends.mha.set_fastpath_enabled(False)
    folders = {}
    for family in sorted((HERE / "rows").glob("*.py")):
        for row in runpy.run_path(str(family))["ROWS"]:
            label = f"{family.stem}: {row.name}"
            if not pattern.search(label):
                continue
            recipe = re.sub(r" at 0x\w+", "", repr(row)) + (HERE / "row.py").read_text()
            folder = destination / hashlib.sha256(recipe.encode()).hexdigest()[:16]
            if not (folder / "row.json").exists():
                write(row, folder)
            folders[label] = folder.name
    (destination / "rows.json").write_text(json.dumps(folders))


if __name__ == "__main__":
    main()
