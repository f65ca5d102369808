"""The examples in README.md and docs/ are run, or checked.

Each `sh` and `python` block runs, in order, in one folder a page, from the installed wheel, with
example.com standing for a site on loopback. A comment just above a block changes that:

    <!-- not run: why -->    <!-- exit 2 -->    <!-- not a policy -->    <!-- file: NAME -->
"""

import ast
import json
import re
import subprocess
from dataclasses import dataclass

import pytest
from busy38_browser.actions.validation import find_action, validate
from busy38_browser.cheatcodes import Cheatcode, parse
from busy38_browser.config import parse_settings
from installed import ROOT
from support import Site

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^((?:<!--[^\n]*-->\n+)*)```(\w*)\n(.*?)^```$")
EXAMPLE_SITE = re.compile(r"(?<![\w.@/-])(?:https?://)?example\.com\b(?![.:]\w)")
EXAMPLE_PAGE = """<!doctype html><title>Example Domain</title><h1>Example Domain</h1>
<p>This domain is for use in examples. <a href="/more">Learn more</a></p>
<form><label>Search <input name="q"></label> <button>Go</button></form>"""
# An example that names another host is refused before the name is looked up.
LOOPBACK_POLICY = """
network: {allow_private_hosts: [127.0.0.1]}
guard: {allowed_domains: [127.0.0.1]}
"""

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Block:
    place: str
    marks: str
    language: str
    text: str

    def mark(self, pattern):
        found = re.search(rf"<!-- {pattern} -->", self.marks)
        return found and found[found.lastindex or 0]


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start(2)) + 1
        yield Block(f"{page.name}:{line}", *found.groups())


class EveryPath(dict):
    def get(self, path, default):
        return lambda handler: handler.reply(EXAMPLE_PAGE)


@pytest.fixture
def example_site():
    with Site() as site:
        site._routes = EveryPath()
        yield site.origin


@every_page
def test_examples_run(page, installed, example_site, tmp_path):
    (tmp_path / "loopback.yaml").write_text(LOOPBACK_POLICY)
    environment = installed.environment(
        BUSY38_BROWSER_CONFIG=tmp_path / "loopback.yaml",
        XDG_DATA_HOME=tmp_path / "data",
        PIP_NO_INDEX=1,
    )

    def run(place, command, status=0):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            input="",
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == status, f"{place}\n{command[-1]}\n{done.stdout}\n{done.stderr}"

    program = []
    for block in blocks(page):
        text = EXAMPLE_SITE.sub(example_site, block.text)
        if name := block.mark(r"file: (\S+)"):
            (tmp_path / name).write_text(block.text, encoding="utf-8")
        elif block.mark("not run: .+"):
            continue
        elif block.language in ("sh", "bash"):
            run(block.place, ["sh", "-ec", text], int(block.mark(r"exit (\d+)") or 0))
        elif block.language == "python":
            program.append(text)
    if program:
        run(page.name, [installed.program("python"), "-c", "\n".join(program)])


@every_page
def test_examples_are_well_formed(page, tmp_path):
    for block in blocks(page):
        if block.language == "yaml" and not block.mark("not a policy"):
            parse_settings(block.text, tmp_path / block.place)
        elif block.language == "json":
            json.loads(block.text)
        elif block.language == "python":
            compile(block.text, block.place, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    for shown in re.findall(r"\[browser:[a-z_]+ [^\n]*?/\]", page.read_text(encoding="utf-8")):
        for call in parse(shown):
            assert isinstance(call, Cheatcode), shown
            validate(find_action(call.action), call.params)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
