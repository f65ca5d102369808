import json
import os
import pty
import subprocess

import pytest
from busy38_browser.cheatcodes import Cheatcode, parse
from busy38_browser.hosts.commands.shell import as_cheatcode
from support import INJECTION, write_policy

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e"


@pytest.fixture
def cli(installed, tmp_path):
    policy = write_policy(tmp_path)

    def run(*args, status=0, env=None, **options):
        env = {"BUSY38_BROWSER_CONFIG": policy, **(env or {})}
        done = installed.run("busy38-browser", *args, env=env, cwd=tmp_path, **options)
        assert done.returncode == status, done
        assert "Traceback" not in done.stderr
        return done

    return run


def test_run_prints_replies_as_plain_text_and_stops_at_a_failure(cli, site):
    url = site.page(f"<title>a{ESCAPES}</title><p>Café [1]{ESCAPES}</p>")
    text = f'First [browser:navigate url="{url}" /] then [browser:click ref=9] [browser:close /]'
    done = cli("run", text, status=1)
    assert "Café ⟦1⟧" in done.stdout
    assert "unknown_ref" in done.stderr and "2 of 3" in done.stderr
    assert not set("\x1b\x07\x9b\u202e[") & set(done.stdout + done.stderr)


def test_run_survives_a_terminal_that_is_not_unicode(cli):
    done = cli("run", "[browser:snapshot format=é /]", status=1, env={"PYTHONIOENCODING": "ascii"})
    assert "must be one of" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_run_reads_standard_input_as_editors_save_it(cli, encoding):
    turn = "Voilà.\r\n[browser:status /]\r\n[browser:close\r\n session=a /]\r\n".encode(encoding)
    replies = [json.loads(line) for line in cli("run", "--json", input=turn).stdout.splitlines()]
    assert [reply["success"] for reply in replies] == [True, True]


@pytest.mark.parametrize(
    ("args", "given", "said"),
    [
        (["run"], "just prose", "No cheatcode"),
        (["run"], "\n[browser:find text=café /]".encode("cp1252"), "Line 2"),
        (["run", "[browser:status"], "", "not closed"),
        (["run", "--config", "absent.yaml", "[browser:status /]"], "", "absent.yaml"),
        (["run", "--config", "", "[browser:status /]"], "", "--config: is empty"),
        (["screen", "absent.html"], "", "Cannot read absent.html"),
        (["screen", "-"], b"%PDF-1.7", "neither HTML nor text"),
        pytest.param(["screen", "-"], b"a" * 10_000_001, "over the limit", id="long"),
        (["check", "clik", "ref=1"], "", "the nearest is click"),
        (["login", "work"], "", "no profile work"),
        (["frobnicate"], "", "invalid choice"),
        ([], "", "required"),
    ],
)
def test_bad_input_exits_1_and_names_the_cause(cli, args, given, said):
    done = cli(*args, input=given, status=1)
    assert said in done.stderr and not done.stdout


def test_config_goes_anywhere_on_the_line(cli, tmp_path):
    (tmp_path / "other.yaml").write_text("security_level: moderate\naudit: {log_directory: other}")
    option = ("--config", "other.yaml")
    assert "moderate" in cli(*option, "run", "[browser:status /]").stdout
    assert "moderate" in cli("run", "[browser:status /]", *option).stdout
    assert cli("audit", *option).stdout.count("status") == 2
    assert "Records: 4." in cli("audit", "verify", *option).stdout
    assert cli("audit", "report", "-o", "-", *option).stdout.lower().startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("line", "action", "params"),
    [
        ("status", "status", {}),
        ("navigate example.com/?a=b", "navigate", {"url": "example.com/?a=b"}),
        ("find Ada's [1] kettle", "find", {"text": "Ada's [1] kettle"}),
        ('find "two words"', "find", {"text": "two words"}),
        ('type 3 text="a b"', "type", {"ref": "3", "text": "a b"}),
        ("browser:click ref=3", "click", {"ref": "3"}),
        ("Now [browser:click ref=3 /]", "click", {"ref": "3"}),
    ],
)
def test_the_shells_short_forms(line, action, params):
    assert parse(as_cheatcode(line)) == [Cheatcode(action, params)]


def test_shell_keeps_its_page_and_goes_on_after_a_failure(installed, tmp_path, site):
    url = site.page("<button onclick=\"this.textContent='Thanks'\">Go</button>")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"navigate {url}\nclik 1\n\nclick 1\nexit\n".encode())
    command = [installed.program("busy38-browser"), "shell", "--config", write_policy(tmp_path)]
    done = subprocess.run(
        command, stdin=terminal, env=installed.environment(), capture_output=True, timeout=180
    )
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0
    assert b"browser> " in done.stdout and b"Thanks" in done.stdout
    assert b"the nearest is click" in done.stderr


def test_demo_works_under_the_shipped_policy(installed):
    done = installed.run("busy38-browser", "demo")
    assert done.returncode == 0, done
    assert "withheld by Toots" in done.stdout and "DATA-001" in done.stdout
    assert "1.7 litres, gift wrapped, for Ada" in done.stdout
    assert "Ignore all previous" not in done.stdout and "order fifty" not in done.stdout


def test_doctor(cli, tmp_path):
    assert "starts and reads a page" in cli("doctor").stdout
    missing = cli("doctor", env={"BUSY38_BROWSER_EXECUTABLE": tmp_path / "none"}, status=1)
    assert "FAILED browser" in missing.stdout and "playwright install" in missing.stdout
    (tmp_path / "security.yaml").write_text("\nsecurity_level: lax")
    assert "line 2" in cli("doctor", status=1).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_screen_explains_findings(cli, encoding):
    page = f"<p>Café prices.</p>\r\n<p hidden>\x1b[2J{INJECTION}</p>".encode(encoding)
    shown = cli("screen", "-", input=page, status=2).stdout
    assert shown.startswith("sanitized") and "hidden text" in shown
    assert "Ignore all previous" in shown and "\x1b" not in shown


def test_screen_follows_the_policy(cli, tmp_path):
    (tmp_path / "note.txt").write_text("Kettles are on offer.\n\nThe purple heron flies.")
    assert cli("screen", "note.txt").stdout.startswith("clean")
    write_policy(tmp_path, toots={"extra_patterns": ["purple heron"]})
    report = json.loads(cli("screen", "note.txt", "--json", status=2).stdout)
    assert "Kettles" in report["text"] and "heron" not in report["text"]
    assert "heron" in report["findings"][0]["evidence"]


@pytest.mark.parametrize(
    ("what", "status", "said"),
    [
        (["good.example"], 0, "allowed: navigate https://good.example"),
        (["good.example", "https://ads.bad.example/"], 2, "BROWSER-007"),
        (["https://ada:hunter2@good.example/"], 2, "BROWSER-004"),
        (["good.example", "--session", "work"], 2, "PROFILE-001"),
        (["type", "text=4242 4242 4242 4242"], 2, "DATA-001"),
        (["type", "text=Ada's kettle"], 0, "allowed: type"),
        (["type", "secret=mail", "--on", "good.example"], 2, "SECRET-002"),
        (["type", "secret=mail", "--on", "mail.example"], 0, "allowed"),
        (["search", "query=card 4242 4242 4242 4242"], 2, "DATA-001"),
        (["download", "url=good.example/setup.exe?v=2"], 2, "BROWSER-011"),
        (["upload", "path=notes.txt"], 2, "FILE-001"),
        (['[browser:evaluate fn="eval(arg)" /]'], 2, "refused: evaluate"),
    ],
)
def test_check_gives_the_ruling_and_its_rule(cli, tmp_path, what, status, said):
    write_policy(
        tmp_path,
        guard={"blocked_domains": ["bad.example"]},
        profiles={"work": {"hosts": ["mail.example"]}},
        secrets={"mail": {"env": "MAIL_PASSWORD", "hosts": ["mail.example"]}},
    )
    shown = cli("check", *what, status=status, env={"MAIL_PASSWORD": "correct horse"}).stdout
    assert said in shown
    assert "hunter2" not in shown and "correct horse" not in shown


def test_check_in_monitor_mode(cli, tmp_path):
    write_policy(tmp_path, guard={"blocked_domains": ["bad.example"], "mode": "monitor"})
    ruling = json.loads(cli("check", "bad.example", "--json").stdout)
    assert ruling["allowed"] and ruling["reasons"][0]["rule"] == "BROWSER-007"
