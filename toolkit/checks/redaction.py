"""Secrets go before the reply is cut into pages, so that none is split across two."""

from __future__ import annotations

from .draft import Draft


def redact(draft: Draft) -> None:
    without_secrets = draft.turn.rules.gate.redactor.redact
    draft.body = without_secrets(draft.body)
    draft.quoted = [without_secrets(line) for line in draft.quoted]
