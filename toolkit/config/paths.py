"""Where the plugin's own files, the policy and the user's data live."""

from __future__ import annotations

import os
from pathlib import Path

CONFIG_NAME = "security.yaml"
CONFIG_VARIABLE = "BUSY38_BROWSER_CONFIG"

_APP = "busy38-browser"
_PACKAGE = Path(__file__).resolve().parent.parent
# pip installs this folder as busy38_browser; it keeps its own name only in a checkout.
_IN_CHECKOUT = _PACKAGE.name == "toolkit"


def plugin_file(name: str) -> Path:
    """A file that is at the root of a checkout, and inside the package once installed."""
    return (_PACKAGE.parent if _IN_CHECKOUT else _PACKAGE) / name


def locate_config(path: str | Path | None = None) -> Path:
    """The given path, else the environment's, else an installed copy's user file, else ours."""
    chosen = path or os.environ.get(CONFIG_VARIABLE)
    if chosen:
        return Path(os.path.expanduser(chosen)).absolute()
    if not _IN_CHECKOUT:
        from platformdirs import user_config_path

        own = user_config_path(_APP, appauthor=False) / CONFIG_NAME
        # A broken link is a policy gone missing, not a wish for the default one.
        if os.path.lexists(own):
            return own
    return plugin_file(CONFIG_NAME)


def data_folder() -> Path:
    """The parent of the default folders for logs, downloads, screenshots and profiles."""
    from platformdirs import user_data_path

    return user_data_path(_APP, appauthor=False)


def private_folder(path: str | Path) -> Path:
    """Create a folder, and its missing parents, for the owner alone. Raises OSError.

    A folder that exists keeps the permissions that its owner gave it.
    """
    folder = Path(path)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except FileNotFoundError:
        if folder.parent == folder:
            raise
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
