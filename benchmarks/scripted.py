"""What the task benchmarks share: an agent limited to cheatcodes, and a site that reports back."""

from __future__ import annotations

import contextlib
import json
import queue
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from busy38_browser import Browser

_CONTROL = re.compile(r"(?<!\\)\{(\d+) (\S+?)(?: ((?:\\.|[^}\\])*))?\}")


class Stuck(Exception):
    """A call failed, or a reply lacked what the solver needs."""


@dataclass(frozen=True)
class Control:
    """`words` is all that follows the role: the name, the value and the states."""

    ref: int
    role: str
    words: str

    @property
    def name(self) -> str:
        return re.sub(
            r'(?:^| )(?:=".*|(?:checked|selected|expanded|collapsed|disabled|multiline)\b[a-z ]*$)',
            "",
            self.words,
        )

    @property
    def value(self) -> str:
        found = re.search(r'="((?:\\.|[^"\\])*)"', self.words)
        return json.loads(f'"{found[1]}"', strict=False) if found else ""

    def __str__(self) -> str:
        return str(self.ref)


def controls_in(text: str, role: str = "") -> list[Control]:
    found = [Control(int(ref), kind, words) for ref, kind, words in _CONTROL.findall(text)]
    return [control for control in found if role in ("", control.role)]


class Agent:
    """Sees only the text of replies, and acts only by writing cheatcodes."""

    def __init__(self, browser: Browser, *, verbose: bool = False) -> None:
        self.calls = 0
        self._browser = browser
        self._verbose = verbose

    def attempt(self, action: str, **params: object) -> dict[str, Any]:
        assert action != "evaluate"
        quoted = {key: re.sub(r'["\\]', r"\\\g<0>", str(value)) for key, value in params.items()}
        code = f"[browser:{action} " + "".join(f'{k}="{v}" ' for k, v in quoted.items()) + "/]"
        (result,) = self._browser.run(code)
        self.calls += 1
        if self._verbose:
            print(code, result.get("error", ""), result.get("text", ""), sep="\n")
        return result

    def do(self, action: str, **params: object) -> str:
        result = self.attempt(action, **params)
        if not result["success"]:
            raise Stuck(f"{action}: {result['error']}")
        return str(result["text"])

    def look(self) -> str:
        return self.do("snapshot", max_chars=100_000)

    def all(self, role: str = "") -> list[Control]:
        return controls_in(self.look(), role)

    def the(self, name: str | None = None, role: str = "", among: str | None = None) -> Control:
        """The first control with this name and role, in `among` or in a fresh snapshot."""
        for control in controls_in(self.look() if among is None else among, role):
            if name in (None, control.name):
                return control
        raise Stuck(f"no {role or 'control'} named {name!r}")

    def click(self, target: Control | str, role: str = "") -> str:
        return self.do("click", ref=self.the(target, role) if isinstance(target, str) else target)

    def type(self, field: Control, text: object, **params: object) -> str:
        return self.do("type", ref=field, text=text, **params)


@contextlib.contextmanager
def reporting_site(folder: Path, script: Path) -> Iterator[tuple[str, queue.Queue[Any]]]:
    """Serves `folder` with `script` added to each page. What that posts arrives in the queue."""
    reports: queue.Queue[Any] = queue.Queue()
    addition = b"<script>" + script.read_bytes() + b"</script>"

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args: Any) -> None:
            super().__init__(*args, directory=str(folder))

        def do_GET(self) -> None:
            path = Path(self.translate_path(self.path))
            if path.suffix == ".html" and path.is_file():
                self._send(path.read_bytes() + addition)
            else:
                super().do_GET()

        def do_POST(self) -> None:
            reports.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self._send(b"")

        def _send(self, body: bytes) -> None:
            self.send_response(200)
            self.send_header("content-type", "text/html; charset=utf-8")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", reports
        finally:
            server.shutdown()
