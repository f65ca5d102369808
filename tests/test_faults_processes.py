"""Processes that die, freeze or fork, and disks that refuse."""

import asyncio
import os
import shutil
import threading

import psutil
import pytest
from busy38_browser.browser import chromium
from processes import Started, descendants, eventually, host, kill, of_kind, survivors
from support import ref_in, write_policy


@pytest.fixture
def started():
    return Started()


@pytest.mark.parametrize("victim", ["renderer", "browser", "driver"])
async def test_a_death_during_a_call_and_between_calls(own_agent, started, victim, monkeypatch):
    agent = own_agent
    monkeypatch.setenv("TMPDIR", str(agent.folder))  # a killed driver cannot tidy up
    ref = ref_in(agent.visit("<button>Old</button>"), "Old")
    waiting = asyncio.ensure_future(agent.browser.aexecute("wait", time="100s"))
    await asyncio.to_thread(eventually, lambda: agent.audit()[-1]["action"] == "wait")
    first = started()
    kill(started(victim))
    result = await waiting
    assert result["code"] == ("page_crashed" if victim == "renderer" else "browser_lost")
    assert "refs" in result["error"] and "gone" in result["error"]
    assert "New" in agent.visit("<button>New</button>")
    agent.fails("stale_ref", "click", ref=ref)

    kill(dead := started(victim))
    assert not survivors(dead)
    text = agent.visit("<p>Back again")
    assert "Back again" in text
    assert "gone" in text
    last = started()
    agent.do("close")
    assert not survivors(first + last)


def test_a_frozen_browser_is_blamed_and_replaced(own_agent, started, monkeypatch):
    own_agent.visit("<p>Before")
    monkeypatch.setattr(chromium, "_FROZEN_SECONDS", 5)
    frozen = started("browser")
    for process in frozen:
        process.suspend()
    assert "browser did not answer" in own_agent.fails("timeout", "snapshot", timeout="200ms")
    text = own_agent.visit("<p>After")
    assert "After" in text
    assert "stopped answering" in text
    assert not survivors(frozen)


def test_a_browser_that_cannot_start_says_why_and_is_not_tried_in_a_loop(own_agent, monkeypatch):
    monkeypatch.delenv("BUSY38_BROWSER_EXECUTABLE", raising=False)
    monkeypatch.setattr(chromium, "_RETRY_SECONDS", 600)
    broken, tries = own_agent.folder / "broken", own_agent.folder / "tries"
    broken.write_text(f"#!/bin/sh\necho try >> {tries}\necho 'libnss3.so is missing' >&2\nexit 127")
    broken.chmod(0o755)
    own_agent.configure(browser={"executable": str(broken)})
    for _ in range(3):
        assert "libnss3.so" in own_agent.fails("launch_failed", "navigate", url="about:blank")
    assert tries.read_text() == "try\n"
    own_agent.configure()
    assert "Mended" in own_agent.visit("<p>Mended")


@pytest.mark.parametrize("ending", ["exits", "is killed"])
def test_no_browser_outlives_its_host_even_if_a_forked_child_does(tmp_path, site, ending):
    source = """
        assert browser.execute("navigate", url=url)["success"]
        if (child := os.fork()) == 0:
            import time
            time.sleep(300)
            os._exit(0)
        print(child)
        input()
    """
    with host(source, write_policy(tmp_path), site.page("<p>Hello")) as process:
        child = psutil.Process(int(process.stdout.readline()))
        try:
            ours = [each for each in descendants(process.pid) if each != child]
            assert of_kind("browser", ours)
            process.kill() if ending == "is killed" else print(file=process.stdin, flush=True)
            assert not survivors(ours)
            assert child.is_running()
        finally:
            kill([child])


def test_a_forked_child_starts_afresh_and_the_parent_carries_on(tmp_path, site):
    source = """
        assert browser.execute("navigate", url=url)["success"]
        if os.fork() == 0:
            print(browser.execute("snapshot")["code"])
            print(browser.execute("navigate", url=url)["success"])
            sys.exit()
        os.wait()
        print("Hello" in browser.execute("snapshot")["text"], browser.execute("reload")["success"])
    """
    with host(source, write_policy(tmp_path), site.page("<p>Hello")) as process:
        assert process.communicate(timeout=120)[0].split() == ["no_page", "True", "True", "True"]


def test_a_full_disk_stops_calls_until_there_is_room(tmp_path, site):
    """A cap on file size makes writes fail part-way, as a full disk does."""
    source = """
        import glob, resource
        assert browser.execute("navigate", url=url)["success"]
        [log] = glob.glob(os.path.dirname(sys.argv[1]) + "/logs/*.jsonl")
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(log) + 20, -1))
        result = browser.execute("navigate", url=url + "?unrecorded")
        print(result["code"], result["error"])
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        print(browser.execute("snapshot")["success"])
    """
    with host(source, write_policy(tmp_path), site.page("<p>Hello")) as process:
        refusal, afterwards = process.communicate(timeout=120)[0].splitlines()
    assert refusal.startswith("audit_failed") and "File too large" in refusal
    assert not any("unrecorded" in path for path in site.paths)
    assert afterwards == "True"


def test_a_folder_that_cannot_be_written_is_named(agent, tmp_path):
    blocked = tmp_path / "folder"
    if os.geteuid() == 0:  # whom no permission stops
        blocked.touch()
    else:
        blocked.mkdir(mode=0o500)
    agent.configure(
        files={f"{kind}_folder": str(blocked) for kind in ("screenshot", "download")},
    )
    agent.visit("<p>Hello")
    assert str(blocked) in agent.fails("file_error", "screenshot")
    assert str(blocked) in agent.call("download", url=agent.site.add("/a.txt", "notes"))["error"]
    agent.configure(audit={"log_directory": str(blocked)})
    assert str(blocked) in agent.fails("audit_failed", "snapshot")
    agent.configure()
    assert agent.do("screenshot").startswith("MEDIA: ")


def test_closing_the_browser_answers_the_calls_that_are_running(own_agent, started):
    own_agent.visit("<p>Hello")
    results, ours = [], started()
    caller = threading.Thread(target=lambda: results.append(own_agent.call("wait", time="100s")))
    caller.start()
    assert eventually(lambda: own_agent.audit()[-1]["action"] == "wait")
    own_agent.browser.close()
    caller.join()
    assert results[0]["code"] == "session_closed"
    assert not survivors(ours)
    assert "Afresh" in own_agent.visit("<p>Afresh")


def test_the_full_browser_works_and_is_sandboxed_for_all_but_root(own_agent, started, monkeypatch):
    from busy38_browser.browser.executable import find_executable
    from busy38_browser.config import BrowserSettings

    monkeypatch.delenv("BUSY38_BROWSER_EXECUTABLE", raising=False)
    full = shutil.which("chromium") or find_executable(BrowserSettings(headless=False))
    own_agent.configure(browser={"executable": full})
    text = own_agent.visit("<button onclick='this.textContent = `Pressed`'>Press</button>")
    assert "Pressed" in own_agent.do("click", ref=ref_in(text, "Press"))
    assert "42" in own_agent.do("evaluate", fn="6 * 7")
    assert own_agent.do("screenshot").startswith("MEDIA: ")
    command = " ".join(started("browser")[0].cmdline())
    assert ("--no-sandbox" in command) == (os.geteuid() == 0)
