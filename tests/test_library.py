import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from busy38_browser import Browser
from busy38_browser.actions import ACTIONS
from busy38_browser.hosts.library import HEAD_START
from processes import Started, eventually


class Unprintable:
    def __str__(self):
        raise RuntimeError

    __repr__ = __str__


@pytest.mark.parametrize(
    ("action", "params"),
    [
        (None, {}),
        (["navigate"], {}),
        (Unprintable(), {}),
        ("navigate", {"url": Unprintable()}),
        ("navigate", {"url": b"bytes"}),
        ("navigate", {"url": "\ud800"}),
        ("snapshot", {"session": ["a"]}),
        ("snapshot", {"timeout": float("nan")}),
        ("snapshot", {"self": 1, "action": 2}),
        ("click", {"ref": 10**5000}),
    ],
    ids=lambda value: "",
)
def test_execute_never_raises(agent, action, params):
    result = agent.browser.execute(action, **params)
    assert result["success"] is False
    assert json.loads(json.dumps(result)).keys() >= {"error", "code"}


def test_run_takes_only_text_and_stops_at_the_first_failure(agent):
    assert "must be text" in agent.browser.run(None)[0]["error"]
    results = agent.browser.run("[browser:status] [browser:snapshot] [browser:status]")
    assert [each["success"] for each in results] == [True, False]


def test_a_missing_policy_is_named(tmp_path):
    with Browser(tmp_path / "absent.yaml") as browser:
        assert "absent.yaml" in browser.execute("status")["error"]


def test_calls_that_need_no_browser_start_nothing(own_agent):
    started = Started()
    for action in ("status", "help", "tabs", "close", "snapshot"):
        own_agent.call(action)
        assert started() == []


def test_a_refused_first_call_starts_no_browser_and_leaves_no_driver(own_agent):
    started = Started()
    own_agent.fails("refused", "navigate", url="ftp://localhost/")
    assert started("browser") == []
    assert eventually(lambda: not started())


def test_every_action_that_starts_a_browser_gets_the_head_start():
    assert {name for name, each in ACTIONS.items() if each.starts_browser} <= set(HEAD_START)
    assert set(HEAD_START) <= set(ACTIONS)


def test_threads_and_event_loops_share_one_browser(agent):
    agent.visit("<p>Shared")

    async def both_forms():
        return [await agent.browser.aexecute("snapshot"), agent.browser.execute("snapshot")]

    with ThreadPoolExecutor(8) as pool:
        pairs = list(pool.map(lambda _: asyncio.run(both_forms()), range(16)))
    assert all("Shared" in result["text"] for pair in pairs for result in pair)


async def test_a_call_cancelled_during_the_launch_leaves_nothing_behind(own_agent):
    started = Started()
    async with own_agent.browser as browser:
        calling = asyncio.ensure_future(browser.aexecute("navigate", url="about:blank"))
        assert await asyncio.to_thread(eventually, lambda: started("browser"))
        calling.cancel()
    assert eventually(lambda: not started())
