import bleach
import pytest
from bs4 import BeautifulSoup
from busy38_browser.config.settings import READABLE_TAGS, SanitizationSettings
from busy38_browser.toots import sanitize_html
from hypothesis import given, settings
from hypothesis import strategies as st

DEFAULT = SanitizationSettings()
ACTIVE = ("script", "style", "iframe", "object", "embed", "svg", "math", "base", "meta", "link")
RECKLESS = SanitizationSettings(allowed_tags=(*READABLE_TAGS, *ACTIVE), blocked_attributes=())
HARMLESS_ATTRIBUTES = {"href", "src", "type", "value", "data-ref", "colspan", "checked"}
ATTACKS = [
    "<script>attack()</script>",
    "<SCRIPT SRC=//example.test/attack.js></SCRIPT>",
    "<style>@import 'attack'</style>",
    "<iframe srcdoc='<script>attack()</script>'>attack</iframe>",
    "<object data=attack></object><embed src=attack>",
    "<svg><a xlink:href='javascript:attack()'><text>x</text></a></svg>",
    "<math><mtext><table><mglyph><style><img src=x onerror=attack()>",
    "<img src=x onerror=attack()>",
    "<p onpointerenter=attack() style='background:url(attack)'>x</p>",
    "<a href='javascript:attack()'>x</a>",
    "<a href=' JaVa&#x09;Script:attack()'>x</a>",
    "<a href='java\u200bscript:attack()'>x</a>",
    "<a href='java&#x200b;script:attack()'>x</a>",
    "<a href='data:text/html,attack'>x</a><img src='vbscript:attack'>",
    "<form action='javascript:attack()'><button formaction='javascript:attack()'>x</button></form>",
    "<base href='//attack.test'><meta http-equiv=refresh content='0;url=//attack.test'>",
    "<!-- attack --><template>attack</template><noscript>attack</noscript>",
    "<img alt=attack title=attack aria-label=attack id=attack class=attack data-x=attack>",
    "<input type='an attack in a keyword'>",
    "<input type=password value=attack><input value=attack type=HIDDEN>",
]


@pytest.mark.parametrize("allowed", [DEFAULT, RECKLESS], ids=["default", "reckless"])
@pytest.mark.parametrize("html", ATTACKS)
def test_nothing_active_or_unseen_survives(html, allowed):
    cleaned = sanitize_html(f"<p>kept</p>{html}", allowed)
    assert cleaned.startswith("<p>kept</p>")
    assert "attack" not in cleaned


def test_readable_markup_is_unchanged():
    html = (
        '<h1>Tea &amp; cake</h1><a href="/menu?a=1" data-ref="3">Menu</a>'
        '<table><tbody><tr><td colspan="2">می‌خواهم</td></tr></tbody></table>'
        '<input type="checkbox" checked="" value="yes">'
    )
    assert sanitize_html(html, DEFAULT) == html


def test_settings_narrow_the_allow_list():
    narrow = SanitizationSettings(allowed_tags=("P", "a"), blocked_attributes=("HREF",))
    assert (
        sanitize_html("<p><b>bold</b> <a href='/x'>link</a>", narrow) == "<p>bold <a>link</a></p>"
    )


def test_nested_references_do_not_rebuild_a_script_url():
    cleaned = sanitize_html("<a href='java&#x200b;&amp;#x200b;script:x'>a&#xe0041;</a>", DEFAULT)
    assert "javascript:" not in cleaned
    assert cleaned.endswith(">a</a>")


FRAGMENTS = [
    *ATTACKS,
    "<p>",
    "</p>",
    "<table>",
    "<td>",
    "<select>",
    "<textarea>",
    "<",
    ">",
    "'",
    "x",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text("<>/&;='\" apx", max_size=6), max_size=8))
def test_bleach_finds_nothing_left_to_strip(fragments):
    cleaned = sanitize_html("".join(fragments), RECKLESS)
    strict = bleach.clean(
        cleaned,
        tags=READABLE_TAGS,
        attributes=list(HARMLESS_ATTRIBUTES),
        protocols={"http", "https", "mailto", "tel"},
        strip=True,
    )
    lenient = bleach.clean(
        cleaned,
        tags={tag.name for tag in BeautifulSoup(f"<p>{cleaned}", "html.parser")()}
        | {"tbody", "tr"},
        attributes=lambda *_: True,
        protocols={"http", "https", "javascript", "data", "vbscript"},
        strip_comments=False,
    )
    assert strict == lenient
