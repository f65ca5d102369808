"""`busy38-browser check`: what the policy would do, with no browser and no network."""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import shlex
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from ...cheatcodes import Cheatcode, Malformed, parse
from ...config import ConfigFile
from ...errors import BrowserError, Refused
from .shell import as_cheatcode
from .terminal import FOUND, say

if TYPE_CHECKING:
    from ...actions import Action, Turn
    from ...browser.rules import RuleBook


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "check", help="say what the policy would do with a URL or action"
    )
    parser.add_argument(
        "what", nargs="+", help="a URL, an action with key=value parameters, or cheatcodes"
    )
    parser.add_argument("--on", metavar="URL", default="", help="the page that is typed into")
    parser.add_argument("--session", help="judge it in this session or profile")
    parser.add_argument("--json", action="store_true", help="one JSON object an action")
    parser.set_defaults(run=_check)


def _check(args: argparse.Namespace) -> int:
    from ...browser.rules import RuleBook

    rulebook = RuleBook(ConfigFile(args.config))
    rulings = [asyncio.run(_rule_on(call, rulebook, args)) for call in _calls(args.what)]
    for ruling in rulings:
        say(json.dumps(ruling) if args.json else _explanation(ruling))
    return 0 if all(ruling["allowed"] for ruling in rulings) else FOUND


def _calls(words: list[str]) -> list[Cheatcode]:
    from ...actions import ACTIONS

    first, *rest = words
    if first in ACTIONS or (re.fullmatch("[a-z_]+", first) and rest and "=" in rest[0]):
        quoted = [re.sub(r"(?s)(\w+=)?(.+)", _quote_value, word) for word in rest]
        found = parse(as_cheatcode(" ".join([first, *quoted])))
    else:
        found = parse(as_cheatcode(first) if first.split(" ")[0] in ACTIONS else " ".join(words))
    for each in found:
        if isinstance(each, Malformed):
            raise BrowserError("malformed_cheatcode", each.reason)
    calls = [each for each in found if isinstance(each, Cheatcode)]
    return calls or [Cheatcode("navigate", {"url": url}) for url in words]


def _quote_value(word: re.Match[str]) -> str:
    return (word[1] or "") + shlex.quote(word[2])


async def _rule_on(call: Cheatcode, rulebook: RuleBook, args: argparse.Namespace) -> dict[str, Any]:
    from ...actions import Call, Turn
    from ...actions.validation import find_action, validate
    from ...browser.sessions import Sessions

    action = find_action(call.action)
    # There is no page, so which element is meant makes no difference.
    any_ref = {"ref": 1} if "ref" in action.params and action.params["ref"].required else {}
    params = validate(action, {"session": args.session, **any_ref, **call.params})
    turn = Turn(Call(action.name, params), rulebook.current(), Sessions(rulebook))
    refusal = None
    try:
        await _guard(turn, action, args.on)
    except Refused as error:
        refusal = error
    reasons = [
        {"rule": violation.rule_id, "reason": violation.sentence}
        for verdict in turn.verdicts
        for violation in verdict.violations
    ]
    if refusal and all(verdict.allowed for verdict in turn.verdicts):
        reasons.insert(0, {"rule": refusal.rule or refusal.code, "reason": refusal.message})
    urls = [rulebook.redactor.redact_for_log(url) for url in turn.values_of(action, "url")]
    return {
        "action": action.name,
        "url": urls[0] if urls else None,
        "allowed": refusal is None,
        "reasons": reasons,
        "policy": str(turn.rules.settings.source),
    }


async def _guard(turn: Turn, action: Action, page: str) -> None:
    """The pre hooks, with `page` standing in for the frame that would receive text or a file."""
    from ...checks.destinations import check_urls
    from ...checks.permissions import check_permission
    from ...checks.scripts import check_scripts
    from ...search.services import service_url

    gate, params = turn.rules.gate, turn.call.params
    for check in (check_permission, check_urls, check_scripts):
        await check(turn, action)
    page = page if not page or "://" in page else f"https://{page}"
    for _, text in action.writes(params) if action.writes else []:
        turn.enforce(gate.check_text(text, destination=page))
    if action.name == "download" and params["url"]:
        turn.enforce(gate.check_download(unquote(urlsplit(params["url"]).path), b""))
    if action.name == "search":
        service = service_url(turn.rules.settings.search)
        turn.enforce(gate.check_text(params["query"], destination=service))
    for path in turn.values_of(action, "path"):
        turn.enforce(gate.check_upload(path, destination=page)[0])
    if secret := params.get("secret"):
        if not page:
            raise BrowserError("bad_input", "Say with --on URL where the secret would be typed.")
        gate.secret_for(secret, origin=page, is_password_field=True)


def _explanation(ruling: dict[str, Any]) -> str:
    subject = " ".join(filter(None, [ruling["action"], ruling["url"]]))
    lines = [f"{'allowed' if ruling['allowed'] else 'refused'}: {subject}"]
    only_noted = " (recorded, not enforced)" if ruling["allowed"] else ""
    lines += [f"  {each['rule']}{only_noted}: {each['reason']}" for each in ruling["reasons"]]
    if not ruling["reasons"]:
        lines.append(f"  No rule in {ruling['policy']} refuses it.")
    if ruling["allowed"] and ruling["url"]:
        lines.append("  The host's address, and each redirect, are judged on connecting.")
    return "\n".join(lines)
