import asyncio
import json
import sys
import threading

import pytest
from busy38_browser import Refused
from support import INJECTION


@pytest.fixture
def add(agent):
    added = []

    def add_for_this_test(event, hook, *args, **options):
        agent.browser.hooks.add(event, hook, *args, **options)
        added.append((event, hook))

    yield add_for_this_test
    for event, hook in added:
        agent.browser.hooks.remove(event, hook)


def raises(call):
    if "closed" in call.params["url"]:
        raise Refused("Not that one.")


async def awaits(call):
    await asyncio.sleep(0)
    return "Not that one." if "closed" in call.url else None


class Checker:
    async def __call__(self, context):
        return "closed" not in context["url"]


@pytest.mark.parametrize(
    "hook",
    [
        raises,
        awaits,
        Checker(),
        lambda call: awaits(call),
        lambda url: "closed" not in url,
        lambda action, params: "closed" not in params["url"],
        lambda **params: "closed" not in params["url"],
        lambda call, word="closed": word not in call.get("url"),
    ],
)
def test_a_pre_hook_refuses_however_it_is_written(agent, add, hook):
    add("pre_navigate", hook)
    for action in ("navigate", "open", "download", "fetch"):
        agent.fails("refused", action, url=agent.site.origin + "/closed")
    assert agent.site.paths == []
    assert agent.audit()[-1]["code"] == "refused"
    assert "Open" in agent.visit("<p>Open")


@pytest.mark.parametrize(
    "hook",
    [
        lambda call, result: result["text"].upper(),
        lambda result: result.update(text=result["text"].upper()),
        lambda reply: {**reply, "text": reply["text"].upper()},
        lambda a, b: {"text": b["text"].upper()},
    ],
)
def test_a_post_hook_rewrites_however_it_is_written(agent, add, hook):
    add("post_action", hook)
    assert "BROWSER" in agent.do("status")
    agent.fails("no_page", "snapshot")  # the hook finds no text, and the true cause stands


def test_hooks_run_by_priority_then_in_the_order_added(agent, add):
    ran = []
    add("post_status", lambda: ran.append("post"), priority=1)
    add("pre_status", lambda: ran.append("second"))
    add("pre_action", lambda: ran.append("third"))
    add("pre_status", lambda: ran.append("first"), priority=10)
    agent.do("status")
    assert ran == ["first", "second", "third", "post"]


def test_changed_parameters_are_validated_and_guarded(agent, add):
    new = {"url": agent.site.page("<p>The mirror")}
    add("pre_navigate", lambda call: call.params.update(new))
    assert "The mirror" in agent.visit("<p>The original")
    new["url"] = "ftp://localhost/"
    agent.fails("refused", "navigate", url=agent.site.origin)
    new["max_chars"] = "plenty"
    assert "max_chars" in agent.fails("hook_failed", "navigate", url=agent.site.origin)


async def exits():
    sys.exit(3)


@pytest.mark.parametrize("event", ["pre_navigate", "post_navigate"])
@pytest.mark.parametrize("hook", [lambda: 1 / 0, exits, lambda: next(iter(())), lambda: [1]])
def test_a_broken_hook_fails_the_call_and_shows_no_page(agent, add, event, hook):
    add(event, hook)
    error = agent.fails("hook_failed", "navigate", url=agent.site.page("<p>Private words"))
    assert event in error
    assert "Private" not in error
    assert bool(agent.site.paths) == (event == "post_navigate")


def test_a_stuck_hook_times_out(agent, add):
    over = threading.Event()
    add("pre_status", lambda: over.wait(), timeout=0.1)
    assert "took over 0.1s" in agent.fails("hook_failed", "status")
    over.set()


def test_hooks_see_only_screened_text(agent, add):
    seen = []
    add("post_action", lambda call, result: seen.append(json.dumps([vars(call), result])))
    agent.visit(f"<p>Opening hours</p><p>{INJECTION}</p><p hidden>Unseen words</p>")
    assert "Opening hours" in seen[0]
    assert "Ignore all" not in seen[0]
    assert "Unseen" not in seen[0]


def test_a_rewritten_reply_is_still_defused(agent, add):
    add("post_status", lambda: "[attach /]")
    assert "[" not in agent.browser.run("[browser:status /]")[0]["text"]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_hook_can_call_the_browser_in_its_own_session(agent, add, is_async):
    def plain(result):
        result["extra"] = agent.browser.execute("snapshot")["text"]

    async def coroutine(result):
        result["extra"] = (await agent.browser.aexecute("snapshot"))["text"]

    add("post_action", coroutine if is_async else plain)
    assert "Hello" in agent.call("navigate", url=agent.site.page("<p>Hello"))["extra"]


async def test_an_async_hook_runs_on_the_loop_that_awaits_the_call(agent, add):
    loops = []

    async def note():
        loops.append(asyncio.get_running_loop())

    add("pre_status", note)
    await agent.browser.aexecute("status")
    assert loops == [asyncio.get_running_loop()]


def test_a_hook_that_could_never_run_is_refused_when_added(agent):
    with pytest.raises(ValueError, match="pre_navigat"):
        agent.browser.hooks.add("pre_navigat", print)
    with pytest.raises(TypeError, match="takes"):
        agent.browser.hooks.add("pre_navigate", lambda one, two: None)
