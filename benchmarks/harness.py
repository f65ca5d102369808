"""What the benchmarks share: a loopback server, a policy that admits it, and bare Playwright."""

from __future__ import annotations

import contextlib
import functools
import multiprocessing
import tempfile
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from busy38_browser.browser.executable import find_executable
from busy38_browser.config import BrowserSettings
from playwright.sync_api import Page, sync_playwright

# Default settings, but for reaching loopback and keeping files out of the user's folders.
POLICY = """\
network:
  allow_private_hosts: [127.0.0.1]
audit:
  log_directory: logs
files:
  screenshot_folder: screenshots
  download_folder: downloads
"""


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *args: object) -> None:
        pass  # a browser hangs up when it likes


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[str]:
    """In a process of its own, so that it takes no turns at our interpreter's lock."""
    server = _Server(("127.0.0.1", 0), functools.partial(_Files, directory=str(folder)))
    process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
    process.start()
    server.server_close()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        process.terminate()


@contextlib.contextmanager
def policy_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "security.yaml")
        path.write_text(POLICY)
        yield path


def chromium() -> str:
    return find_executable(BrowserSettings())


@contextlib.contextmanager
def bare_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        yield browser.new_page(viewport={"width": 1280, "height": 720})
        browser.close()
