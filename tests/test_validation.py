from types import MappingProxyType

import pytest
from busy38_browser.actions import ACTIONS
from busy38_browser.actions.validation import MAX_VALUE_CHARS, find_action, validate
from busy38_browser.cheatcodes import parse
from busy38_browser.errors import BrowserError
from hypothesis import given, settings
from hypothesis import strategies as st

LEAST = {"navigate": {"url": "example.com"}, "evaluate": {"fn": "arg"}, "type": {"ref": 1}}
TOO_LONG = "x" * (MAX_VALUE_CHARS + 1)


def checked(action, /, **params):
    return validate(find_action(action), {**LEAST.get(action, {}), **params})


@pytest.mark.parametrize(
    ("action", "name", "given", "meant"),
    [
        *[("click", "ref", each, 12) for each in ("12", "e12", "@e12", " 12 ", 12, 12.0)],
        *[("click", "double", each, False) for each in ("false", "False", "no", "0", False, 0)],
        *[("click", "timeout", each, 30_000) for each in ("30000", 30_000, "30s", "30 S", ".5m")],
        ("click", "timeout", "50ms", 50),
        ("click", "session", "büro", "büro"),
        ("snapshot", "format", "Text", "text"),
        ("snapshot", "max_chars", "500", 500),
        ("snapshot", "max_chars", None, 12_000),
        ("type", "text", " 007 ", " 007 "),
        ("type", "text", "", ""),
        ("type", "text", 7, "7"),
        ("navigate", "url", "example.com/a?b=http://c", "https://example.com/a?b=http://c"),
        ("navigate", "url", "example.com:8443", "https://example.com:8443"),
        ("navigate", "url", "//example.com", "https://example.com"),
        ("navigate", "url", "localhost:3000", "http://localhost:3000"),
        ("navigate", "url", "localhost.example.com", "https://localhost.example.com"),
        ("navigate", "url", "file:///notes", "file:///notes"),
        ("evaluate", "arg", '{"a": [1]}', {"a": [1]}),
        ("evaluate", "arg", "[not json", "[not json"),
        ("evaluate", "arg", MappingProxyType({"a": (1, MappingProxyType({}))}), {"a": [1, {}]}),
        ("fill", "fields", "3=Ada; e4 = a=b; c\n@e5=", {3: "Ada", 4: "a=b; c", 5: ""}),
        ("fill", "fields", "3=Ada\r\n4=Bob\r\n", {3: "Ada", 4: "Bob"}),
        ("fill", "fields", '{"3": "a; 4=b", "e5": true}', {3: "a; 4=b", 5: "true"}),
        ("fill", "fields", (MappingProxyType({"ref": "e3", "value": "Ada"}),), {3: "Ada"}),
    ],
)
def test_spellings(action, name, given, meant):
    params = checked(action, **{name: given})
    assert params[name] == meant
    assert validate(ACTIONS[action], params) == params


@pytest.mark.parametrize(
    ("action", "params", "said"),
    [
        ("navigat", {}, '"navigat"; the nearest is navigate'),
        ("goto", {}, "the nearest is navigate"),
        ("screenshot", {"fullPage": True}, '"fullPage"; the nearest is full_page'),
        ("click", {"selector": "#go"}, "the nearest is ref"),
        ("click", {"timeout": 30}, "for seconds write 30s"),
        ("click", {"timeout": "0"}, "more than 0"),
        ("click", {"timeout": "-5s"}, "must be milliseconds"),
        ("click", {"timeout": "11m"}, "at most 600s"),
        ("click", {"ref": "#go"}, "ref must be a number from a snapshot"),
        ("click", {"ref": True}, "ref must be a number from a snapshot"),
        ("click", {"ref": [1]}, "ref must be a number from a snapshot"),
        ("click", {"double": "maybe"}, "double must be true or false"),
        ("click", {"x": "nan"}, "x must be a number"),
        ("click", {"session": "../x"}, "session must be 1 to 64 letters"),
        ("snapshot", {"format": "pdf"}, "must be one of ai,"),
        ("snapshot", {"max_chars": 1_000_001}, "to 1,000,000"),
        ("snapshot", {"page": "1.5"}, "whole number"),
        ("navigate", {"url": None}, "navigate needs url"),
        ("navigate", {"url": " "}, "url is empty"),
        ("navigate", {"url": "/cart"}, "must name a host"),
        ("type", {}, "exactly one of text, secret"),
        ("type", {"text": "a", "secret": "b"}, "exactly one of text, secret"),
        ("type", {"text": "\ud800"}, "surrogate"),
        ("type", {"text": TOO_LONG}, "over the limit"),
        ("evaluate", {"arg": [TOO_LONG]}, "over the limit"),
        ("evaluate", {"arg": object()}, "JSON values"),
        ("fill", {"fields": "Ada; 4=Bob"}, "must pair refs with values"),
        ("fill", {"fields": "3=Ada, 4=Bob"}, "ambiguous"),
        ("fill", {"fields": "3=Ada; 4=Bob;"}, "ambiguous"),
        ("fill", {"fields": "3=Ada; e3=Bob"}, "each ref once"),
    ],
)
def test_refusals_name_the_cause(action, params, said):
    with pytest.raises(BrowserError) as raised:
        checked(action, **params)
    assert said in raised.value.message


def test_fields_can_be_parameters_of_their_own():
    assert checked("fill", e3="a, 4=b;", e4="")["fields"] == {3: "a, 4=b;", 4: ""}


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from([(a.name, name) for a in ACTIONS.values() for name in a.all_params]), VALUES)
def test_any_value_is_taken_or_refused_with_a_code(place, value):
    action, name = place
    try:
        assert checked(action, **{name: value}).keys() == ACTIONS[action].all_params.keys()
    except BrowserError as error:
        assert error.code in ("invalid_parameter", "missing_parameter")


def test_help_teaches_cheatcodes_only_where_they_are_written(own_agent):
    [reply] = own_agent.browser.run("[browser:help /]")
    examples = parse(reply["text"])
    assert len(examples) == 3
    for example in examples:
        validate(ACTIONS[example.action], example.params)
    assert "[browser:" not in own_agent.do("help")


def test_help_names_every_action_and_is_short(own_agent):
    for text in (own_agent.browser.run("[browser:help /]")[0]["text"], own_agent.do("help")):
        assert {line.split()[0] for line in text.splitlines()} >= set(ACTIONS)
        # This text takes an o200k token for each 3.5 characters or more, and 600 is the budget.
        assert len(text) < 2100


def test_help_describes_one_action(own_agent):
    assert "Default: 12000." in own_agent.do("help", action="snapshot")
    assert "nearest is click" in own_agent.fails("unknown_action", "help", action="clik")
