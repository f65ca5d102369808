"""One call's view of the browser."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..browser.frame import DocumentGone, Frame
from ..browser.reader import Wanted, read_page
from ..browser.rules import Rules
from ..browser.screening import ScreenedPage, host_of, origin_of, screen_page
from ..browser.session import DialogOpened, Session
from ..browser.sessions import Sessions
from ..browser.settling import Watch, loaded
from ..browser.tab import Tab
from ..errors import BrowserError, Refused
from ..guard import Verdict
from ..toots import Screening
from ..untrusted import Untrusted
from .declaration import Action, Call, Kind

_READ_ATTEMPTS = 4
_TEXT_ONLY = Wanted()


@dataclass
class Turn:
    """`verdicts` and `screenings` collect what the reply and the audit record report."""

    call: Call
    rules: Rules
    sessions: Sessions
    verdicts: list[Verdict] = field(default_factory=list)
    screenings: list[Screening] = field(default_factory=list)
    url: str = ""
    deadline: float = float("inf")
    # Set once input has been sent: a dialog that opens after that is the action's effect.
    acted: bool = False
    # While later steps remain, a dialog means that the action was not carried out.
    has_more_steps: bool = False
    # Typed text is logged only once the guard has seen that its field is no password.
    text_is_public: bool = False
    # The checked form of an upload's path.
    upload: Path | None = None

    @property
    def open_session(self) -> Session | None:
        return self.sessions.slot(self.call.session).session

    @property
    def session(self) -> Session:
        session = self.open_session
        if session is None or session.current is None:
            raise BrowserError("no_page", "No page is open; navigate to one first.")
        return session

    @property
    def tab(self) -> Tab:
        """The current tab, ready to be read or acted on."""
        tab = self.session.current
        assert tab
        if tab.dialog:
            raise DialogOpened(tab.dialog)
        return tab

    def watch(self) -> Watch:
        return Watch(self.session, self.tab, self.deadline)

    def sending_input(self) -> None:
        self.acted = not self.has_more_steps

    def frame_of(self, ref: int) -> Frame:
        self.tab.document = None
        return self.session.frame_of(ref)

    def values_of(self, action: Action, kind: Kind) -> list[str]:
        given = self.call.params
        return [
            given[n] for n, p in action.params.items() if p.kind == kind and given[n] is not None
        ]

    def enforce(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        verdict.raise_if_blocked()

    async def read(self, wanted: Wanted = _TEXT_ONLY) -> ScreenedPage:
        """The current page, read afresh and screened whole."""
        for _ in range(_READ_ATTEMPTS):
            tab = self.tab
            if tab.failed_url:
                raise self.load_failure(tab.failed_url)
            try:
                raw = await read_page(self.session, tab, self.rules.settings, wanted)
            except DocumentGone:
                await loaded(self.session, tab)
                continue
            self._check_address(raw.top.facts["url"])
            page = screen_page(raw, self.rules)
            self.screenings.append(page.screening)
            self.url = page.url
            return page
        raise BrowserError(
            "page_unstable", "The page keeps navigating; wait, then take a snapshot."
        )

    def _check_address(self, url: str) -> None:
        """A page can arrive with no request to refuse, or the policy can change under it."""
        if url.startswith("chrome-error:"):
            raise self.load_failure(self.tab.failed_url)
        if self.rules.settings.guard.allowed_domains is None:
            url = url.removeprefix("blob:")
        if url.startswith("http"):  # the rest of the URL is the page's own doing
            url = origin_of(url)
        verdict = self.rules.gate.check_url(url, composed=False, profile=self.session.profile)
        if not verdict.allowed:
            self.enforce(verdict)

    def load_failure(self, url: str, chromium_says: str = "") -> BrowserError:
        """Chromium only knows that the proxy said no; the proxy knows why."""
        session, host = self.session, host_of(url)
        for verdict in session.events.verdicts:
            if not verdict.allowed:
                return Refused(verdict.violations[0].sentence, rule=verdict.violations[0].rule_id)
        for blocked in session.events.blocked:
            if blocked.host.strip("[]") == host:
                return Refused(blocked.message, rule=blocked.rule)
        cause = session.proxy.failure(host) or _plain_cause(chromium_says)
        return BrowserError(
            "navigation_failed",
            f"The page did not load ({cause}); check the address, or go back.",
            detail=Untrusted(host) if host else None,
        )


def _plain_cause(chromium_says: str) -> str:
    name = chromium_says.removeprefix("net::")
    if "CERT" in name or "SSL" in name:
        return f"its certificate or TLS set-up is not valid: {name}"
    return "too many redirects" if "TOO_MANY_REDIRECTS" in name else name or "a network error"
