"""The three tools, behind one interface. Each method returns the text that a model would get."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

from harness import chromium

WHOLE = 1_000_000


class Ours:
    """Through the Busy38 handler, with the policy that BUSY38_BROWSER_CONFIG names."""

    name = "ours"

    def __init__(self) -> None:
        registry = types.ModuleType("core.cheatcodes.registry")
        registry.register_namespace = lambda namespace, handler: None  # type: ignore[attr-defined]
        sys.modules[registry.__name__] = registry
        from busy38_browser import Toolkit

        self.toolkit = Toolkit()

    def call(self, action: str, **params: Any) -> str:
        result = self.toolkit.handler.execute(action, **{k: str(v) for k, v in params.items()})
        if not result["success"]:
            raise RuntimeError(f"{action}: {result['error']}")
        return result["text"]

    def ref(self, page: str, role: str, name: str) -> str:
        return re.search(rf"\{{(\d+) \w+ {re.escape(name)}", page)[1]

    def navigate(self, url: str, whole: bool = True) -> str:
        return self.call("navigate", url=url, **({"max_chars": WHOLE} if whole else {}))

    def snapshot(self) -> str:
        return self.call("snapshot", max_chars=WHOLE)

    def click(self, ref: str) -> str:
        return self.call("click", ref=ref)

    def type(self, ref: str, text: str) -> str:
        return self.call("type", ref=ref, text=text)

    def screenshot(self) -> str:
        return self.call("screenshot")

    def close(self) -> None:
        self.toolkit.browser.close()


def _aria_ref(page: str, role: str, name: str) -> str:
    return re.search(rf'{role} "[^"]*{re.escape(name)}[^"]*".*?\[ref=(\w+)\]', page)[1]


class Bare:
    name = "bare"
    ref = staticmethod(_aria_ref)

    def __init__(self) -> None:
        from playwright.sync_api import sync_playwright

        self._playwright = sync_playwright().start()
        self._page = self._playwright.chromium.launch(executable_path=chromium()).new_page()

    def navigate(self, url: str, whole: bool = True) -> str:
        self._page.goto(url)
        return self.snapshot()

    def snapshot(self) -> str:
        return self._page.aria_snapshot(mode="ai")

    def click(self, ref: str) -> str:
        self._page.locator(f"aria-ref={ref}").click()
        return self.snapshot()

    def type(self, ref: str, text: str) -> str:
        self._page.locator(f"aria-ref={ref}").fill(text)
        return ""

    def screenshot(self) -> str:
        self._page.screenshot()
        return ""

    def close(self) -> None:
        self._playwright.stop()


class McpClient:
    """A minimal stdio client, so that the time measured is the server's."""

    def __init__(self, command: list[str], folder: str | None = None) -> None:
        self._server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder
        )
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def _send(self, message: dict[str, Any]) -> None:
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self._server.stdin.flush()

    def _ask(self, method: str, **params: Any) -> dict[str, Any]:
        self._send({"id": 1, "method": method, "params": params})
        while "method" in (reply := json.loads(self._server.stdout.readline())):
            pass
        return reply["result"]

    def tool(self, name: str, **arguments: Any) -> str:
        result = self._ask("tools/call", name=f"browser_{name}", arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise RuntimeError(f"{name}: {text[:300]}")
        return text

    def close(self) -> None:
        self._server.stdin.close()
        self._server.wait(30)


class PlaywrightMcp:
    name = "mcp"
    ref = staticmethod(_aria_ref)

    def __init__(self, node_modules: Path) -> None:
        self._folder = tempfile.TemporaryDirectory()
        command = ["node", str(node_modules / "@playwright/mcp/cli.js"), "--headless", "--isolated"]
        command += ["--executable-path", chromium(), "--viewport-size", "1280x720"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)
        self._client = McpClient(command, self._folder.name)

    def _tool(self, name: str, **arguments: Any) -> str:
        """After an action the page comes as a link to a file, which a model has to read."""
        text = self._client.tool(name, **arguments)
        if linked := re.search(r"\[Snapshot\]\((.+)\)", text):
            text += Path(self._folder.name, linked[1]).read_text()
        return text

    def navigate(self, url: str, whole: bool = True) -> str:
        return self._tool("navigate", url=url)

    def snapshot(self) -> str:
        return self._tool("snapshot")

    def click(self, ref: str) -> str:
        return self._tool("click", target=ref)

    def type(self, ref: str, text: str) -> str:
        return self._tool("type", target=ref, text=text)

    def screenshot(self) -> str:
        return self._tool("take_screenshot", scale="css")

    def close(self) -> None:
        self._client.close()
        self._folder.cleanup()
