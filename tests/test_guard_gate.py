"""The guard under a security.yaml. Addresses here are only strings."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from busy38_browser.config import parse_settings
from busy38_browser.errors import BrowserError, Refused
from busy38_browser.guard import Confidentiality, Gate, Redactor
from busy38_browser.guard.files import store_download
from busy38_browser.guard.scripts import as_function
from busy38_browser.guard.target import parse_host

SECRET = 'Tr0ub4dor &3/"é'
SHOP = "secrets: {shop: {env: SHOP_PASSWORD, hosts: [shop.example, localhost]}}\n"
MONITOR = "guard: {mode: monitor, blocked_domains: [bad.example]}\n"


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", SECRET)
    return lambda text="", state=None: Gate(
        parse_settings(text, tmp_path / "security.yaml"), state or Confidentiality()
    )


def cause(verdict):
    return None if verdict.allowed else verdict.violations[0].rule_id


def test_private_hosts_open_only_as_listed(gate):
    with pytest.raises(Refused, match=r"network\.allow_private_hosts.*- localhost:3000$"):
        gate().check_url("http://localhost:3000", composed=True).raise_if_blocked()
    opened = gate("network: {allow_private_hosts: ['localhost:3000', 0.0.0.0/0, 169.254.1.1]}")
    for url in ("http://localhost:3000", "http://10.1.1.1", "http://169.254.1.1"):
        assert opened.check_url(url, composed=True).allowed
    for url in ("http://169.254.169.254", "http://100.100.100.200", "http://metadata.goog"):
        assert cause(opened.check_url(url, composed=True)) == "BROWSER-005"


@pytest.mark.parametrize(
    ("network", "address", "hint"),
    [
        ("{}", "93.184.216.34", None),
        ("{}", "10.0.0.5", "- a.example:443"),
        ("{allow_private_hosts: [10.0.0.5]}", "10.0.0.5", "- a.example:443"),
        ("{allow_private_hosts: [10.0.0.0/8]}", "10.0.0.5", None),
        ("{allow_private_hosts: [a.example]}", "169.254.169.254", "metadata"),
        ("{}", "198.18.0.7", "network.vpn_dns_ranges"),
        ("{vpn_dns_ranges: [198.18.0.0/15]}", "198.18.0.7", None),
    ],
)
def test_resolved_addresses(gate, network, address, hint):
    literal, checked = parse_host(address, 443), gate(f"network: {network}")
    refusal = checked.connection_refusal(parse_host("a.example", 443), [literal.address])
    assert hint in refusal.sentence if hint else refusal is None
    if "vpn" in network:
        assert checked.connection_refusal(literal)


def test_monitor_mode_keeps_the_hard_limits(gate):
    monitor = gate(MONITOR + SHOP + "profiles: {work: {hosts: [work.example]}}")
    watched = monitor.check_url("https://bad.example", composed=True)
    assert watched.allowed and watched.violations
    assert cause(monitor.check_url("file:///x", composed=True)) == "BROWSER-003"
    assert cause(monitor.check_url("http://10.0.0.1", composed=False)) == "BROWSER-005"
    assert cause(monitor.check_url(f"https://a.com/{quote(SECRET)}", composed=True)) == "SECRET-001"
    assert (
        cause(monitor.check_url("https://a.com", composed=False, profile="work")) == "PROFILE-001"
    )
    assert monitor.check_url("https://work.example", composed=False, profile="work").allowed


def test_a_sites_own_links_and_frames(gate):
    listed = gate("guard: {allowed_domains: [a.com]}\nnetwork: {subresource_hosts: [cdn.com]}")
    link = "https://a.com/?token=ghp_" + "a1" * 18
    assert cause(listed.check_url(link, composed=True)) == "DATA-002"
    assert listed.check_url(link, composed=False).allowed
    assert listed.check_frame_url("https://cdn.com").allowed
    assert cause(listed.check_url("https://cdn.com", composed=False)) == "BROWSER-008"


def test_where_a_secret_may_be_typed(gate):
    shop = gate(SHOP)
    for origin in ("https://www.shop.example", "http://localhost:3000"):
        assert shop.secret_for("shop", origin=origin, is_password_field=True) == SECRET
    for origin, is_password, rule in [
        ("https://shop.example.evil.com", True, "SECRET-002"),
        ("null", True, "SECRET-002"),
        ("http://shop.example", True, "SECRET-003"),
        ("https://shop.example", False, "SECRET-004"),
    ]:
        with pytest.raises(Refused) as refused:
            shop.secret_for("shop", origin=origin, is_password_field=is_password)
        assert refused.value.rule == rule


@pytest.mark.parametrize(
    "echo",
    [
        SECRET, SECRET.upper(), " ".join(SECRET), SECRET[::-1], quote(SECRET), quote_plus(SECRET),
        quote(quote(SECRET)), html.escape(SECRET), json.dumps(SECRET)[1:-1], SECRET.encode().hex(),
        base64.b64encode(SECRET.encode()).decode().rstrip("="),
    ],
)  # fmt: skip
def test_an_echoed_secret_is_redacted(echo):
    assert Redactor([SECRET]).redact(f"né {echo} end") == "né (redacted) end"


@pytest.mark.parametrize("prefix", ["u:", "us:", "use:"])
def test_a_secret_inside_longer_base64_is_redacted(prefix):
    encoded = base64.urlsafe_b64encode(f"{prefix}{SECRET}!".encode()).decode()
    assert len(Redactor([SECRET]).redact(encoded).replace("(redacted)", "")) < 12


def test_remembered_passwords_short_secrets_and_logs():
    redactor = Redactor(["737"])
    redactor.remember("password")
    redactor.remember("abc")
    assert redactor.redact("Password password abc 737 17370") == (
        "Password (redacted) abc (redacted) 17370"
    )
    assert not redactor.holds_secret("password")
    logged = redactor.redact_for_log("https://u:p@a.com/?c=4111%201111%201111%201111")
    assert logged == "https://(redacted)@a.com/?c=(redacted)"


def test_reading_a_confidential_host_limits_writing_for_a_while(gate):
    now = [0.0]
    state = Confidentiality(lambda: now[0])
    config = "confidential: {hosts: {mail.example: [crm.example]}}"
    gate(config, state).note_read("https://eu.mail.example/inbox")
    later = gate(config, state)
    assert "30 more minutes" in later.confidential_status()[0]
    for destination in ("https://evil.example", "null"):
        assert cause(later.check_text("hi", destination=destination)) == "DATA-003"
    assert cause(later.check_url("https://evil.example", composed=True)) == "DATA-003"
    assert later.check_url("https://evil.example", composed=False).allowed
    assert later.check_text("hi", destination="https://crm.example").allowed
    now[0] = 30 * 60
    assert later.check_text("hi", destination="https://evil.example").allowed


def test_uploads(gate, tmp_path):
    folder = tmp_path / "up"
    folder.mkdir()
    (folder / "cv.txt").write_text("cv")
    (folder / "notes.txt").write_text("-----BEGIN RSA PRIVATE KEY-----")
    (tmp_path / "outside.txt").write_text("x")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")

    def check(path):
        return gate("files: {upload_folders: [up]}").check_upload(path, destination="https://a.com")

    assert (cause(check("cv.txt")[0]), check("cv.txt")[1]) == (None, folder / "cv.txt")
    for path in ("link.txt", "../outside.txt", "../missing.txt", str(tmp_path / "outside.txt")):
        assert cause(check(path)[0]) == "FILE-001"
    assert cause(check("notes.txt")[0]) == "SOC2-001"
    for path in ("missing.txt", "a\0b", "."):
        with pytest.raises(BrowserError):
            check(path)


def test_downloads(gate, tmp_path):
    for name, head in [("a.exe\u200b", b""), ("a.pdf", b"MZ\x90\x00"), ("a.txt", b"#!/bin/sh")]:
        assert cause(gate().check_download(name, head)) == "BROWSER-011"
    assert gate().check_download("codes.csv", b"MZ,Mozambique").allowed
    source, folder = tmp_path / "source", tmp_path / "saved"
    source.write_text("data")
    names = ["../../x.tar.gz", "x.tar.gz", ".bashrc", "..", "CON.txt", "é" * 300 + ".pdf", "a[b]\n"]
    saved = [store_download(source, name, folder) for name in names]
    assert [each.name for each in saved] == [
        "x.tar.gz", "x-2.tar.gz", "bashrc", "download", "file-CON.txt", "é" * 58 + ".pdf", "a_b",
    ]  # fmt: skip
    assert {(each.parent, each.stat().st_mode & 0o777) for each in saved} == {(folder, 0o600)}


READ_ONLY = [
    "document.title", "return [...document.links].map(a => a.href) // all", "{a: 1, b: arg}",
    "async (x) => { await new Promise(r => setTimeout(r, 5)); return window.location.href };",
    "const {top, open} = el.getBoundingClientRect(); top + open", "function f(a) { return a[arg] }",
    "document.body.innerText.includes('cookie') || 'fetch(x)'", "document.body.constructor.name",
    "for (const parent of all) out.push(parent[key], parent.open); return out",
    "typeof window !== 'undefined' && window.getComputedStyle(document.body)[arg]",
    "document.evaluate('//a', document, null, 7, null).snapshotLength", "const {} = a, {...b} = a",
]  # fmt: skip
REACHING_OUT = [
    "fetch('/x')", "window['ev' + 'al']('1')", "\\u0065val ('1')", "(0, eval)('1')",
    "[].map.constructor('1')()", "import('x')", "setTimeout('x()')", "document.cookie",
    "const {cookie} = document", "self[atob(arg)]()", "navigator.sendBeacon(arg)",
    "{ let fetch } fetch(arg)", "`${localStorage.a}`", "with (document) cookie",
]  # fmt: skip
LIVE_ONLY = ["location = arg", "img.src = arg", "form.submit()", "const w = window; w[arg]()"]


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize("source", READ_ONLY + REACHING_OUT + LIVE_ONLY)
def test_scripts(gate, source, sandbox):
    is_refused = source in REACHING_OUT or (source in LIVE_ONLY and not sandbox)
    verdict = gate(f"enable_js_sandbox: {sandbox}").check_script(source)
    assert cause(verdict) == ("SCRIPT-003" if is_refused else None)


def test_script_limits_patterns_and_syntax(gate):
    assert cause(gate("limits: {script_chars: 5}").check_script("1 + 2 + 3")) == "SCRIPT-001"
    assert cause(gate().check_script("a.innerHTML = '<script>'")) == "SCRIPT-002"
    for source in ("1); (2", "}} x() {{", "return (", "// nothing"):
        with pytest.raises(BrowserError) as error:
            as_function(source)
        assert error.value.code == "script_error"
