"""Filling in forms. Every value is read back, since a page may refuse or rewrite it."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import Any

from ..browser import views
from ..browser.frame import Frame
from ..browser.settling import Watch
from ..errors import BrowserError
from ..untrusted import Untrusted
from .choosing import choose
from .declaration import REF, SLOWLY, Param, Params, action
from .effects import report
from .input import click_ref
from .outcome import Outcome
from .turn import Turn
from .validation import boolean, invalid

_HUMAN_KEY_MS = 60
_LONGEST_RETYPE = 200
_SHOWN_VALUE_CHARS = 300
_ROLES_OF_CHOICE = ("combobox", "listbox")


@action(
    "Type into a field.",
    {
        "ref": REF,
        "text": Param("string", "What to type."),
        "secret": Param("name", "Instead of text: the name of a secret in security.yaml."),
        "submit": Param("boolean", "Then press Enter.", default=False),
        "clear": Param("boolean", "Replace what is there.", default=True),
        "slowly": SLOWLY,
    },
    one_of=("text", "secret"),
    writes=lambda params: [(params["ref"], params["text"] or "")],
)
async def type_(turn: Turn, params: Params) -> Outcome:
    ref = params["ref"]
    watch = Watch(turn.session, turn.tab)
    if params["secret"] is not None:
        await _enter_secret(turn, watch, ref, params["secret"])
    else:
        await enter_text(turn, watch, ref, params["text"], params["clear"], params["slowly"])
    if params["submit"] and watch.tab.main is watch.document:
        await watch.begin(turn.frame_of(ref))
        turn.acted = True
        await watch.tab.page.keyboard.press("Enter")
        await watch.settle()
    return await report(turn, watch, "Typed and submitted." if params["submit"] else "Typed.")


async def enter_text(
    turn: Turn, watch: Watch, ref: int, text: str, clear: bool = True, slowly: bool = False
) -> None:
    frame = turn.frame_of(ref)
    await watch.begin(frame)
    before = await frame.call("prepare", ref, clear)
    if before["kind"] == "set":
        await frame.call("setValue", ref, text)
        clear = True
    elif before["kind"] not in ("text", "rich"):
        raise BrowserError("wrong_element", f"Ref {ref} takes no text; use click, select or check.")
    else:
        if not before["multiline"]:
            text = re.sub(r"\r?\n", " ", text)
        await _send_text(watch, text, before, clear=clear, by_key=slowly, slowly=slowly)
    expected = text if clear else before["value"] + text
    after = await _read_back(watch, frame, ref)
    can_retype = clear and not slowly and before["kind"] == "text" and len(text) <= _LONGEST_RETYPE
    if after and after["value"] and not _agrees(after, expected) and can_retype:
        # An input mask may understand only single keys.
        await _send_text(watch, text, await frame.call("prepare", ref, True), by_key=True)
        after = await _read_back(watch, frame, ref)
    if after and not _agrees(after, expected):
        shown = after["value"][:_SHOWN_VALUE_CHARS]
        raise BrowserError(
            "value_mismatch",
            f"The page did not keep that value in ref {ref}"
            + ("." if after["password"] else "; it holds this:" if shown else "; it is empty."),
            detail=Untrusted(shown) if shown and not after["password"] else None,
        )


async def _send_text(
    watch: Watch,
    text: str,
    field: dict[str, Any],
    *,
    clear: bool = True,
    by_key: bool = False,
    slowly: bool = False,
) -> None:
    keyboard = watch.tab.page.keyboard
    if clear and field["value"] and (by_key or not text):
        await keyboard.press("Backspace")
    if by_key:
        await keyboard.type(text, delay=_HUMAN_KEY_MS if slowly else None)
    elif field["kind"] == "rich" or not (text[-1:].isascii() and text[-1:].isprintable()):
        await keyboard.insert_text(text)  # in one piece: an editor may re-render between keys
    elif text:
        # The last letter is a real key, for pages that listen to keys rather than to input.
        if text[:-1]:
            await keyboard.insert_text(text[:-1])
        await keyboard.type(text[-1])


async def _read_back(watch: Watch, frame: Frame, ref: int) -> dict[str, Any] | None:
    """None if the field has gone, as one that submits itself does."""
    await watch.settle()
    try:
        facts: dict[str, Any] = await frame.call("describe", ref)
    except BrowserError as error:
        if error.code != "stale_ref":
            raise
        return None
    return facts


def _agrees(field: dict[str, Any], expected: str) -> bool:
    """A page may add punctuation or change case, as for phone numbers; the reply shows it."""
    value = field["value"]
    if value == expected or field["password"]:
        return bool(value == expected)
    if field["type"] in ("range", "number"):
        try:
            return float(value) == float(expected)
        except ValueError:
            return False
    if field["kind"] == "set":
        return bool(value.lower() == expected.replace(" ", "T").lower())
    if field["kind"] == "rich":
        return bool(value.split() == expected.split())
    kept = views.comparable(value)
    letters = iter(kept)
    only_added_to = all(each in letters for each in views.comparable(expected).replace(" ", ""))
    same_letters = re.sub(r"[\W_]", "", kept) == re.sub(r"[\W_]", "", expected.casefold())
    return same_letters and (only_added_to or len(kept) >= len(expected))


async def _enter_secret(turn: Turn, watch: Watch, ref: int, name: str) -> None:
    frame = turn.frame_of(ref)
    await watch.begin(frame)
    field = await frame.call("describe", ref)
    value = turn.rules.gate.secret_for(
        name, origin=field["origin"], is_password_field=field["trulyPassword"]
    )
    await frame.call("prepare", ref, True)
    await frame.call("insertSecret", ref, value, turn.rules.settings.secrets[name].any_field)
    after = await _read_back(watch, frame, ref)
    if after and after["value"] != value:
        raise BrowserError("value_mismatch", f"The page did not keep the secret in ref {ref}.")


@action(
    "Choose an option in a list or combobox.",
    {"ref": REF, "value": Param("strings", "The option's label.", required=True)},
    writes=lambda params: [(params["ref"], "")],
)
async def select(turn: Turn, params: Params) -> Outcome:
    watch = Watch(turn.session, turn.tab)
    await choose(turn, watch, params["ref"], params["value"], _typist(turn, watch))
    return await report(turn, watch, "Selected.")


def _typist(turn: Turn, watch: Watch) -> Callable[[int, str], Awaitable[None]]:
    async def type_to_filter(ref: int, text: str) -> None:
        origin = (await turn.frame_of(ref).call("describe", ref))["origin"]
        turn.enforce(turn.rules.gate.check_text(text, destination=origin))
        await enter_text(turn, watch, ref, text)

    return type_to_filter


@action(
    "Tick or untick a checkbox, radio button or switch.",
    {"ref": REF, "checked": Param("boolean", "The state wanted.", default=True)},
)
async def check(turn: Turn, params: Params) -> Outcome:
    watch = Watch(turn.session, turn.tab)
    await _set_checked(turn, watch, params["ref"], params["checked"])
    return await report(turn, watch, "It is checked." if params["checked"] else "It is unchecked.")


async def _set_checked(turn: Turn, watch: Watch, ref: int, wanted: bool) -> None:
    frame = turn.frame_of(ref)
    before = await frame.call("describe", ref)
    if before["kind"] != "toggle":
        raise BrowserError("wrong_element", f"Ref {ref} cannot be checked; use click.")
    if before["checked"] == wanted:
        return
    if before["role"] == "radio" and not wanted:
        raise BrowserError("wrong_element", "A radio button is unchecked by checking another.")
    await click_ref(turn, watch, ref)
    after = await _read_back(watch, frame, ref)
    if after and after["checked"] != wanted:
        state = "unchecked" if wanted else "checked"
        raise BrowserError("value_mismatch", f"The page left ref {ref} {state}.")


@action(
    "Fill several fields, lists and checkboxes at once.",
    {"fields": Param("fields", "Refs and values: 3=Ada; 4=France; 5=true", required=True)},
    writes=lambda params: list(params["fields"].items()),
    seconds=40,
)
async def fill(turn: Turn, params: Params) -> Outcome:
    watch = Watch(turn.session, turn.tab)
    done: list[str] = []
    for ref, value in params["fields"].items():
        try:
            await _fill_one(turn, watch, ref, value)
        except BrowserError as error:
            progress = (
                f"Filled {', '.join(done)}; stopped at {ref}." if done else f"Stopped at {ref}."
            )
            error.message = f"{progress} {error.message}"
            raise
        done.append(str(ref))
        turn.acted = False
    return await report(turn, watch, f"Filled {len(done)} field{'s' * (len(done) != 1)}.")


async def _fill_one(turn: Turn, watch: Watch, ref: int, value: str) -> None:
    field = await turn.frame_of(ref).call("describe", ref)
    if field["kind"] == "toggle":
        try:
            wanted = boolean(value)
        except ValueError:
            raise invalid("A checkbox takes true or false.") from None
        await _set_checked(turn, watch, ref, wanted)
    elif field["kind"] == "select" or (
        field["kind"] == "other" and field["role"] in _ROLES_OF_CHOICE
    ):
        await choose(turn, watch, ref, value, _typist(turn, watch))
    else:
        await enter_text(turn, watch, ref, value)
