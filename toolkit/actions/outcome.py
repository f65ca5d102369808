"""What an action hands to the post hooks. Its types keep page text apart from our own words."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..browser.screening import Screened, ScreenedPage
from ..browser.session import Events
from ..errors import BrowserError
from ..untrusted import Untrusted


@dataclass
class Outcome:
    """`notes` are ours and stand outside the fence; `quotes` and `body` go inside it.

    A quote is a label of ours and a page's string. With `heading`, the body opens with that
    page's title and address. A `failure` may still come with a body that explains it.
    """

    notes: list[str] = field(default_factory=list)
    quotes: list[tuple[str, Untrusted | Screened]] = field(default_factory=list)
    body: Screened | Untrusted | None = None
    is_html: bool = False
    heading: ScreenedPage | None = None
    # The call that shows the rest of a long body, less its page number.
    more: str = ""
    status: int | None = None
    image: bytes | None = field(default=None, repr=False)
    path: Path | None = None
    failure: BrowserError | None = None
    # What happened in a session of the action's own, for the audit log.
    events: Events = field(default_factory=Events)
