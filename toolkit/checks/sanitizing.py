"""Strips what is not content: markup outside the allow-list, and an image's metadata."""

from __future__ import annotations

from html import escape

from ..browser import images, media
from ..toots import sanitize_html
from .draft import Draft


def sanitize(draft: Draft) -> None:
    outcome, settings = draft.outcome, draft.turn.rules.settings
    if outcome.is_html:
        heading, _, html = draft.body.partition("\n")
        draft.body = f"{escape(heading, quote=False)}\n{sanitize_html(html, settings.sanitization)}"
    if outcome.image is not None and not outcome.failure:
        suffix = "png" if outcome.image.startswith(b"\x89PNG") else "jpg"
        path = media.store(images.without_metadata(outcome.image), suffix, settings.files)
        draft.result["media"] = str(path)
