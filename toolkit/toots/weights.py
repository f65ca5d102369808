"""Reading a model's file."""

from __future__ import annotations

import contextlib
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BrowserError

Floats = NDArray[np.float32]

_DAMAGE = (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Mapping[str, NDArray[Any]]]:
    """Arrays that turn out to be the wrong ones fail the screening, as a missing file does."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            yield arrays
    except _DAMAGE as error:
        raise BrowserError(
            "screening_failed",
            f"Toots cannot load its model from {path} ({error}); reinstall busy-38-browser.",
        ) from error
