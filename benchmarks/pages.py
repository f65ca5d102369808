"""The pages that speed is measured on, each with one field and one button added to act on."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

FIELD, BUTTON = "Probe field", "Probe button"
PROBE = f"""<div style="position:fixed;left:400px;top:300px;z-index:2147483647;background:#fff;\
color:#000;visibility:visible"><input aria-label="{FIELD}" style="all:revert"><button \
style="all:revert" onclick="this.nextSibling.textContent='Pressed '+(this.n=(this.n|0)+1)">\
{BUTTON}</button><span></span></div>""".encode()
_SAVED_PAGES, _APPLICATION_PAGES = 36, 10
_LARGE_ELEMENTS = (12_000, 20_000)
_TAG = re.compile(rb"<[a-zA-Z]")
# A page that redirects, or stays blank without its scripts, gives no tool anything to do.
_UNUSABLE = re.compile(
    rb"(?i)http-equiv=.?refresh|<frameset"
    rb"|(?:html|body) *\{[^}]*(?:opacity: *0\b(?!\.)|display: *none)"
)


def elements(html: bytes) -> int:
    return len(_TAG.findall(html))


def _spread(paths: list[Path], count: int) -> list[Path]:
    """Evenly from the smallest to the largest."""
    usable = [path for path in paths if not _UNUSABLE.search(path.read_bytes())]
    usable.sort(key=lambda path: (elements(path.read_bytes()), path.name))
    return [usable[round(n * (len(usable) - 1) / (count - 1))] for n in range(count)]


def with_probe(html: bytes) -> bytes:
    # The real one, not one inside a comment for old browsers.
    tags = re.finditer(rb"(?is)<!--.*?-->|(<body[^>]*>)", html)
    at = next((found.end() for found in tags if found[1]), len(html))
    return html[:at] + PROBE + html[at:]


def prepare(saved: Path, adminlte: Path, into: Path) -> list[str]:
    """Paths under `into`. Those at even places are tuned on; the others are held out."""
    shutil.copytree(adminlte, into / "adminlte")
    (into / "adminlte/dist/js/demo.js").write_text("")  # it raises an alert asking to be removed
    names = []
    chosen = _spread(list(saved.glob("*.html")), _SAVED_PAGES)
    for path in chosen:
        (into / path.name).write_bytes(with_probe(path.read_bytes()))
        names.append(path.name)
    for path in _spread(list((into / "adminlte/pages").rglob("*.html")), _APPLICATION_PAGES):
        path.write_bytes(with_probe(path.read_bytes()))
        names.append(str(path.relative_to(into)))
    others = sorted(set(saved.glob("*.html")) - set(chosen))
    for size in _LARGE_ELEMENTS:  # several saved pages end to end, without their styles
        html = b"<!doctype html><meta charset=utf-8><body>"
        while elements(html) < size:
            body = re.split(rb"(?i)<body[^>]*>", others.pop().read_bytes())[-1]
            html += re.sub(rb"(?is)<(style|noscript|iframe).*?</\1>|<(link|meta)[^>]*>", b"", body)
        (into / f"large-{size}.html").write_bytes(with_probe(html))
        names.append(f"large-{size}.html")
    return names
