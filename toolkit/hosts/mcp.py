"""The actions as Model Context Protocol tools."""

from __future__ import annotations

import asyncio
import base64
import mimetypes
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .. import __version__
from ..actions import ACTIONS, Action, Param
from ..actions.declaration import COMMON
from ..actions.lifecycle import BASICS
from .commands.terminal import reply_text
from .library import Browser, Result

PREFIX = "browser_"
_NEED_EXPLAINING = (
    "fields", "fn", "key", "secret", "time", "value", "path", "to", "x", "compact", "labels",
    "render",
)  # fmt: skip
_INSTRUCTIONS = (
    f"{BASICS}\nEvery tool takes session, the name of an isolated browser context, and timeout, "
    f"such as 30s. {PREFIX}help describes any action's parameters."
)


def serve(config: str | None) -> None:
    """Returns when the client closes our standard input."""
    with Browser(config) as browser:
        asyncio.run(_serve(browser))


async def _serve(browser: Browser) -> None:
    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(action) for action in ACTIONS.values()])

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        action = call.name.removeprefix(PREFIX)
        params = dict(call.arguments or {})
        if action == "help" and isinstance(params.get("action"), str):
            params["action"] = params["action"].removeprefix(PREFIX)
        return _reply(await browser.aexecute(action, **params))

    server: Server[Any] = Server(
        "busy38-browser",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _tool(action: Action) -> types.Tool:
    """The list is in the model's context on every turn, so it says only what names cannot."""
    params = dict(action.params)
    if action.name not in ("help", "status"):
        params["session"] = COMMON["session"]
    if action.name in ("navigate", "wait", "evaluate", "download"):
        params["timeout"] = COMMON["timeout"]
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {name: _property(name, param) for name, param in params.items()},
    }
    if required := [name for name, param in params.items() if param.required]:
        schema["required"] = required
    return types.Tool(
        name=PREFIX + action.name, description=action.description, input_schema=schema
    )


def _property(name: str, param: Param) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": param.json_type}
    if param.choices:
        schema["enum"] = list(param.choices)
    if name in _NEED_EXPLAINING:
        schema["description"] = param.description
    return schema


def _reply(result: Result) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=reply_text(result))]
    if result["success"] and (media := result.get("media")):
        image = base64.b64encode(Path(media).read_bytes()).decode()
        kind = mimetypes.guess_type(media)[0] or "image/png"
        content.insert(0, types.ImageContent(data=image, mime_type=kind))
    return types.CallToolResult(content=content, is_error=not result["success"])
