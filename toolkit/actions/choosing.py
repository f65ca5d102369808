"""Choosing an option: in a real `select`, or in a widget that imitates one."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from ..browser import marks, views
from ..browser.screening import ScreenedPage
from ..browser.settling import Watch
from ..errors import BrowserError
from ..untrusted import Untrusted
from .input import click_ref
from .turn import Turn

_OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")
_TEXT_ROLES = ("textbox", "searchbox", "combobox")


async def choose(
    turn: Turn,
    watch: Watch,
    ref: int,
    value: str | list[str],
    type_to_filter: Callable[[int, str], Awaitable[None]],
) -> None:
    field = await turn.frame_of(ref).call("describe", ref)
    if field["kind"] == "select":
        await _choose_natively(turn, watch, ref, value, multiple=field["multiple"])
        return
    for label in [value] if isinstance(value, str) else value:
        await _choose_in_widget(turn, watch, ref, label, type_to_filter)


def _match(sought: str, labels: Sequence[str], values: Sequence[str] = ()) -> int | None:
    """The label that the agent read comes before a value that it cannot see."""
    plain = views.comparable(sought)
    for found in (
        [i for i, label in enumerate(labels) if label == sought],
        [i for i, label in enumerate(labels) if views.comparable(label) == plain],
        [i for i, value in enumerate(values) if value == sought],
        [
            i
            for i, label in enumerate(labels)
            if plain and plain.rstrip("…") in views.comparable(label)
        ],
    ):
        if len(found) > 1 and not (values and len({values[i] for i in found}) == 1):
            message = f"{len(found)} options match; give a whole label that only one has."
            raise BrowserError("ambiguous_option", message)
        if found:
            return found[0]
    return None


def _no_such_option(ref: int) -> BrowserError:
    return BrowserError("no_such_option", f"No option matches; snapshot ref={ref} lists them.")


async def _choose_natively(
    turn: Turn, watch: Watch, ref: int, value: str | list[str], *, multiple: bool
) -> None:
    frame = turn.frame_of(ref)
    options = await frame.call("options", ref)
    labels, values = [o["label"] for o in options], [o["value"] for o in options]
    sought = [value] if isinstance(value, str) else value
    if multiple and isinstance(value, str) and value not in labels:
        sought = [part.strip() for part in value.split(",") if part.strip()]
    if len(sought) != 1 and not multiple:
        raise BrowserError("invalid_parameter", f"Ref {ref} takes one option.")
    indices = set()
    for each in sought:
        if (found := _match(each, labels, values)) is None:
            raise _no_such_option(ref)
        if options[found]["disabled"]:
            raise BrowserError("disabled", "That option is disabled; choose another.")
        indices.add(options[found]["index"])
    await watch.begin(frame)
    turn.acted = True
    await frame.call("choose", ref, list(indices))
    await watch.settle()
    try:
        selected = [o for o in await frame.call("options", ref) if o["selected"]]
    except BrowserError as error:
        if error.code == "stale_ref":  # choosing submitted the form
            return
        raise
    if {o["index"] for o in selected} != indices:
        raise _not_kept(ref, ", ".join(o["label"] for o in selected))


def _not_kept(ref: int, shown: str) -> BrowserError:
    message = f"The page did not keep that choice in ref {ref}; it shows this:"
    return BrowserError("value_mismatch", message, detail=Untrusted(shown[:300] or "(nothing)"))


def _controls(page: ScreenedPage) -> list[marks.Control]:
    return [control for line in page.lines for control in marks.controls_in(line)]


async def _choose_in_widget(
    turn: Turn,
    watch: Watch,
    ref: int,
    label: str,
    type_to_filter: Callable[[int, str], Awaitable[None]],
) -> None:
    field = await turn.frame_of(ref).call("describe", ref)
    if field["role"] not in ("combobox", "listbox", "textbox", "searchbox") and not field["popup"]:
        raise BrowserError("wrong_element", f"Ref {ref} is not a list of options; use click.")
    known = {control.ref for control in _controls(await turn.read())}
    if field["expanded"]:
        known = set()
    else:
        await click_ref(turn, watch, ref)

    async def on_offer() -> tuple[list[marks.Control], list[marks.Control]]:
        controls = [each for each in _controls(await turn.read()) if each.ref != ref]
        fresh = [each for each in controls if each.ref not in known]
        declared = [each for each in fresh or controls if each.role in _OPTION_ROLES]
        return declared or [e for e in fresh if known and e.role not in _TEXT_ROLES], fresh

    options, fresh = await on_offer()
    found = _match(label, [each.name for each in options])
    search_boxes = [each.ref for each in fresh if known and each.role in _TEXT_ROLES]
    if found is None and (search_boxes or field["kind"] == "text"):
        await type_to_filter(search_boxes[0] if search_boxes else ref, label)
        options, _ = await on_offer()
        found = _match(label, [each.name for each in options])
    if found is None:
        raise BrowserError("no_such_option", "No option matches; a snapshot shows the open list.")
    await click_ref(turn, watch, options[found].ref)
    await _confirm_shown(turn, ref, options[found].name)


async def _confirm_shown(turn: Turn, ref: int, label: str) -> None:
    """A widget shows its choice in or beside itself, perhaps shortened."""
    page = await turn.read()
    if (number := views.line_of(page, ref)) is None:
        return
    nearby = marks.without_refs(" ".join(page.lines[max(0, number - 3) : number + 4]))
    first_word = views.comparable(label).split(" ")[0].rstrip(",")
    if first_word not in views.comparable(nearby) and not views.shows(page, label):
        raise _not_kept(ref, marks.without_refs(page.lines[number]))
