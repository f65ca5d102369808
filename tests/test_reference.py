import json
import runpy

import busy38_browser
import pytest
import yaml
from busy38_browser.actions import ACTIONS
from installed import ROOT

GENERATED = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["FILES"]
MANIFEST = json.loads((ROOT / "manifest.json").read_bytes())


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_match_the_declarations(path):
    is_current = (ROOT / path).read_text(encoding="utf-8") == GENERATED[path]()
    assert is_current, f"{path} is stale; run scripts/reference.py"


def test_tool_spec_has_the_shape_that_busy38_reads():
    spec = yaml.safe_load((ROOT / "tool_spec.yaml").read_bytes())
    assert (spec["name"], spec["kind"]) == ("busy-38-browser", "busy38-vendor-toolkit")
    actions = spec["namespaces"]["browser"]["actions"]
    assert actions["navigate"]["parameters"]["url"]["required"] is True
    for action in actions.values():
        assert action["description"] and action["returns"]
        for param in action["parameters"].values():
            assert param["type"] in ("string", "integer", "boolean", "object", "array", "any")
            assert param["description"]


def test_the_manifest_grants_every_action_and_names_this_version():
    assert {action.permission for action in ACTIONS.values()} == set(MANIFEST["permissions"])
    assert MANIFEST["version"] == busy38_browser.__version__
