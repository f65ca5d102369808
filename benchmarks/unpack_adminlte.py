"""Makes a working copy of AdminLTE: its npm package leaves out the `plugins` that its pages load.

npm install --ignore-scripts --legacy-peer-deps admin-lte@3.2.0
python benchmarks/unpack_adminlte.py node_modules adminlte
"""

from __future__ import annotations

import re
import shutil
import sys
from pathlib import Path


def unpack(node_modules: Path, into: Path) -> None:
    shutil.copytree(node_modules / "admin-lte", into, dirs_exist_ok=True)
    listing = (into / "build/npm/Plugins.js").read_text()
    for source, target in re.findall(r"from: 'node_modules/(.*?)',\s*to: '(.*?)'", listing):
        if (node_modules / source).is_dir():
            shutil.copytree(node_modules / source, into / target, dirs_exist_ok=True)


if __name__ == "__main__":
    unpack(*map(Path, sys.argv[1:]))
