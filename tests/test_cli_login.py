"""`login` on a virtual screen, or where there is none, with a browser that ignores the window."""

import os
import shutil
import signal
import subprocess
import threading

import pytest
from busy38_browser import Browser
from busy38_browser.browser.executable import find_executable
from busy38_browser.config import BrowserSettings
from busy38_browser.errors import BrowserError
from support import write_policy


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    """The environment in which a window can be asked for."""
    browser = tmp_path_factory.mktemp("screen") / "browser"
    try:
        full = shutil.which("Xvfb") and find_executable(BrowserSettings(headless=False))
    except BrowserError:
        full = None
    program = f'"{full}"' if full else f'"{find_executable(BrowserSettings())}" --headless'
    # The page plays the person, so it has to be allowed to close the window.
    browser.write_text(
        f'#!/bin/sh\nexec {program} "$@" --blink-settings=allowScriptsToCloseWindows=true'
    )
    browser.chmod(0o700)
    if not full:
        yield {"DISPLAY": "unused", "BUSY38_BROWSER_EXECUTABLE": browser}
        return
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        yield {"DISPLAY": display, "BUSY38_BROWSER_EXECUTABLE": browser}
        server.terminate()


@pytest.fixture
def policy(tmp_path):
    return write_policy(tmp_path, profiles={"work": {"hosts": ["127.0.0.1"]}})


def cookie_that_an_agent_sends(policy, site):
    with Browser(policy) as browser:
        assert browser.execute("navigate", url=site.add("/inbox", "Mail"), session="work")[
            "success"
        ]
    headers = next(each.headers for each in site.requests if each.path == "/inbox")
    return {name.lower(): value for name, value in headers.items()}.get("cookie")


@pytest.mark.parametrize("ending", ["enter", "window", "interrupt"])
def test_a_person_signs_in_and_an_agent_finds_the_login(installed, screen, policy, site, ending):
    asked, signed_in = threading.Event(), threading.Event()

    def sign_in(handler):
        asked.wait(120)
        handler.reply("", headers={"set-cookie": "who=ada; HttpOnly"})

    def welcome(handler):
        handler.reply("")
        signed_in.set()

    site.add("/sign-in", sign_in)
    site.add("/welcome", welcome)
    closing = ".then(() => window.close())" * (ending == "window")
    person = f"<script>fetch('/sign-in').then(() => fetch('/welcome')){closing}</script>"
    url = site.page(f"<p>Sign in</p>{person}")
    with subprocess.Popen(
        [installed.program("busy38-browser"), "login", "work", url, "--config", policy],
        env=installed.environment(**screen),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as login:
        try:
            assert login.stdout.readline().startswith("Sign in")
            asked.set()
            assert signed_in.wait(60)
            if ending == "enter":
                os.write(login.stdin.fileno(), b"\n")
            elif ending == "interrupt":
                login.send_signal(signal.SIGINT)
            assert login.wait(40) == (130 if ending == "interrupt" else 0)
        finally:
            login.kill()
    assert cookie_that_an_agent_sends(policy, site) == (
        None if ending == "interrupt" else "who=ada"
    )


def test_with_no_display_it_says_what_to_do(installed, policy):
    nowhere = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    done = installed.run("busy38-browser", "login", "work", "--config", policy, env=nowhere)
    assert done.returncode == 1 and "no display" in done.stderr
