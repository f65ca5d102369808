"""Addresses and files that the agent names."""

from __future__ import annotations

from ..actions import Action, Turn
from ..errors import BrowserError


async def check_urls(turn: Turn, action: Action) -> None:
    name = turn.call.session
    profile = name if name in turn.rules.settings.profiles else None
    for url in turn.values_of(action, "url"):
        verdict = turn.rules.gate.check_url(url, composed=True, profile=profile)
        if verdict.violations:
            as_link = turn.rules.gate.check_url(url, composed=False, profile=profile)
            if not as_link.violations and await _was_supplied(turn, url):
                verdict = as_link
        turn.enforce(verdict)


async def _was_supplied(turn: Turn, url: str) -> bool:
    """A link that a site offered holds nothing that the agent chose."""
    if url in turn.sessions.rulebook.offered_links:
        return True
    try:
        frames = list(turn.tab.frames.values())
        return any([await frame.call("linksTo", url) for frame in frames])
    except BrowserError:
        return False


async def check_paths(turn: Turn, action: Action) -> None:
    for path in turn.values_of(action, "path"):
        ref = turn.call.params["ref"]
        origin = (await turn.frame_of(ref).call("describe", ref))["origin"]
        verdict, turn.upload = turn.rules.gate.check_upload(path, destination=origin)
        turn.enforce(verdict)
