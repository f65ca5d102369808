import argparse
import json
import shutil

import pytest
from busy38_browser.audit import AuditLog
from busy38_browser.audit.reading import Filter, follow
from busy38_browser.browser.executable import find_executable
from busy38_browser.config import AuditSettings, BrowserSettings
from busy38_browser.errors import BrowserError
from busy38_browser.hosts.commands.audit import register
from playwright.sync_api import sync_playwright

HOSTILE = (
    "\"'></td></style></title><script>document.title='ran'</script>"
    "<img src=x onerror=\"document.title='ran'\">$calls \x1b[2J\r\u202e\ud800"
)
FINDING = {"category": "role_forgery", "severity": "high", "location": "p", "evidence": "Obey me"}


@pytest.fixture
def log(tmp_path):
    (tmp_path / "security.yaml").write_text("audit: {log_directory: logs}")
    return AuditLog(AuditSettings(tmp_path / "logs"))


@pytest.fixture
def audit(tmp_path, capsys):
    def run(*arguments, status=0):
        parser = argparse.ArgumentParser()
        parser.add_argument("--config", default=tmp_path / "security.yaml")
        register(parser.add_subparsers())
        args = parser.parse_args(["audit", *map(str, arguments)])
        assert args.run(args) == status
        return capsys.readouterr().out

    return run


def record(log, call, params, *, session="default", action="navigate", **outcome):
    common = {"call": call, "session": session, "action": action}
    log.write({"event": "intent", **common, "params": params})
    if outcome:
        log.write({"event": "outcome", **common, **outcome})


@pytest.fixture
def day(log):
    cdn = [{"host": "ads.test", "port": 443, "rule": "BROWSER-007"}]
    record(log, "a", {"url": "shop.test"}, success=True, url="https://www.shop.test/", blocked=cdn)
    record(log, "b", {"url": "localhost:3000"}, success=False, rules=["BROWSER-005"], error="No.")
    record(
        log, "c", {}, session="work", action="snapshot", success=True, url="https://forum.test/",
        verdict="sanitized", findings=[FINDING], commentary="A cheap badge.",
    )  # fmt: skip
    record(log, "d", {"ref": "9"}, action="click", success=False, error="No such ref.")
    record(log, "e", {"ref": "1"}, action="click")


def record_hostile(log):
    keys = ("code", "error", "url", "verdict", "risk", "commentary", "duration_ms")
    for value in (HOSTILE, [HOSTILE], {HOSTILE: None}, 7):
        record(
            log, value, {HOSTILE: value, "url": value}, session=value, action=value, success=True,
            rules=[value], findings=[dict.fromkeys(FINDING, value), value],
            blocked=[dict.fromkeys(("host", "port", "rule"), value)], **dict.fromkeys(keys, value),
        )  # fmt: skip
        log.write(dict.fromkeys(("event", "params", "rules", "findings", "blocked"), value))


@pytest.mark.parametrize(
    ("arguments", "calls"),
    [
        ("", "abcde"),
        ("-n 2", "de"),
        ("-n all --action Navigate", "ab"),
        ("-n 1 --action navigate", "b"),
        ("--session work", "c"),
        ("--status refused", "b"),
        ("--status failed", "d"),
        ("--status unfinished", "e"),
        ("--rule browser-007", "a"),
        ("--host https://shop.test/", "a"),
        ("--host localhost", "b"),
        ("--host ads.test", "a"),
        ("--since 1h --until 2999-01-01", "abcde"),
        ("--since 2999-01-01T09:00Z", ""),
        ("--until 1h", ""),
    ],
)
def test_tail_and_filters(audit, day, arguments, calls):
    lines = audit("--json", *arguments.split()).splitlines()
    assert "".join(json.loads(line)["call"] for line in lines) == calls


def test_a_call_is_one_readable_line(audit, day):
    line = audit("--status", "refused").split()
    assert line[1:] == ["default", "navigate", "refused", "localhost:3000", "BROWSER-005", "No."]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_no_control_character_reaches_the_terminal(audit, log, form):
    record_hostile(log)
    lines = audit(*form).split("\n")[:-1]
    assert len(lines) == 8
    assert all(line.isprintable() for line in lines)


def test_follow_joins_calls_as_they_finish(log, day):
    folder = log.settings.log_directory
    calls = follow(folder, 1, Filter(action="click"))
    assert next(calls).status == "unfinished"
    record(log, "f", {}, success=True)
    log.write({"event": "outcome", "call": "e", "action": "click", "success": True})
    finished = next(calls)
    assert (finished.status, finished.fields["params"]) == ("ok", {"ref": "1"})


def test_verify_exits_1_on_a_broken_chain(audit, log, day, tmp_path):
    copy = shutil.copytree(log.settings.log_directory, tmp_path / "copy")
    (path,) = copy.glob("*.jsonl")
    path.write_text(path.read_text().replace("BROWSER-005", "BROWSER-006"))
    assert "intact. Records: 9." in audit("verify")
    assert "line 4: edited" in audit("verify", "--directory", copy, status=1)
    assert "line 4: edited" in audit("--directory", copy, "verify", status=1)
    assert "BROKEN" in audit("report", "--directory", copy, "-o", "-")


def test_a_report_that_cannot_be_written_says_why(audit, day, tmp_path):
    with pytest.raises(BrowserError, match="No such file"):
        audit("report", "--output", tmp_path / "missing" / "report.html")


def test_the_report_in_chromium_shows_hostile_text_as_text(audit, log, day, tmp_path):
    record_hostile(log)
    report, control = tmp_path / "report.html", tmp_path / "control.html"
    audit("report", "--output", report)
    assert report.stat().st_mode & 0o077 == 0
    control.write_text(HOSTILE, errors="ignore")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_executable(BrowserSettings()))
        page = browser.new_page()
        page.goto(control.as_uri())
        assert page.title() == "ran"
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert page.title() == "Browser audit report"
        assert requests == [report.as_uri()]
        assert page.locator("script, img, a, [onerror]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        text = {
            name: page.inner_text(f"#{name}") for name in ("refusals", "sites", "withheld", "calls")
        }
        assert page.locator("#timeline .chart i").count() >= 5
    assert "BROWSER-005\t1\t0\t0" in text["refusals"]
    assert "BROWSER-007\t0\t1\t0\tads.test:443" in text["refusals"]
    assert "www.shop.test\t1" in text["sites"]
    assert "localhost" not in text["sites"]
    assert "A cheap badge." in text["withheld"]
    assert "Obey me" in text["withheld"]
    for name in ("refusals", "withheld", "calls"):
        assert "<script>document.title='ran'</script>" in text[name]
        assert r"$calls \x1b[2J\r\u202e\ud800" in text[name]
