"""What the audit log is told about a call. Everything here is redacted."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from .actions import ACTIONS, Turn
from .browser.session import Events

_VALUE_CHARS = 2000
_MOST_VALUES = 50
_MOST_FINDINGS = 20
# These never hold what the agent types. Any other may be a password, even under a wrong name.
_NEVER_TYPED = ("ref", "session", "timeout", "secret", "submit", "clear", "slowly", "accept")
# Any other key may be a letter of a password, however it is spelled: `a`, `Shift+a`, `KeyA`.
_COMMAND_KEY = re.compile(
    r"(?:(?:control|ctrl|alt|meta|cmd|shift)\+)*(?:(?:control|ctrl|meta|cmd)\+.|enter|return|tab"
    r"|esc(?:ape)?|backspace|del(?:ete)?|home|end|(?:arrow|page)?(?:up|down|left|right)|f\d\d?)",
    re.IGNORECASE,
)
_FENCE_ID = re.compile(r"(?<=untrusted-page) [0-9a-f]+(?=>)")


def intent(turn: Turn, call_id: str) -> dict[str, Any]:
    action = ACTIONS.get(turn.call.action)
    may_be_password = (action is None or action.writes) and not turn.text_is_public
    params = {
        _logged(turn, name): _logged(turn, value)
        if name in _NEVER_TYPED
        or not may_be_password
        or (name == "key" and _COMMAND_KEY.fullmatch(str(value)[:50]))
        else f"({len(str(value))} characters)"
        for name, value in list(turn.call.params.items())[:_MOST_VALUES]
        if value is not None
    }
    return {**_common(turn, call_id, "intent"), "params": params}


def outcome(
    turn: Turn, call_id: str, result: Mapping[str, Any], events: Events, seconds: float
) -> dict[str, Any]:
    findings = dict.fromkeys(finding for each in turn.screenings for finding in each.findings)
    text = result.get("text")
    record = {
        **_common(turn, call_id, "outcome"),
        **{key: result.get(key) for key in ("success", "code", "verdict", "risk", "commentary")},
        "error": _logged(turn, result.get("error", "").split("\n")[0]),
        "url": _logged(turn, turn.url),
        "findings": [
            {**vars(finding), "evidence": _logged(turn, finding.evidence)}
            for finding in list(findings)[:_MOST_FINDINGS]
        ],
        "blocked": [
            {"host": _logged(turn, each.host), "port": each.port, "rule": each.rule}
            for each in events.blocked
        ],
        "content_hash": text and _content_hash(str(text)),
        "duration_ms": round(seconds * 1000, 1),
    }
    if (rule := result.get("rule")) and rule not in record["rules"]:
        record["rules"].append(rule)
    return {key: value for key, value in record.items() if value not in (None, "", [])}


def _content_hash(text: str) -> str:
    """Without the fence's random id, so that the same content has the same hash."""
    return hashlib.sha256(_FENCE_ID.sub("", text).encode(errors="replace")).hexdigest()


def _common(turn: Turn, call_id: str, event: str) -> dict[str, Any]:
    rules = [each.rule_id for verdict in turn.verdicts for each in verdict.violations]
    record = {
        "event": event,
        "call": call_id,
        "session": _logged(turn, turn.call.session),
        "action": _logged(turn, turn.call.action),
        "rules": list(dict.fromkeys(rules)),
    }
    if turn.verdicts:
        record["proof_hash"] = turn.verdicts[-1].proof_hash
    return record


def _logged(turn: Turn, value: object) -> Any:
    if isinstance(value, bool) or (isinstance(value, int | float) and abs(value) < 1e9):
        return value
    # Cut after redacting, or half of a secret could be left.
    text = str(value)[: 2 * _VALUE_CHARS]
    return turn.rules.gate.redactor.redact_for_log(text)[:_VALUE_CHARS]
