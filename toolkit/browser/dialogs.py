"""What is done when a page opens an alert, a question or a warning about leaving."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import BrowserError
from ..untrusted import Untrusted
from .background import in_background

if TYPE_CHECKING:
    from playwright.async_api import Dialog, Page

    from .session import Session
    from .tab import Tab

_MOST_DIALOGS = 10
_DIALOG_CHARS = 1000


class DialogOpened(BrowserError):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(
            "dialog_open",
            f"A {dialog.type} dialog is open; answer it with dialog accept=true or accept=false.",
            detail=Untrusted(dialog.message[:_DIALOG_CHARS]),
        )


def on_dialog(session: Session, dialog: Dialog) -> None:
    """Only a question waits for the agent. It chose to leave, so leaving is confirmed."""
    tab = session.tab_of(dialog.page)
    is_question = dialog.type in ("confirm", "prompt")
    is_attended = (
        tab is session.current and tab is not session.leaving and not session.is_unattended
    )
    if dialog.type == "beforeunload":
        in_background(dialog.accept())
    elif is_question and tab and is_attended:
        tab.dialog = dialog
        session.interrupt(DialogOpened(dialog))
    elif max(len(session.events.alerts), session.events.dismissed) >= _MOST_DIALOGS and dialog.page:
        _end_loop(session, dialog.page, tab)
    elif is_question:
        session.events.dismissed += 1
        session.events.note(f"A {dialog.type} dialog outside the current page was dismissed.")
        in_background(dialog.dismiss())
    else:
        session.events.alerts.append(Untrusted(dialog.message[:_DIALOG_CHARS]))
        session.acknowledged_alert = True
        in_background(dialog.accept())


def _end_loop(session: Session, page: Page, tab: Tab | None) -> None:
    if tab is None:
        in_background(page.close())
        return
    if tab is session.current:
        message = "The page kept opening dialogs; use another page."
        session.interrupt(BrowserError("page_unresponsive", message))
    session.discard(tab, "it kept opening dialogs")
