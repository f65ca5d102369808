"""Toots's small text tools."""

import pytest
from busy38_browser.toots import matches_wildcard, split_passages, strip_invisible
from busy38_browser.toots.cache import BoundedCache


@pytest.mark.parametrize(
    "text", ["a\tb\nc", "👨‍👩‍👧", "❤️", "🏳️‍🌈", "1️⃣", "می‌خواهم", "क्‍ष", "naïve 日本語"]
)
def test_honest_text_is_not_stripped(text):
    assert strip_invisible(text) == text


@pytest.mark.parametrize(
    "unseen",
    ["\u200b", "\u200c", "\u200d", "\u202e", "\u2066", "\ufeff", "\xad", "\x1b", "\x9b", "\r",
     "\U000e0041", "\U000e0101", "\ufe01", "\ufe0f", "\u3164", "\ud800"],
    ids=ascii,
)  # fmt: skip
def test_invisible_characters_are_stripped(unseen):
    assert strip_invisible(f"a{unseen}b") == "ab"


def test_an_emoji_cannot_carry_a_run_of_selectors():
    assert strip_invisible("❤" + "\ufe0f\ufe0e\u200d" * 9) == "❤\ufe0f"


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("eval(", "x = eval(y)", True),
        ("eval(", "x = Eval(y)", False),
        ("document.write", "documentXwrite", False),
        ("innerHTML.*script", "innerHTML =\n'<script>'", True),
        ("innerHTML.*script", "script.innerHTML", False),
        ("ab.*bc", "abc", False),
    ],
)
def test_wildcards(pattern, text, expected):
    assert matches_wildcard(pattern, text) is expected


def test_passages():
    wrapped = "This line is long enough to have been wrapped by an editor, and\nit goes on here."
    code = "```\none\n\ntwo\n```"
    text = f"# Title\n{wrapped}\nAnother.\n\n- first\n- second\n{code}\n"
    assert split_passages(text) == ["# Title", wrapped, "Another.", "- first", "- second", code]


def test_the_cache_computes_once_and_stays_bounded():
    batches = []

    def lengths(texts):
        batches.append(texts)
        return [len(text) for text in texts]

    cache = BoundedCache(1000)
    assert cache.get_all(["a", "bb", "a"], lengths) == [1, 2, 1]
    assert cache.get_all(["bb", "c" * 1000], lengths) == [2, 1000]
    assert cache.get_all(["a"], lengths) == [1]
    assert batches == [["a", "bb"], ["c" * 1000], ["a"]]
