import json
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pytest
from busy38_browser.audit import AuditLog
from busy38_browser.config import AuditSettings

UI = Path(__file__).parent.parent / "ui"
MANIFEST = json.loads((UI / "manifest.json").read_text())
ACTIONS = {action["id"]: action for part in MANIFEST["sections"] for action in part["actions"]}


@pytest.fixture(autouse=True)
def policy(tmp_path, monkeypatch):
    path = tmp_path / "security.yaml"
    path.write_text("audit: {log_directory: logs}\n")
    monkeypatch.setenv("BUSY38_BROWSER_CONFIG", str(path))
    monkeypatch.setitem(sys.modules, "toolkit", ModuleType("another_plugins_toolkit"))
    return path


def call(action_id, payload=None):
    """As the UI does: a fresh module outside sys.modules. The tests are async for its loop."""
    action = ACTIONS[action_id]
    file, function = action["entry_point"].split(":")
    spec = spec_from_file_location("plugin_ui", UI / f"{file}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    reply = getattr(module, function)(payload, action["method"], {"action_id": action_id})
    assert json.loads(json.dumps(reply)).keys() == {"success", "message", "payload"}
    return reply


def test_the_manifest_lists_the_path_of_each_action():
    assert MANIFEST["plugin_identity"]["id"] == "openclaw-browser-for-busy38"
    assert MANIFEST["required_api"] == [action["path"] for action in ACTIONS.values()]


async def test_debug_checks_each_part_and_shows_the_last_calls(policy):
    log = AuditLog(AuditSettings(policy.parent / "logs"))
    log.write({"action": "<img src=x>", "success": True, "url": "https://shop.test/<b>"})
    reply = call("debug")
    assert reply["success"], reply["message"]
    assert Path(reply["payload"]["browser"]["message"]).is_file()
    assert str(policy) in reply["message"]
    assert "model: loaded" in reply["message"]
    assert reply["message"].endswith("?img?src?x? ok shop.test")


async def test_debug_names_each_part_that_fails(policy, monkeypatch):
    monkeypatch.delenv("BUSY38_BROWSER_EXECUTABLE", raising=False)
    policy.write_text("browser: {executable: ./missing}\naudit: {log_directory: security.yaml/x}")
    reply = call("debug")
    assert not reply["success"]
    assert [name for name, check in reply["payload"].items() if not check["success"]] == [
        "browser",
        "audit",
    ]


@pytest.mark.parametrize("action", ["debug", "policy"])
async def test_an_invalid_policy_is_the_message(policy, action):
    policy.write_text("\nsecurity_level: lax")
    reply = call(action)
    assert not reply["success"]
    assert "line 2: security_level" in reply["message"]


async def test_the_policy_is_shown_with_presets_and_without_credentials(policy, monkeypatch):
    monkeypatch.setenv("SHOP", "hunter2")
    policy.write_text("""
security_level: moderate
network: {upstream_proxy: 'http://ada:hunter2@proxy.test:3128'}
browser: {endpoint: 'wss://grid.test/hunter2?token=hunter2'}
secrets: {shop: {env: SHOP, hosts: shop.test}}
""")
    reply = call("policy")
    assert "strictness: medium" in reply["message"]
    assert "http://proxy.test:3128" in reply["message"]
    assert "hunter2" not in json.dumps(reply)
    changes = call("validate", {"policy": reply["message"]})["payload"]["changes"]
    assert changes == ["network.upstream_proxy", "browser.endpoint"]


async def test_validate_judges_a_proposal_and_saves_nothing(policy):
    before = policy.read_text()
    good = call("validate", {"policy": before + "guard: {mode: monitor}"})
    assert good["success"]
    assert good["message"].endswith("it would change guard.mode.")
    bad = call("validate", {"policy": "toots:\n  strictnes: low"})
    assert not bad["success"]
    assert "line 2: toots.strictnes" in bad["message"]
    assert policy.read_text() == before
    policy.write_text("broken")
    assert call("validate", {"policy": before})["success"]


@pytest.mark.parametrize("payload", [None, {}, {"policy": " "}, {"policy": 3}, "text"])
async def test_validate_asks_for_a_policy(payload):
    reply = call("validate", payload)
    assert not reply["success"]
    assert "Paste" in reply["message"]


def test_a_missing_dependency_gives_the_install_command():
    script = "import runpy, sys; print(runpy.run_path(sys.argv[1])['handle_debug']({}, 'GET', {}))"
    output = subprocess.check_output([sys.executable, "-S", "-c", script, UI / "actions.py"])
    assert b"pip install -r" in output
