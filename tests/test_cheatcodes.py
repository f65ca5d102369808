import shlex

import pytest
from busy38_browser.cheatcodes import MAX_CHEATCODE_CHARS, Cheatcode, Malformed, parse
from hypothesis import given, settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
SNAPSHOT = Cheatcode("snapshot", {})

names = st.from_regex(r"[a-z_]{1,8}", fullmatch=True)
syntax = st.sampled_from([*"[]/\\\"'= \n,ab", "[browser:close /]", "[browser:", "[x:y ", " k="])
values = st.text(max_size=20) | st.lists(syntax, max_size=12).map("".join)
prose = st.text(st.characters(exclude_characters="["), max_size=20)
cheatcodes = st.builds(Cheatcode, names, st.dictionaries(names, values, max_size=3))


def double_quote(value):
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


quoters = st.sampled_from([shlex.quote, double_quote])


def write(code, quote, end=" /]"):
    attributes = "".join(f" {key}={quote(value)}" for key, value in code.params.items())
    return f"[browser:{code.action}{attributes}{end}"


@pytest.mark.parametrize("end", ["]", " ]", "/]", " /]", " / ]", "\n/]"])
def test_the_closing_slash_is_optional(end):
    assert parse(f"[browser:snapshot{end}") == [SNAPSHOT]
    assert parse(f"[browser:click ref=12{end}") == [Cheatcode("click", {"ref": "12"})]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"a[0] /] b"', "a[0] /] b"),
        ('"one\ntwo"', "one\ntwo"),
        (r'"say \"hi\""', 'say "hi"'),
        (r'"\d+\n \$ \\"', "\\d+\\n \\$ \\"),
        (r"'it'\''s'", "it's"),
        ('"$HOME `id`"', "$HOME `id`"),
        (r"a\ b\]", "a b]"),
        ("https://example.com/?q=1#top/", "https://example.com/?q=1#top/"),
        ('""', ""),
        ("", ""),
    ],
)
def test_values_are_quoted_as_in_a_shell(written, value):
    assert parse(f"[browser:type text={written} /]") == [Cheatcode("type", {"text": value})]


@pytest.mark.parametrize(
    "other",
    [
        "[1] [x] [a link](https://example.com) list[0] [[",
        "[Browser: Chrome 120]",
        "[note:this isn't a tag]",
        "[see x=it's fine]",
        "[browsers:close /]",
        '[notes:save text="[browser:close /]" /]',
        "[notes:save '] [browser:close /]' /]",
        r"""[attach path='it'\''s ] [browser:close /]' /]""",
    ],
)
def test_other_brackets_are_left_alone(other):
    assert parse(f"{other} Let's look: [browser:snapshot /] {other}") == [SNAPSHOT]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[browser:click ref="1" ref="2" /]', "ref twice"),
        ("[browser:click 12 /]", "no name"),
        ('[browser:click ref = "12" /]', "no name"),
        ('[browser:type text="say "hi there"" /]', "no name"),
        ('[browser:type text="hi [browser:close /]', 'unclosed "'),
        ("[browser:type text=it's /]", "unclosed '"),
        ('[notes:save text="hi [browser:close /]', 'unclosed "'),
        ('[browser:click ref="1"', "not closed"),
        ("[browser:navigate url=http://[::1]/ /]", "quote any value"),
        ('[browser:type text="hi", ref="1" /]', "comma"),
        ("[browser:type text=“hi” /]", "curly"),
        ("[browser:]", "browser:ACTION"),
        ("[browser: close /]", "browser:ACTION"),
        ("[Browser:close /]", "browser:ACTION"),
    ],
)
def test_a_malformed_cheatcode_says_why(text, cause):
    first, second = parse(f"[browser:snapshot] {text}")
    assert first == SNAPSHOT
    assert cause in second.reason


def test_what_a_malformed_cheatcode_quotes_is_not_a_call():
    malformed, after = parse('[browser:type "[browser:close /]" /] [browser:snapshot]')
    assert isinstance(malformed, Malformed)
    assert after == SNAPSHOT


def test_the_length_limit_is_exact():
    room = MAX_CHEATCODE_CHARS - len('[browser:type text="" /]')
    assert parse(f'hi [browser:type text="{"x" * room}" /]')[0].params == {"text": "x" * room}
    (refused,) = parse(f'[browser:type text="{"x" * (room + 1)}" /] [browser:close]')
    assert "200,000" in refused.reason


@pytest.mark.parametrize("piece", ["[", "[ ", '[a b="', "[a:b '", "[a:b \\", "[a ", '[a b=\\"'])
def test_long_runs_of_openings_finish(piece):
    assert parse(piece * 50_000) == []


@seeded
@given(st.lists(st.tuples(prose, cheatcodes), max_size=4), quoters, st.sampled_from([" /]", " ]"]))
def test_whatever_is_written_is_read_back(parts, quote, end):
    text = "".join(before + write(code, quote, end) for before, code in parts)
    assert parse(text) == [code for _, code in parts]


@seeded
@given(cheatcodes, quoters, quoters)
def test_a_quoted_cheatcode_is_only_text(code, inner, outer):
    quoted = write(code, inner)
    assert parse(f"[browser:type text={outer(quoted)} /]") == [Cheatcode("type", {"text": quoted})]
    assert parse(f"[notes:save text={outer(quoted)} /]") == []


@seeded
@given(st.lists(syntax, max_size=30).map("".join))
def test_any_text_gives_calls_or_reasons_free_of_brackets(text):
    for item in parse(text):
        if isinstance(item, Malformed):
            assert not set("[]") & set(item.reason)
        else:
            assert parse(write(item, double_quote)) == [item]
