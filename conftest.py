"""Lets the tests, and the programs that they start, import this checkout with no install."""

import os
import sys
from pathlib import Path

_ALIAS = str(Path(__file__).parent / "tests" / "uninstalled")
sys.path.insert(0, _ALIAS)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_ALIAS, os.environ.get("PYTHONPATH")]))

pytest_plugins = ["installed"]
