"""Uploads and downloads."""

from __future__ import annotations

import asyncio
import base64
import mimetypes
from pathlib import Path
from typing import Any

from ..browser.downloads import saving_instead_of_showing
from ..browser.frame import Frame
from ..browser.page_scripts import HANDLE, bundle
from ..browser.settling import Watch
from ..errors import BrowserError
from .declaration import REF, Param, Params, action
from .effects import report, settle_and_report
from .input import click_ref
from .navigation import go
from .outcome import Outcome
from .turn import Turn

_CHOOSER_SECONDS = 2
_REMOTE_MEGABYTES = 50


@action(
    "Give a file to an upload field, or to the button that opens one.",
    {"ref": REF, "path": Param("path", "A file in one of files.upload_folders.", required=True)},
    permission="browser:files",
)
async def upload(turn: Turn, params: Params) -> Outcome:
    ref, frame = params["ref"], turn.frame_of(params["ref"])
    watch = turn.watch()
    field = await frame.call("describe", ref)
    if field["kind"] == "file":
        if field["disabled"]:
            raise BrowserError("disabled", "That upload field is disabled.")
        target: dict[str, object] = {"objectId": await frame.object_id("elementFor", ref)}
    else:
        target = {"backendNodeId": await _field_behind(turn, watch, ref)}
    await watch.begin(frame)
    turn.acted = True
    assert turn.upload
    send = _send_content if turn.rules.settings.browser.endpoint else _send_path
    await send(frame, target, turn.upload)
    return await settle_and_report(turn, watch, "The file is chosen.", frames=1)


async def _send_path(frame: Frame, target: dict[str, Any], path: Path) -> None:
    await frame.send("DOM.setFileInputFiles", {"files": [str(path)], **target})


async def _send_content(frame: Frame, target: dict[str, Any], path: Path) -> None:
    """To a browser on another machine, the path would name a file that the guard never saw."""
    if path.stat().st_size > _REMOTE_MEGABYTES * 1024 * 1024:
        message = f"A remote browser takes uploads of up to {_REMOTE_MEGABYTES} MB."
        raise BrowserError("limit_reached", message)
    if "objectId" not in target:
        node = {**target, "executionContextId": await frame.context()}
        target = (await frame.send("DOM.resolveNode", node))["object"]
    content = base64.b64encode(await asyncio.to_thread(path.read_bytes)).decode()
    file = {"name": path.name, "type": mimetypes.guess_type(path.name)[0] or "", "content": content}
    await frame.send(
        "Runtime.callFunctionOn",
        {
            "objectId": target["objectId"],
            "functionDeclaration": f"function(file){{{bundle('upload')}{HANDLE}Upload(this,file)}}",
            "arguments": [{"value": file}],
        },
    )


async def _field_behind(turn: Turn, watch: Watch, ref: int) -> int:
    frame = turn.frame_of(ref)
    opened: asyncio.Queue[dict[str, str]] = asyncio.Queue()
    listener = lambda event: opened.put_nowait(event)  # noqa: E731
    frame.cdp.on("Page.fileChooserOpened", listener)
    try:
        await frame.send("Page.setInterceptFileChooserDialog", {"enabled": True})
        await click_ref(turn, watch, ref)
        event = await asyncio.wait_for(opened.get(), _CHOOSER_SECONDS)
        # The guard judged this frame's site, so no other frame may receive the file.
        if event["frameId"] == frame.id:
            return int(event["backendNodeId"])
    except asyncio.TimeoutError:
        pass
    finally:
        frame.cdp.remove_listener("Page.fileChooserOpened", listener)
    raise BrowserError("wrong_element", f"Ref {ref} was clicked, but asked for no file.")


@action(
    "Save the file behind a link, a button or a URL.",
    {"ref": Param("ref", "The link or button."), "url": Param("url", "Or its address.")},
    returns="The saved file's path.",
    permission="browser:files",
    one_of=("ref", "url"),
    seconds=50,
    starts_browser=True,
)
async def download(turn: Turn, params: Params) -> Outcome:
    session, ref, url = turn.session, params["ref"], params["url"]
    if ref is not None:
        address = await turn.frame_of(ref).call("linkAddress", ref)
        if address:
            turn.enforce(
                turn.rules.gate.check_url(address, composed=False, profile=session.profile)
            )
        url = address
    if url is None:
        watch, seen = turn.watch(), session.downloads.seen
        await click_ref(turn, watch, ref)
        if watch.tab.main is watch.document:
            await session.until(lambda: session.downloads.seen > seen, _CHOOSER_SECONDS)
        await session.until(lambda: not session.downloads.unfinished)
        outcome = await report(turn, watch, "")
    else:
        async with saving_instead_of_showing(turn.tab):
            outcome = await go(turn, url)
    if outcome.path is None:
        raise BrowserError("no_download", "No file was sent; take a snapshot to see the page.")
    outcome.notes.insert(0, "Saved.")
    return outcome
