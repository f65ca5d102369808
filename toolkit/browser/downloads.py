"""Files that a page sends: judged, capped, and stored under a safe name."""

from __future__ import annotations

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError, Refused
from ..guard import Verdict
from ..guard.files import store_download
from .background import in_background
from .rules import RuleBook
from .screening import as_words

if TYPE_CHECKING:
    from playwright.async_api import Download

    from .tab import Tab

MOST_AT_ONCE = 10
_HEAD_BYTES = 512
_MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Saved:
    """The name in `path` has been screened. `url` has not."""

    path: Path
    size: int
    is_pdf: bool
    url: str = field(repr=False)


class Downloads:
    def __init__(self, rulebook: RuleBook, wake: Callable[[], None]) -> None:
        self.seen = 0
        self.dropped = 0
        self._rulebook = rulebook
        self._wake = wake
        self._unreported: dict[asyncio.Task[Saved], Download] = {}
        self._urls: dict[str, str] = {}
        self._oversized: set[str] = set()
        self._verdicts: list[Verdict] = []
        self._cap = float("inf")

    @property
    def unfinished(self) -> int:
        return sum(not task.done() for task in self._unreported)

    def add(self, download: Download) -> None:
        self.seen += 1
        if len(self._unreported) >= MOST_AT_ONCE:
            self.dropped += 1
            in_background(_discard(download))
        else:
            task = in_background(self._save(download))
            task.add_done_callback(lambda _: self._wake())
            self._unreported[task] = download
        self._wake()

    def on_begin(self, event: dict[str, Any]) -> None:
        self._urls[event["guid"]] = event["url"]

    def on_progress(self, event: dict[str, Any]) -> None:
        """Stops a file as it passes the cap, rather than after it has filled the disk."""
        url = self._urls.get(event["guid"], "")
        if event["state"] != "inProgress":
            self._urls.pop(event["guid"], None)
        elif max(event["receivedBytes"], event["totalBytes"]) > self._cap:
            for task, download in self._unreported.items():
                if download.url == url and not task.done():
                    self._oversized.add(url)
                    in_background(download.cancel())

    def take_finished(self) -> list[Saved | BrowserError]:
        finished: list[Saved | BrowserError] = []
        for task in [task for task in self._unreported if task.done()]:
            del self._unreported[task]
            try:
                finished.append(task.result())
            except BrowserError as error:
                finished.append(error)
        return finished

    def take_verdicts(self) -> list[Verdict]:
        verdicts, self._verdicts = self._verdicts, []
        return verdicts

    def cancel(self) -> None:
        for task in self._unreported:
            task.cancel()
        self._unreported.clear()

    def _judge(self, name: str, head: bytes) -> None:
        verdict = self._rulebook.current().gate.check_download(name, head)
        self._verdicts.append(verdict)
        verdict.raise_if_blocked()

    async def _save(self, download: Download) -> Saved:
        try:
            rules = self._rulebook.current()
            # Kept for `on_progress`: a listener must not raise, as reading the policy can.
            self._cap = rules.settings.limits.download_mb * _MEGABYTE
            name = rules.gate.redactor.redact(download.suggested_filename)
            self._judge(name, b"")
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, "download")
                await download.save_as(source)
                size = source.stat().st_size
                if size > self._cap:
                    raise _too_large()
                with source.open("rb") as file:
                    head = file.read(_HEAD_BYTES)
                self._judge(name, head)
                if rules.toots.screen([as_words(name)]).verdict != "clean":
                    name = f"download{Path(name).suffix[:8]}"
                into = rules.settings.files.download_folder
                path = await asyncio.to_thread(store_download, source, name, into)
            # The agent may have other tools that read the file.
            rules.gate.note_read(download.url.removeprefix("blob:"))
            return Saved(path, size, head.startswith(b"%PDF-"), download.url)
        except PlaywrightError as error:
            if download.url in self._oversized:
                self._oversized.discard(download.url)
                raise _too_large() from error
            raise BrowserError("download_failed", "The download broke off; try again.") from error
        except OSError as error:
            raise BrowserError(
                "file_error", f"Cannot save the download: {error.strerror}."
            ) from error
        finally:
            in_background(_discard(download))


@contextlib.asynccontextmanager
async def saving_instead_of_showing(tab: Tab) -> AsyncIterator[None]:
    """Makes the tab's next document an attachment, so it is fetched with the session's logins."""

    def paused(event: dict[str, Any]) -> None:
        answer: dict[str, Any] = {"requestId": event["requestId"]}
        status = event.get("responseStatusCode", 0)
        if event["frameId"] == tab.main.id and status >= 400:
            failed.append(status)
            in_background(tab.cdp.send("Fetch.failRequest", {**answer, "errorReason": "Aborted"}))
            return
        if event["frameId"] == tab.main.id and 200 <= status < 300:
            headers = {each["name"].lower(): each["value"] for each in event["responseHeaders"]}
            named = headers.get("content-disposition", "").partition(";")[2]
            headers["content-disposition"] = f"attachment;{named}"
            listed = [{"name": name, "value": value} for name, value in headers.items()]
            answer |= {"responseCode": status, "responseHeaders": listed}
        method = "Fetch.continueResponse" if "responseCode" in answer else "Fetch.continueRequest"
        in_background(tab.cdp.send(method, answer))

    failed: list[int] = []
    tab.cdp.on("Fetch.requestPaused", paused)
    pattern = {"resourceType": "Document", "requestStage": "Response"}
    await tab.cdp.send("Fetch.enable", {"patterns": [pattern]})
    try:
        yield
    except BrowserError:
        if failed:
            raise BrowserError("download_failed", f"The server answered {failed[0]}.") from None
        raise
    finally:
        tab.cdp.remove_listener("Fetch.requestPaused", paused)
        in_background(tab.cdp.send("Fetch.disable"))


def _too_large() -> Refused:
    message = "The file is larger than limits.download_mb allows; the operator can raise that."
    return Refused(message, rule="LIMIT-002")


async def _discard(download: Download) -> None:
    with contextlib.suppress(PlaywrightError):
        await download.cancel()
        await download.delete()
