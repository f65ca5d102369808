"""A search: the query is checked as typed text is, and each result is screened by itself."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace

from ada_url import normalize_url

from ..browser.screening import as_words, host_of, origin_of
from ..errors import BrowserError
from ..search import services
from ..toots import strip_invisible
from ..toots.markup import read_markup
from .turn import Turn
from .validation import invalid

_QUERY_CHARS = 400
_QUERY_WORDS = 50
_TITLE_CHARS = 300
_DESCRIPTION_CHARS = 1000
_URL_CHARS = 2000
_MARKUP_CHARS = 20_000


@dataclass(frozen=True)
class Hit:
    """A result that the guard, Toots and the redactor have passed."""

    title: str
    url: str
    description: str


@dataclass
class Hits:
    """`threats` were dropped by Toots and `refused` by the guard. `cut_short` gives a cause."""

    kept: list[Hit] = field(default_factory=list)
    threats: int = 0
    refused: int = 0
    cut_short: str = ""

    @property
    def summary(self) -> str:
        causes = {"by Toots": self.threats, "for an address that the guard refuses": self.refused}
        why = ", ".join(f"{count} {cause}" for cause, count in causes.items() if count)
        dropped = f"{self.threats + self.refused} dropped{f' ({why})' if why else ''}"
        return f"{len(self.kept)} result{'s' * (len(self.kept) != 1)}, {dropped}."


async def find_hits(turn: Turn, query: str, count: int) -> Hits:
    gate, query = turn.rules.gate, " ".join(query.split())
    if not query:
        raise invalid("query is empty; give the words to search for.")
    if len(query) > _QUERY_CHARS or len(query.split()) > _QUERY_WORDS:
        raise invalid(
            f"query is over the limit of {_QUERY_CHARS} characters or {_QUERY_WORDS} words."
        )
    turn.url = origin_of(services.service_url(gate.settings.search))
    turn.enforce(gate.check_text(query, destination=turn.url))
    warming = asyncio.get_running_loop().run_in_executor(None, turn.rules.toots.warm)
    hits = Hits()
    try:
        await _collect(turn, query, count, hits, warming)
    except BrowserError as error:
        if not hits.kept:
            raise
        hits.cut_short = error.message
    finally:
        warming.cancel()
    turn.sessions.rulebook.offer([hit.url for hit in hits.kept])
    return hits


async def _collect(
    turn: Turn, query: str, count: int, hits: Hits, warming: asyncio.Future[None]
) -> None:
    seen: set[str] = set()
    async for page in services.pages(turn.rules.gate, query, count, turn.deadline):
        await warming
        for result in page:
            if result.url not in seen:
                seen.add(result.url)
                _judge(turn, result, hits)
            if len(hits.kept) == count:
                return


def _judge(turn: Turn, result: services.RawResult, hits: Hits) -> None:
    gate = turn.rules.gate
    title, description = (
        read_markup(text[:_MARKUP_CHARS]) for text in (result.title, result.description)
    )
    texts = [" ".join(title.visible), " ".join(description.visible)]
    screening = turn.rules.toots.screen(
        [*filter(None, texts), as_words(result.url[:_URL_CHARS])],
        hidden=[*title.hidden, *description.hidden],
        host=host_of(result.url),
    )
    if screening.verdict != "clean":
        hits.threats += 1
        commentary = "A search result tried to give you orders, so I showed it the door."
        turn.screenings.append(replace(screening, verdict="sanitized", commentary=commentary))
        return
    turn.screenings.append(screening)
    if not (url := _allowed_address(turn, result.url)):
        hits.refused += 1
        return
    gate.note_read(url)
    shown = [gate.redactor.redact(strip_invisible(text)) for text in texts]
    url = gate.redactor.redact(url)
    hits.kept.append(Hit(_cut(shown[0], _TITLE_CHARS), url, _cut(shown[1], _DESCRIPTION_CHARS)))


def _allowed_address(turn: Turn, url: str) -> str:
    """As a browser would write it, which leaves no space or control character. Empty if refused."""
    if len(url) > _URL_CHARS or not url.lower().startswith(("http://", "https://")):
        return ""
    verdict = turn.rules.gate.check_url(url, composed=False)
    if verdict.violations:
        turn.verdicts.append(verdict)
    return normalize_url(url) if verdict.allowed else ""


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
