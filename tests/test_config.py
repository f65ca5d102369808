import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from busy38_browser.config import ConfigFile, Secret, parse_settings, plugin_file, private_folder
from busy38_browser.config.schema import key_paths, settings_schema
from busy38_browser.errors import ConfigError
from hypothesis import given, settings
from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
SOURCE = Path("/policies/security.yaml")
POLICY = """\
security_level: strict        # presets
enable_toots_screening: true
enable_js_sandbox: false
audit_all_actions: true
toots:
  enabled: true
  strictness: paranoid
  block_patterns: ["eval(", "innerHTML.*script"]
sanitization:
  allowed_tags: [p, a]
  blocked_attributes: [onload]
audit:
  enabled: true
  log_directory: ./audit_logs
  retention_days: 90
guard:
  mode: monitor
  blocked_domains:
    - münchen.de
"""
LOGINS = """
secrets: {shop: {env: SHOP, hosts: [shop.test, pay.test]}}
profiles: {work: {hosts: mail.test}}
confidential: {hosts: {shop.test: [notes.test]}}
"""


def load(text):
    return parse_settings(text, SOURCE)


def refusal(text):
    with pytest.raises(ConfigError) as error:
        load(text)
    return error.value.message


def test_a_policy_means_what_it_says():
    policy = load(POLICY)
    assert not policy.enable_js_sandbox
    assert policy.toots.strictness == "paranoid"
    assert policy.toots.block_patterns == ("eval(", "innerHTML.*script")
    assert policy.sanitization.allowed_tags == ("p", "a")
    assert policy.audit.log_directory == Path("/policies/audit_logs")
    assert policy.audit.retention_days == 90
    assert policy.guard_mode == "monitor"
    assert policy.guard.blocked_domains == ("xn--mnchen-3ya.de",)


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "---\n", "toots:\nguard: {}\nsecrets:\n", "version: 1"]
)
def test_the_shipped_file_is_the_defaults(text):
    assert load(text) == load(plugin_file("security.yaml").read_bytes())


def test_the_shipped_file_loads_with_every_comment_switched_on():
    text = re.sub(r"(?m)^  # (?=[a-z_]+:)", "  ", plugin_file("security.yaml").read_text())
    assert load(text).secrets == {"shop": Secret("SHOP_PASSWORD", ("shop.example.com",))}


def test_every_key_is_documented():
    manual = (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [key for *_, key in key_paths(settings_schema()) if f"{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("level", "strictness", "blocks_literals"),
    [("strict", "high", True), ("moderate", "medium", False), ("permissive", "low", False)],
)
def test_presets_yield_to_explicit_keys(level, strictness, blocks_literals):
    preset = load(f"security_level: {level}")
    assert preset.toots.strictness == strictness
    assert preset.guard.block_ip_literals is blocks_literals
    own = load(f"security_level: {level}\nguard: {{block_ip_literals: {not blocks_literals}}}")
    assert own.guard.block_ip_literals is not blocks_literals


def test_only_strict_makes_the_hosts_of_logins_confidential():
    assert load(LOGINS).confidential.hosts == {
        "shop.test": ("notes.test", "pay.test"),
        "pay.test": ("shop.test",),
        "mail.test": (),
    }
    moderate = load(LOGINS + "security_level: moderate")
    assert moderate.confidential.hosts == {"shop.test": ("notes.test",)}


def test_either_switch_turns_a_feature_off():
    assert not load("enable_toots_screening: no").toots.enabled
    assert not load("audit_all_actions: off").audit.enabled
    assert not load("audit: {enabled: false}").audit.enabled


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.encode("utf-8-sig"),
        POLICY.encode("utf-16"),
        "\ufeff" + POLICY,
        POLICY.replace("\n", "\r\n"),
        POLICY.replace(" ", "\xa0").replace(",\xa0", ", "),
        POLICY.replace("strict ", "Strict ").replace("true", "Yes").replace("false", '"no"'),
        POLICY.replace("paranoid", "ＰＡＲＡＮＯＩＤ").replace("90", "090 days"),
        POLICY.replace('"eval("', "“eval(”").replace("[p, a]", "P, <a>"),
    ],
)
def test_files_as_people_save_them(saved):
    assert load(saved) == load(POLICY)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("guard: {allowed_domains: https://A.test/}", "guard: {allowed_domains: [a.test]}"),
        ("guard:\n allowed_domains:\n - *.a.test\n -", "guard: {allowed_domains: [a.test]}"),
        ("guard:\n blocked_domains: a.test, no", "guard: {blocked_domains: [a.test, 'no']}"),
        ("guard: {allowed_domains: null}", ""),
        ("guard: {allowed_schemes: ['HTTP:', 'https://']}", ""),
        (
            "guard:\n blocked_download_extensions: [EXE, *.sh]",
            "guard: {blocked_download_extensions: [.exe, .sh]}",
        ),
        ("limits:\n elements: 200,000\n response_mb: 100 MB", ""),
        (
            "confidential: {hosts: [a.test, b.test: c.test]}",
            "confidential: {hosts: {a.test: [], b.test: [c.test]}}",
        ),
        (
            "secrets: {a: &a {env: $A, hosts: a.test}, b: {<<: *a, env: B}}",
            "secrets: {a: {env: A, hosts: [a.test]}, b: {env: B, hosts: [a.test]}}",
        ),
        ("network: {upstream_proxy: 'p.test:1'}", "network: {upstream_proxy: 'http://p.test:1'}"),
    ],
)
def test_values_as_people_type_them(typed, clean):
    assert load(typed) == load(clean)


def test_an_empty_allow_list_is_not_an_absent_one():
    assert load("guard: {allowed_domains: []}").guard.allowed_domains == ()
    assert load("").guard.allowed_domains is None


def test_paths(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    policy = load(
        "files: {upload_folders: [~/out, $HOME/b, ../a b]}\nbrowser: {executable: chrome}"
    )
    assert policy.files.upload_folders == (Path("/home/ada/out"), Path("/home/ada/b"), Path("/a b"))
    assert policy.browser.executable == "chrome"
    assert load("browser: {executable: ./chrome}").browser.executable == "/policies/chrome"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("toots:\n\tenabled: true", 2, "tab"),
        ("toots: {}\naudit: {}\ntoots: {}", 3, "toots: is already set on line 1"),
        ("toots:\n domains:\n  a.test: low\n  A.test: high", 4, "already set on line 3"),
        ("toots:\naudit:\nenabled: false", 3, "nearest is enabled, indented under audit"),
        ("toots:\n  strictnes: low", 2, "nearest is strictness, indented under toots"),
        ("toots:\n  security_level: strict", 2, "security_level, at the top level"),
        ("guard:\n  allow_private_hosts: [a]", 2, "indented under network"),
        ("audit.retention_days: 3", 1, "nearest is retention_days, indented under audit"),
        ("toots:\n    enabled: true\n  strictness: low", 3, "indentation"),
        ("toots:\n  strictness:low", 1, "space after each colon"),
        ("\ntoots:\n  strictness: hi", 3, "toots.strictness: must be one of low, medium"),
        ("enable_js_sandbox: maybe", 1, "true or false"),
        ("audit_all_actions: no\naudit:\n enabled: yes", 3, "audit.enabled: contradicts audit_all"),
        ("toots: {enabled: no}\nenable_toots_screening: y", 1, "enable_toots_screening on line 2"),
        ("audit:\n  retention_days: 0", 2, "at least 1"),
        ("audit:\n  retention_days: 2 weeks", 2, "whole number"),
        ("limits:\n  elements: 200.000", 2, "whole number"),
        ("limits:\n  response_mb: 1,500", 2, "a number"),
        ("limits:\n  response_mb: .nan", 2, "a number"),
        ("guard:\n  allowed_domains:\n  # - a.test", 2, "any site or none"),
        ("guard:\n  allowed_domains:\n  - a.test\n  - b.test/docs", 4, "path '/docs'"),
        ("guard:\n  blocked_domains:\n    -a.test", 3, "dash"),
        ("guard:\n  blocked_domains: [a.test\n\naudit: {}", 2, "not closed"),
        ('toots:\n  block_patterns: "a\naudit: {}', 2, "quote is never closed"),
        ("toots:\n  block_patterns: ['']", 2, "empty"),
        ("network:\n  vpn_dns_ranges: vpn.test", 2, "address range"),
        ("secrets:\n  shop:\n    env: SHOP", 2, "secrets.shop: needs hosts"),
        ("secrets:\n  shop:\n    env: pw!hunter2", 3, "not the secret itself"),
        ("secrets:\n  shop:\n    value: hunter2", 3, "not a key"),
        ("network:\n  upstream_proxy: ftp://a:hunter2@p.test", 2, "starts with http://"),
        ("network:\n  upstream_proxy: http://a:hunter2@p.test: x", 2, "colon"),
        ("profiles:\n  ../up: {hosts: a.test}", 2, "a name is"),
        ("audit:\n  log_directory: $NO_SUCH_VARIABLE/logs", 2, "does not exist"),
        ("audit:\n  log_directory: C:\\logs", 2, "Windows"),
        ("later_key: 1\nversion: 2", 2, "version 1 only"),
        ("toots: !!python/object:os.system {}", 1, "tags are not read"),
        ("toots: &a {<<: *a}", 1, "not a key"),
        ("```yaml\ntoots:\n```", 1, "Markdown fence"),
        ("toots:\n---\naudit:", 2, "second YAML document"),
        ("toots:\n# café".encode("cp1252"), 2, "UTF-8"),
        ("- toots", 1, "key: value"),
        pytest.param("[" * 1000, 1, "nested too deeply", id="deep"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(text, line, cause):
    message = refusal(text)
    assert message.startswith(f"{SOURCE}, line {line}: ")
    assert cause in message
    assert not re.search(r"[\[\]]|hunter2", message)


KEYS = sorted({key for path in key_paths(settings_schema()) for key in path})
PIECES = [*KEYS, *"\n\n\n:-,[]{}'\"\\#?!|", ": ", ":\n  ", "- ", "&a ", "*a", "<<: ", "null", "1"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.integers(0, len(POLICY + LOGINS)), st.lists(st.sampled_from(PIECES), max_size=5))
def test_any_slip_gives_settings_or_an_error_with_a_line(at, pieces):
    text = POLICY + LOGINS
    try:
        assert load(text[:at] + "".join(pieces) + text[at:]).source == SOURCE
    except ConfigError as error:
        assert re.search(r", line \d+: ", error.message)


def test_the_file_is_read_again_only_when_it_changes(tmp_path):
    path = tmp_path / "security.yaml"
    path.write_text("limits: {tabs: 1}")
    file = ConfigFile(path)
    assert file.current() is file.current()
    for tabs in range(2, 6):
        path.write_text(f"limits: {{tabs: {tabs}}}")
        assert file.current().limits.tabs == tabs


def test_every_call_fails_while_the_file_is_invalid_or_missing(tmp_path):
    path = tmp_path / "security.yaml"
    path.write_text("")
    file = ConfigFile(path)
    good = file.current()
    path.write_text("limits: 3")
    for _ in range(2):
        with pytest.raises(ConfigError, match="line 1: limits"):
            file.current()
    path.unlink()
    with pytest.raises(ConfigError, match="No such file"):
        file.current()
    path.write_text("")
    assert file.current() == good


def test_a_half_saved_file_is_not_taken_for_the_policy(tmp_path, monkeypatch):
    path = tmp_path / "security.yaml"
    path.write_text("")
    rest = ["guard: {allowed_domains: [a.test]}"]
    monkeypatch.setattr("busy38_browser.config.file._QUIET_SECONDS", 60)
    monkeypatch.setattr("time.sleep", lambda _: rest and path.write_text(rest.pop()))
    assert ConfigFile(path).current().guard.allowed_domains == ("a.test",)


def test_a_folder_or_a_huge_file_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="not a file"):
        ConfigFile(tmp_path).current()
    assert "2,000,000 bytes" in refusal("#" * 2_000_001)


def test_the_argument_comes_before_the_variable_and_that_before_the_checkout(monkeypatch, tmp_path):
    monkeypatch.delenv("BUSY38_BROWSER_CONFIG", raising=False)
    assert ConfigFile().path == plugin_file("security.yaml")
    monkeypatch.setenv("BUSY38_BROWSER_CONFIG", str(tmp_path / "a.yaml"))
    monkeypatch.chdir(tmp_path)
    assert ConfigFile().path == tmp_path / "a.yaml"
    assert ConfigFile("b.yaml").path == tmp_path / "b.yaml"


def test_an_installed_copy_prefers_the_users_file_and_imports_lightly(tmp_path):
    package = tmp_path / "busy38_browser"
    shutil.copytree(ROOT / "toolkit", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "security.yaml", package)
    script = """
import sys
from busy38_browser.config import ConfigFile
assert not {"yaml", "jsonschema"} & set(sys.modules)
settings = ConfigFile().current()
print(settings.source, settings.audit.log_directory)
"""
    env = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "XDG_DATA_HOME": str(tmp_path / "data")}

    def paths():
        output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
        return [Path(os.fsdecode(word)) for word in output.split()]

    assert paths() == [package / "security.yaml", tmp_path / "data/busy38-browser/audit_logs"]
    own = private_folder(tmp_path / "config/busy38-browser") / "security.yaml"
    own.write_text("")
    assert paths()[0] == own


def test_private_folder_closes_only_what_it_creates(tmp_path):
    tmp_path.chmod(0o755)
    inner = private_folder(private_folder(tmp_path) / "a" / "b")
    modes = [folder.stat().st_mode & 0o777 for folder in (tmp_path, inner.parent, inner)]
    assert modes == [0o755, 0o700, 0o700]
