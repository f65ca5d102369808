"""Handlers for Busy38's management UI, which shows only a reply's `message`.

The UI executes this file afresh for each call, outside any package and on a running loop. It is
another process than the agent's, so it sees the files but not the live browser.
"""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from hashlib import sha256
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

Reply = dict[str, Any]

_RECENT_CALLS = 5


def handle_debug(payload: object, method: str, context: object) -> Reply:
    return _answer(_debug)


def handle_policy(payload: object, method: str, context: object) -> Reply:
    return _answer(_policy)


def handle_validate(payload: object, method: str, context: object) -> Reply:
    text = payload.get("policy") if isinstance(payload, Mapping) else None
    if not isinstance(text, str) or not text.strip():
        return _reply(False, "Paste the text of a security.yaml into the policy field.")
    return _answer(lambda: _validate(text))


def _debug() -> Reply:
    settings = _ours("config").ConfigFile().current()
    health = _ours("hosts.health")
    checks = {
        "policy": _reply(True, health.policy(settings)),
        "browser": _answer(lambda: _reply(True, health.browser(settings))),
        "model": _answer(lambda: _reply(True, health.model(settings))),
        "audit": _answer(lambda: _with_last_calls(health.audit(settings), settings.audit)),
    }
    lines = [
        f"{name}: {'' if check['success'] else 'FAILED. '}{check['message']}"
        for name, check in checks.items()
    ]
    return _reply(all(check["success"] for check in checks.values()), "\n".join(lines), **checks)


def _with_last_calls(state: str, audit: Any) -> Reply:
    if not audit.enabled:
        return _reply(True, state)
    recent = _ours("audit.reading").tail(audit.log_directory, _RECENT_CALLS)
    calls = [_call_line(call) for call in recent]
    heading = f"{state}, {'last calls:' if calls else 'no calls yet'}"
    return _reply(True, "\n  ".join([heading, *calls]), calls=calls)


def _call_line(call: Any) -> str:
    """Agents and pages choose these words, and how the UI renders a message is not ours to say."""
    words = (call.text("time"), call.text("action"), call.status, call.host, *call.rules)
    return " ".join(re.sub(r"[^A-Za-z0-9_.:-]", "?", word[:80]) for word in words if word)


def _policy() -> Reply:
    import yaml

    settings = _ours("config").ConfigFile().current()
    policy = _ours("config.display").effective_policy(settings)
    text = yaml.safe_dump(policy, sort_keys=False, default_flow_style=None, allow_unicode=True)
    heading = f"# In force from {settings.source}. URLs are cut to their origin."
    return _reply(True, f"{heading}\n{text}", policy=policy)


def _validate(text: str) -> Reply:
    config = _ours("config")
    file = config.ConfigFile()
    proposed = config.parse_settings(text, file.path.with_name("proposed.yaml"))
    try:
        changes = _ours("config.display").changed_keys(file.current(), proposed)
    except _ours("errors").ConfigError:
        return _reply(True, f"Valid, unlike the present policy. Save it as {file.path} to use it.")
    if not changes:
        return _reply(True, "Valid, and the same as the policy in force.", changes=changes)
    message = f"Valid. Saved as {file.path}, it would change {', '.join(changes)}."
    return _reply(True, message, changes=changes)


def _reply(success: bool, message: str, **payload: object) -> Reply:
    return {"success": success, "message": message, "payload": payload}


def _answer(work: Callable[[], Reply]) -> Reply:
    """Never raises: the UI would hide the cause and, on a TypeError, run the handler again."""
    try:
        return work()
    except ImportError as error:
        return _reply(False, f"{error}. Run: pip install -r {_root() / 'requirements.txt'}")
    except Exception as error:
        return _reply(False, getattr(error, "message", f"{type(error).__name__}: {error}"))


def _root() -> Path:
    return Path(inspect.getfile(_root)).resolve().parent.parent


def _ours(module: str) -> Any:
    """Import from the toolkit beside this file; the name `toolkit` may be another plugin's."""
    start = _root() / "toolkit" / "__init__.py"
    package = f"busy38_browser_ui_{sha256(bytes(start)).hexdigest()[:8]}"
    if package not in sys.modules:
        spec = spec_from_file_location(package, start)
        assert spec is not None and spec.loader is not None  # True of any path that ends in .py.
        loaded = module_from_spec(spec)
        spec.loader.exec_module(loaded)
        sys.modules[package] = loaded
    return import_module(f"{package}.{module}")
