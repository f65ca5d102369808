"""International host names that pass for other names."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

# Writing systems that honest names mix with each other and with ASCII.
_SCRIPT_MIXES = (
    {"LATIN", "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"},
    {"LATIN", "CJK", "BOPOMOFO"},
    {"LATIN", "CJK", "HANGUL"},
    {"ARABIC", "ARABIC-INDIC", "EXTENDED"},
)
# For each script, its letters that read as Latin ones, and the endings where it is at home.
_LATIN_TWINS = {
    "CYRILLIC": (
        set("аысԁеԍһіюјкӏморԗԛгѕтиуѵԝхъьҽпѡвнё"),
        {"ru", "su", "ua", "by", "bg", "kz", "kg", "mk", "mn", "rs", "tj", "uz"},
    ),
    "GREEK": (set("αβεηικμνορτυχωγϲϳ"), {"gr", "cy"}),
    "ARMENIAN": (set("ագզէլհյոսւօցք"), {"am"}),
}
# Latin letters that differ from a plain one by next to nothing, with the endings that need them.
_NEAR_PLAIN = {"ı": {"tr", "az"}, "ə": {"az"}, "ĸ": {"gl"}}
_UNACCENTED = str.maketrans("øłđħŧı", "oldhti")
# An accent is honest in münchen.de and not in one of these.
_IMPERSONATED = frozenset({
    "adobe", "airbnb", "amazon", "anthropic", "apple", "bankofamerica", "binance", "booking",
    "chase", "cloudflare", "coinbase", "discord", "docusign", "dropbox", "ebay", "facebook",
    "github", "gitlab", "gmail", "google", "icloud", "instagram", "linkedin", "microsoft",
    "netflix", "office", "okta", "openai", "outlook", "paypal", "reddit", "slack", "spotify",
    "stripe", "telegram", "twitter", "wellsfargo", "whatsapp", "wikipedia", "yahoo", "youtube",
})  # fmt: skip


@lru_cache(maxsize=256)
def is_lookalike(host: str) -> bool:
    """`host` is in punycode, as the URL parser leaves it."""
    try:
        labels = [_decode(label) for label in host.split(".")]
    except UnicodeError:
        return True
    return any(_deceives(label, labels[-1]) for label in labels if not label.isascii())


def _decode(label: str) -> str:
    if not label.startswith("xn--"):
        return label
    if len(label) > 63:
        raise UnicodeError("longer than a DNS label")
    return label[4:].encode().decode("punycode")


def _script(letter: str) -> str:
    return unicodedata.name(letter, "UNNAMED").partition(" ")[0]


def _deceives(label: str, ending: str) -> bool:
    letters = set(label) - set("0123456789-_\u200c\u200d·・")
    if not letters or any(unicodedata.category(each)[0] not in "LMN" for each in letters):
        return True
    scripts = {_script(each) for each in letters}
    if len(scripts) > 1:
        latin_is_plain = all(each.isascii() for each in letters if _script(each) == "LATIN")
        return not (latin_is_plain and any(scripts <= mix for mix in _SCRIPT_MIXES))
    (script,) = scripts
    if script == "LATIN":
        return _imitates_plain_latin(label, ending)
    if script in _LATIN_TWINS:
        twins, home_endings = _LATIN_TWINS[script]
        at_home = ending in home_endings or _script(ending[:1] or "a") == script
        return letters <= twins and not at_home
    return script in {"CHEROKEE", "LISU", "COPTIC"}


def _imitates_plain_latin(label: str, ending: str) -> bool:
    for letter in label:
        if letter in _NEAR_PLAIN:
            if ending not in _NEAR_PLAIN[letter]:
                return True
        elif unicodedata.normalize("NFD", letter)[0] > "\u017f" and letter not in "ǥǯʒ":
            return True  # phonetic letters and small capitals, such as ɑ, ɡ and ᴏ
    plain = unicodedata.normalize("NFD", label.translate(_UNACCENTED)).encode("ascii", "ignore")
    return plain.decode() in _IMPERSONATED
