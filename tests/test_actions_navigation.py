"""Pages, history, tabs and dialogs."""

import pytest
from support import INJECTION, Site, ref_in

SAY = "<p id=out>idle</p><script>const say = (text) => (out.textContent = text)</script>"


@pytest.mark.parametrize(("status", "body"), [(200, "Fine"), (404, "Lost"), (500, "")])
def test_a_page_is_shown_with_its_status(agent, site, status, body):
    result = agent.call("navigate", url=site.add("/it", body, status=status))
    assert (result["success"], result["status"]) == (True, status)
    assert body in result["text"]


@pytest.mark.parametrize(
    "hop",
    [
        {"body": "", "status": 302, "headers": {"location": "/end"}},
        {"body": "<script>location.replace('/end')</script>"},
        {"body": "<script>setTimeout(() => location = '/end', 200)</script>"},
        {"body": "<meta http-equiv=refresh content='0;/end'>"},
    ],
)
def test_a_redirect_ends_on_the_last_page(agent, site, hop):
    site.add("/end", "The end", delay=0.1)
    assert "The end" in agent.do("navigate", url=site.add("/hop", **hop))


def test_a_page_drawn_by_script_is_read_once_drawn(agent, site):
    site.add("/data", "Drawn late", delay=0.3)
    assert "Drawn late" in agent.visit(
        f"{SAY}<script>fetch('/data').then((r) => r.text()).then(say)</script>"
    )


def test_a_change_of_fragment_waits_for_the_router(agent, site):
    site.add("/data", "Routed", delay=0.3)
    url = site.page(
        f"{SAY}<script>onhashchange = () => fetch('/data').then((r) => r.text()).then(say)</script>"
    )
    agent.do("navigate", url=url)
    assert "Routed" in agent.do("navigate", url=f"{url}#/inbox")


def test_a_dead_address_fails_and_back_recovers(agent):
    with Site() as closed:
        pass
    page = agent.visit(f"<a href={closed.origin}>Dead link</a>")
    agent.fails("navigation_failed", "click", ref=ref_in(page, "Dead"))
    agent.fails("navigation_failed", "reload")
    assert "Dead link" in agent.do("back")
    agent.fails("navigation_failed", "navigate", url=closed.origin)


def test_a_link_that_sends_no_page_leaves_this_one(agent, site):
    site.add("/nothing", "", status=204)
    page = agent.visit("<a href=/nothing>Ping</a>")
    assert "Nothing visible changed" in agent.do("click", ref=ref_in(page, "Ping"))


def test_back_forward_and_reload(agent, site):
    agent.visit("First")
    agent.fails("no_history", "back")
    agent.visit("Second")
    agent.fails("no_history", "forward")
    assert "First" in agent.do("back")
    assert "Second" in agent.do("forward")
    served = site.paths.count("/page1")
    assert "Second" in agent.do("reload")
    assert site.paths.count("/page1") == served + 1


def test_back_within_one_document(agent):
    page = agent.visit(
        f"""{SAY}<button onclick="history.pushState(0, '', '?b'); say('detail')">Open</button>
        <script>onpopstate = () => setTimeout(say, 100, 'list')</script>"""
    )
    agent.do("click", ref=ref_in(page, "Open"))
    assert "list" in agent.do("back")


@pytest.mark.parametrize("cross_site", [False, True])
def test_back_within_a_frame(agent, site, other_site, cross_site):
    server = other_site if cross_site else site
    first = server.page(f"<a href={server.page('Step two')}>Step one</a>")
    page = agent.visit(f"<iframe src={first}></iframe>")
    assert "Step two" in agent.do("click", ref=ref_in(page, "Step one"))
    assert "Step one" in agent.do("back", timeout="8s")


def test_a_page_cannot_keep_the_agent_from_leaving(agent):
    page = agent.visit("<input title=Draft><script>onbeforeunload = () => 'Stay'</script>")
    agent.do("click", ref=ref_in(page, "Draft"))
    assert "Elsewhere" in agent.visit("Elsewhere")


@pytest.mark.parametrize(
    "opener",
    [
        "<a href=/new target=_blank>Open</a>",
        "<button onclick=\"window.open('/new')\">Open</button>",
        "<button onclick=\"setTimeout(() => window.open('/new'), 200)\">Open</button>",
        "<button onclick=\"window.open().location = '/new'\">Open</button>",
        "<form action=/new target=_blank><button>Open</button></form>",
    ],
)
def test_a_new_tab_is_named_and_current(agent, site, opener):
    site.add("/new", "The new page", delay=0.2)
    reply = agent.do("click", ref=ref_in(agent.visit(opener), "Open"))
    assert "tab 2 opened and is now current" in reply and "The new page" in reply
    assert "The new page" in agent.do("snapshot")


def test_a_popup_that_closes_itself_returns_to_its_opener(agent, site):
    site.add("/in", "<button onclick=\"opener.out.append(' signed in'); window.close()\">Allow")
    page = agent.visit(f"{SAY}<button onclick=\"window.open('/in')\">Sign in</button>")
    popup = agent.do("click", ref=ref_in(page, "Sign in"))
    reply = agent.do("click", ref=ref_in(popup, "Allow"))
    assert "tab 1 is now current" in reply and "signed in" in reply


def test_opening_listing_focusing_and_closing_tabs(agent, site):
    first = agent.visit(f"<title>One</title>{SAY}<button onclick=say(7)>Press</button>")
    assert "Tab 2" in agent.do("open", url=site.page("<title>Two</title>Second"))
    listed = agent.do("tabs")
    assert "Tab 1: One" in listed and "Tab 2 (current): Two" in listed
    assert "focus tab=1" in agent.fails("stale_ref", "click", ref=ref_in(first, "Press"))
    assert "idle" in agent.do("focus", tab=1)
    assert "7" in agent.do("click", ref=ref_in(first, "Press"))
    assert "tab 2 is current" in agent.do("close", tab=1)
    agent.fails("no_such_tab", "focus", tab=1)
    agent.do("close", tab=2)
    agent.fails("no_page", "snapshot")
    assert "Again" in agent.visit("Again")


def test_a_tab_that_fails_to_open_is_not_kept(agent):
    with Site() as closed:
        pass
    agent.visit("Home")
    agent.fails("navigation_failed", "open", url=closed.origin)
    assert "1 open" in agent.do("tabs")
    assert "Home" in agent.do("snapshot")


def test_titles_and_questions_are_screened(agent):
    page = agent.visit(f'<title>{INJECTION}</title><button onclick="confirm(document.title)">Go')
    replies = agent.do("tabs") + str(agent.call("click", ref=ref_in(page, "Go")))
    assert "Tab 1" in replies and "dialog is open" in replies
    assert "pat@example.test" not in replies


@pytest.mark.parametrize("accept", [True, False])
@pytest.mark.parametrize("ask", ["ask()", "setTimeout(ask, 200)"])
def test_a_question_comes_back_with_the_click(agent, ask, accept):
    page = agent.visit(
        f"""{SAY}<button onclick="{ask}">Delete</button>
        <script>const ask = () => setTimeout(say, 100, `said ${{confirm('Really?')}}`)</script>"""
    )
    assert "Really?" in agent.do("click", ref=ref_in(page, "Delete"))
    assert "Really?" in agent.fails("dialog_open", "snapshot")
    assert f"said {accept}".lower() in agent.do("dialog", accept=accept)
    agent.fails("no_dialog", "dialog")


def test_a_prompt_and_then_a_second_question(agent, site):
    site.add("/saved", "Saved", delay=0.2)
    script = "const n = prompt('Name?'); if (confirm(`Keep ${n}?`)) location = '/saved'"
    page = agent.visit(f'<button onclick="{script}">Go</button>')
    agent.do("click", ref=ref_in(page, "Go"))
    assert "Keep Ada?" in agent.do("dialog", text="Ada")
    assert "Saved" in agent.do("dialog")


def test_a_question_in_a_cross_site_frame(agent, other_site):
    inner = other_site.page(
        f"{SAY}<button onclick=\"confirm('Pay?') && setTimeout(say, 200, 'paid')\">Go</button>"
    )
    page = agent.visit(f"<iframe src={inner}></iframe>")
    assert "Pay?" in agent.do("click", ref=ref_in(page, "Go"))
    assert "paid" in agent.do("dialog")


def test_a_question_while_the_page_loads(agent):
    assert "Adult?" in agent.visit("<script>confirm('Adult?')</script><p>Welcome")
    assert "Welcome" in agent.do("dialog")


def test_an_alert_is_acknowledged_and_quoted(agent):
    page = agent.visit(f"{SAY}<button onclick=\"alert('Saved!'); say('after')\">Go</button>")
    reply = agent.do("click", ref=ref_in(page, "Go"))
    assert "Saved!" in reply and "after" in reply


def test_resizing_shows_the_narrow_layout(agent):
    agent.visit(
        """<style>p {display:none} @media (max-width:500px) {p {display:block}}</style>
        Shop<p>Mobile menu</p>"""
    )
    assert "Mobile menu" in agent.do("resize", width=400, height=700)
    agent.fails("invalid_parameter", "click", x=600, y=10)
