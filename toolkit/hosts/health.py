"""The checks behind `doctor` and the management UI. Each says what it found, or raises."""

from __future__ import annotations

import os

from ..config import Settings
from ..errors import AuditError


def policy(settings: Settings) -> str:
    return f"{settings.source}, level {settings.security_level}"


def browser(settings: Settings) -> str:
    from ..browser.executable import find_executable

    if settings.browser.endpoint:
        return "a remote one, at browser.endpoint"
    return find_executable(settings.browser)


def model(settings: Settings) -> str:
    from ..toots import Toots

    if not settings.toots.enabled:
        return "Toots is switched off, so pages are not screened"
    Toots(settings.toots).check_models()
    return f"loaded, strictness {settings.toots.strictness}"


def audit(settings: Settings) -> str:
    if not settings.audit.enabled:
        return "switched off, so calls are not recorded"
    folder = settings.audit.log_directory
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise AuditError(f"{folder} is not a folder that can be written, so calls will fail")
    return str(folder)
