import asyncio
import json
import stat
import threading

import pytest
from busy38_browser import Browser
from processes import Started, eventually, host, survivors
from support import Agent, ref_in

WORK = {"work": {"hosts": ["127.0.0.1"]}}


@pytest.fixture
def shop(site):
    """`/in?NAME` sets a cookie of that name and some storage, and `/who` shows both."""

    def sign_in(handler):
        name = handler.path.partition("?")[2]
        page = f"<p>Welcome<script>localStorage.user = 'stored-{name}'</script>"
        handler.reply(page, headers={"set-cookie": f"{name}=yes; HttpOnly"})

    def who(handler):
        stored = "<script>document.write(localStorage.user)</script>"
        handler.reply(f"<p>Cookies {handler.headers.get('cookie')}<p>{stored}")

    site.add("/in", sign_in)
    site.add("/who", who)
    site.add("/out", "<p>Goodbye", headers={"set-cookie": "ada=; Max-Age=0"})
    return site.origin


@pytest.fixture
def worker(agent, tmp_path):
    """Has a profile named work, kept in this test's own folder."""
    agent.policy = {
        "security_level": "moderate",
        "profiles": WORK,
        "files": {"profile_folder": str(tmp_path / "profiles")},
    }
    agent.configure(**agent.policy)
    agent.saved = tmp_path / "profiles" / "work.json"
    return agent


def test_sessions_share_nothing_and_keep_nothing(agent, shop):
    agent.do("navigate", url=f"{shop}/in?ada", session="a")
    assert "ada=yes" in agent.do("navigate", url=f"{shop}/who", session="a")
    assert "ada" not in agent.do("navigate", url=f"{shop}/who", session="b")
    agent.do("close", session="a")
    assert "ada" not in agent.do("navigate", url=f"{shop}/who", session="a")


async def test_different_sessions_run_at_once(agent):
    both = threading.Barrier(2, timeout=25)
    url = agent.site.add("/meet", lambda h: (both.wait(), h.reply(f"<p>For {h.path[-3:]}")))
    agent.sessions |= {"ada", "bob"}
    calls = [
        agent.browser.aexecute("navigate", url=f"{url}?{n}", session=n) for n in ("ada", "bob")
    ]
    ada, bob = await asyncio.gather(*calls)
    assert "For ada" in ada["text"]
    assert "For bob" in bob["text"]


async def test_one_sessions_calls_run_in_order(own_agent):
    site, call = own_agent.site, own_agent.browser.aexecute
    slow, quick = site.add("/slow", "<p>Slow", delay=0.3), site.add("/quick", "<p>Quick")
    results = await asyncio.gather(
        call("navigate", url=slow), call("snapshot"), call("navigate", url=quick), call("snapshot")
    )
    assert ["Slow" in each["text"] for each in results] == [True, True, False, False]
    await asyncio.gather(call("close"), call("navigate", url=slow))
    assert "Slow" in own_agent.do("snapshot")


def test_a_profile_keeps_its_logins_in_a_private_versioned_file(worker, shop):
    worker.do("navigate", url=f"{shop}/in?ada", session="work")
    assert json.loads(worker.saved.read_text())["version"] == 1
    assert stat.S_IMODE(worker.saved.stat().st_mode) == 0o600
    worker.do("close", session="work")
    text = worker.do("navigate", url=f"{shop}/who", session="work")
    assert "ada=yes" in text
    assert "stored-ada" in text
    worker.do("navigate", url=f"{shop}/out", session="work")
    worker.do("close", session="work")
    assert "ada=yes" not in worker.do("navigate", url=f"{shop}/who", session="work")


def test_a_frame_of_another_site_does_not_spoil_the_saving(worker, shop, other_site):
    frame = other_site.page("<p>An advert<script>localStorage.seen = 1</script>")
    worker.visit(f"<iframe src={frame}></iframe>", session="work")
    assert "blocked" not in worker.do("navigate", url=f"{shop}/in?ada", session="work")
    assert "stored-ada" in worker.saved.read_text()


def test_a_profile_goes_only_to_its_hosts(worker, other_site):
    away = other_site.page("<p>Elsewhere")
    hop = worker.site.add("/hop", "", status=302, headers={"location": away})
    for url in (away, hop):
        assert worker.call("navigate", url=url, session="work")["rule"] == "PROFILE-001"
    assert other_site.paths == []
    assert "Elsewhere" in worker.do("navigate", url=hop)


def test_two_processes_keep_each_others_logins_even_if_one_is_killed(worker, shop):
    worker.do("navigate", url=f"{shop}/who", session="work")
    source = 'print(browser.execute("navigate", url=url, session="work")["success"]); input()'
    with host(source, worker.folder / "security.yaml", f"{shop}/in?bob") as other:
        assert other.stdout.readline() == "True\n"
        other.kill()
    worker.do("navigate", url=f"{shop}/in?ada", session="work")
    worker.do("close", session="work")
    text = worker.do("navigate", url=f"{shop}/who", session="work")
    assert "ada=yes" in text
    assert "bob=yes" in text


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2, "state": {}}'])
def test_a_profile_that_cannot_be_read_is_left_as_it_is(worker, shop, content):
    worker.saved.parent.mkdir()
    worker.saved.write_text(content)
    error = worker.fails("profile_unreadable", "navigate", url=shop, session="work")
    assert str(worker.saved) in error
    worker.do("close", session="work")
    assert worker.saved.read_text() == content


def test_a_login_that_cannot_be_saved_is_reported_with_the_action(worker, shop):
    worker.do("navigate", url=f"{shop}/who", session="work")
    (worker.saved.parent / ".lock").mkdir(parents=True)
    text = worker.do("navigate", url=f"{shop}/in?ada", session="work")
    assert "Welcome" in text
    assert "Cannot save the logins" in text


def test_a_changed_profile_reaches_the_open_session(worker, shop):
    worker.do("navigate", url=f"{shop}/in?ada", session="work")
    worker.configure(**worker.policy | {"profiles": {"work": {"hosts": ["localhost"]}}})
    assert worker.call("snapshot", session="work")["rule"] == "PROFILE-001"
    worker.configure(**worker.policy | {"profiles": {}})
    text = worker.do("navigate", url=f"{shop}/who", session="work")
    assert "ada" not in text
    assert "profile in the policy changed" in text
    worker.configure(**worker.policy)
    assert "ada=yes" in worker.do("navigate", url=f"{shop}/who", session="work")


def test_a_shorter_idle_time_closes_open_sessions_and_the_browser(own_agent):
    started = Started()
    ref = ref_in(own_agent.visit("<button>Press</button>"), "Press")
    ours = started()
    own_agent.configure(browser={"idle_minutes": 0.001})
    assert ours and not survivors(ours)
    assert "idle" in own_agent.fails("no_page", "click", ref=ref)


def test_logins_are_saved_at_exit_even_while_the_policy_is_invalid(tmp_path, site):
    with Browser(tmp_path / "security.yaml") as browser:
        agent = Agent(browser, tmp_path, site)
        agent.configure(profiles=WORK)
        script = "document.cookie = 'late=yes'; fetch('/set')"
        go = threading.Event()
        site.add("/go", lambda handler: (go.wait(), handler.reply("")))
        page = f'<p>Hello<img src=/go onerror="{script}">'
        agent.visit(page, session="work", wait_until="domcontentloaded")
        go.set()
        assert eventually(lambda: "/set" in site.paths)
        (tmp_path / "security.yaml").write_text("nonsense: true")
        agent.fails("invalid_config", "snapshot", session="work")
        assert agent.audit()[-1]["code"] == "invalid_config"
    assert "late" in (tmp_path / "profiles" / "work.json").read_text()
