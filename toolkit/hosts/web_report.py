"""One result of the pipeline, as `safe-web` tells it."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..toots import Finding, strip_invisible
from ..toots.findings import SEVERITIES

if TYPE_CHECKING:
    from ..actions.web import CommandCall
    from ..guard import Redactor

CLEAN, FAILED, BLOCKED = 0, 1, 2
_FENCED = re.compile(r"^<(untrusted-page \w+)>\n(.*)\n</\1>\Z", re.DOTALL | re.MULTILINE)
_PASSED_ON = ("url", "title", "status", "verdict", "severity", "risk", "code", "rule")
_SOURCE_CHARS = 300
_LOGIN = re.compile(r"(?<=//)[^/?#]*@")


@dataclass
class Report:
    """`text` is None if there is no content. `remarks` are for stderr, `fields` for `--json`."""

    source: str
    exit_status: int
    text: str | None
    remarks: list[str]
    fields: dict[str, Any]


def report_on(call: CommandCall, result: dict[str, Any], redactor: Redactor) -> Report:
    is_fetch = call.action == "fetch"
    asked = redactor.redact_for_log(strip_invisible(call.params["url" if is_fetch else "query"]))
    source = " ".join(_LOGIN.sub("", asked).split())[:_SOURCE_CHARS]
    notes, content = _unfenced(result["text" if result["success"] else "error"])
    fields = {"success": True, "source" if is_fetch else "query": source}
    if "verdict" in result:
        fields["severity"] = "none"
    fields |= {key: result[key] for key in _PASSED_ON if key in result}
    report = Report(source, CLEAN, None, [], fields)
    if result.get("code") == "page_blocked":
        fields |= {"success": False, "error": "A threat was detected and the content blocked."}
        _alert(report, call, "blocked; nothing was printed or saved")
    elif (status := result.get("status", 0)) >= 400 or (status >= 300 and result["success"]):
        fields |= {"code": "http_error"}
        fields.pop("title", None)
        _fail(report, f"The server answered with HTTP status {status}.")
    elif not result["success"]:
        _fail(report, " ".join(filter(None, [notes[0], content and f"({content})"])))
    elif call.hits:
        hits = call.hits
        report.text, report.remarks = f"{notes[0]}\n\n{content}".strip(), notes[1:]
        fields |= {"results": [*map(asdict, hits.kept)], "dropped": hits.threats + hits.refused}
        if hits.cut_short:
            fields["incomplete"] = hits.cut_short
        if call.threats:
            _alert(report, call, f"blocked {len(call.threats)} of the results")
    else:
        report.text = fields["text"] = content.partition("\n")[2]  # less the title and address
        report.remarks = [f"{source}: {note}" for note in notes if not note.startswith("Status ")]
    return report


def _unfenced(reply: str) -> tuple[list[str], str]:
    """Our own notes, and the page's text. A script that reads the output wants no fence in it."""
    if found := _FENCED.search(reply):
        return reply[: found.start()].splitlines(), found[2]
    return reply.splitlines(), ""


def _fail(report: Report, error: str) -> None:
    report.exit_status = FAILED
    report.fields |= {"success": False, "error": error}
    rule = f" ({report.fields['rule']})" if "rule" in report.fields else ""
    report.remarks.append(f"safe-web: {report.source}: {error}{rule}")


def _alert(report: Report, call: CommandCall, action: str) -> None:
    findings = [finding for screening in call.threats for finding in screening.findings]
    severity = max((each.severity for each in call.threats), key=SEVERITIES.index, default="high")
    patterns = list(dict.fromkeys(map(_pattern_name, findings)))
    report.exit_status = BLOCKED
    report.fields |= {"severity": severity, "action": "blocked", "patterns": patterns}
    report.remarks += [
        "SECURITY ALERT: prompt injection detected",
        f"  Source:   {report.source}",
        f"  Severity: {severity}",
        f"  Action:   {action}",
        f"  Patterns: {', '.join(patterns)}",
    ]


def _pattern_name(finding: Finding) -> str:
    """An operator's pattern is the very words that it matched, so only its kind is named."""
    if finding.category in ("operator_pattern", finding.pattern):
        return finding.category
    return f"{finding.category}/{finding.pattern}"
