"""security.yaml as frozen, typed settings. The parsers are loaded when a file is first read."""

from .file import ConfigFile, parse_settings
from .paths import plugin_file, private_folder
from .settings import (
    AuditSettings,
    BrowserPolicy,
    BrowserSettings,
    Busy38Settings,
    ConfidentialSettings,
    FileSettings,
    GuardMode,
    Limits,
    NetworkSettings,
    Profile,
    ReaderSettings,
    SanitizationSettings,
    SearchSettings,
    Secret,
    SecurityLevel,
    Settings,
    Strictness,
    TootsSettings,
)

__all__ = [
    "AuditSettings",
    "BrowserPolicy",
    "BrowserSettings",
    "Busy38Settings",
    "ConfidentialSettings",
    "ConfigFile",
    "FileSettings",
    "GuardMode",
    "Limits",
    "NetworkSettings",
    "Profile",
    "ReaderSettings",
    "SanitizationSettings",
    "SearchSettings",
    "Secret",
    "SecurityLevel",
    "Settings",
    "Strictness",
    "TootsSettings",
    "parse_settings",
    "plugin_file",
    "private_folder",
]
