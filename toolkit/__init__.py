"""A browser that AI agents can be trusted with.

Busy38 imports this file at start-up, perhaps before our dependencies are installed,
so every public name is loaded on first use.
"""

from __future__ import annotations

import sys
import zlib
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .config.settings import BrowserPolicy
    from .errors import Refused
    from .guard import BrowserGuard
    from .hosts.browser_use import guard_browser_use_controller
    from .hosts.busy38 import Toolkit
    from .hosts.library import Browser
    from .hosts.openmanus import guard_openmanus_tool
    from .toots import screen_html, screen_text

__version__ = "0.1.0"
__all__ = [
    "Browser",
    "BrowserGuard",
    "BrowserPolicy",
    "Refused",
    "Toolkit",
    "guard_browser_use_controller",
    "guard_openmanus_tool",
    "screen_html",
    "screen_text",
]

_HOMES = {
    "Browser": ".hosts.library",
    "BrowserGuard": ".guard",
    "BrowserPolicy": ".config.settings",
    "Refused": ".errors",
    "Toolkit": ".hosts.busy38",
    "guard_browser_use_controller": ".hosts.browser_use",
    "guard_openmanus_tool": ".hosts.openmanus",
    "screen_html": ".toots",
    "screen_text": ".toots",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], _package()), name)


def _package() -> str:
    """A module name that is ours alone.

    A host may load us as `toolkit` and then give that name to the next plugin, or never register
    it at all. What we import on first use would then be missing, or another plugin's code.
    """
    if __name__.startswith("busy38_browser"):
        return __name__
    name = f"busy38_browser_{zlib.crc32(ascii(__file__).encode()):08x}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, __file__)
        assert spec and spec.loader  # True of any path that ends in .py.
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return name
