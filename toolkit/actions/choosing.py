"""Choosing an option: in a real `select`, or in a widget that imitates one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ..browser import marks, views
from ..browser.reader import Wanted
from ..browser.screening import ScreenedPage
from ..browser.settling import Watch
from ..errors import BrowserError
from ..untrusted import Untrusted
from .agreement import Field
from .effects import not_kept
from .entering import enter_text
from .input import click_ref
from .turn import Turn
from .validation import invalid

_OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")
_TEXT_ROLES = ("textbox", "searchbox", "combobox")
# "Large" may choose "Large (+$2)", but "Guinea" is not "Guinea-Bissau", nor "Male" "Female".
_REMARK = re.compile(r" ?[(\[,:|·–—]| - ")
_LISTED_OPTIONS = 25
_NEARBY_LINES = 3


async def choose(
    turn: Turn, watch: Watch, ref: int, field: Field, value: str | list[str]
) -> Field | None:
    """The field afterwards, where it can be read back."""
    if field["kind"] == "select":
        return await _choose_natively(turn, watch, ref, value, multiple=field["multiple"])
    # A list drawn with no ARIA at all is an element with a listener and no role.
    if field["role"] not in (*_TEXT_ROLES, "") and not field["popup"]:
        raise BrowserError("wrong_element", f"Ref {ref} is not a list of options; use click.")
    for label in [value] if isinstance(value, str) else value:
        await _Widget(turn, watch, ref).choose(label)
    return None


def _match(sought: str, labels: Sequence[str], values: Sequence[str] = ()) -> int | None:
    """The label that the agent read comes before a value that it cannot see."""
    plain = views.comparable(sought)
    plain_labels = [views.comparable(label) for label in labels]
    attempts: list[tuple[Sequence[str], Callable[[str], object]]] = [
        (labels, lambda label: label == sought),
        (plain_labels, lambda label: label == plain),
        (values, lambda value: value == sought),
        (plain_labels, lambda label: plain.endswith("…") and label.startswith(plain[:-1])),
        (plain_labels, lambda label: plain and _is_dressed_up(label, plain)),
    ]
    for candidates, fits in attempts:
        found = [index for index, candidate in enumerate(candidates) if fits(candidate)]
        if len({values[index] if values else index for index in found}) > 1:
            message = f"{len(found)} options match; give a whole label that only one has."
            raise BrowserError("ambiguous_option", message)
        if found:
            return found[0]
    return None


def _is_dressed_up(label: str, sought: str) -> bool:
    """With a flag or an icon in front, or a remark after."""
    before, found, after = label.partition(sought)
    is_icon = not before or (before.endswith(" ") and not re.search(r"[\w<>≤≥+-]", before))
    return bool(found and is_icon and (not after or _REMARK.match(after)))


async def _choose_natively(
    turn: Turn, watch: Watch, ref: int, value: str | list[str], *, multiple: bool
) -> Field | None:
    frame = turn.frame_of(ref)
    options = await frame.call("options", ref)
    labels, values = [o["label"] for o in options], [o["value"] for o in options]
    sought = [value] if isinstance(value, str) else value
    if multiple and isinstance(value, str) and value not in labels:
        sought = [part.strip() for part in value.split(",") if part.strip()]
    if len(sought) != 1 and not multiple:
        raise invalid(f"Ref {ref} takes one option.")
    wanted = []
    for each in sought:
        if (found := _match(each, labels, values)) is None:
            message = f"No option matches; snapshot ref={ref} lists them."
            raise BrowserError("no_such_option", message)
        if options[found]["disabled"]:
            raise BrowserError("disabled", "That option is disabled; choose another.")
        wanted.append(options[found])
    turn.sending_input()
    await watch.begin(frame, "choose", ref, [option["index"] for option in wanted])
    after: Field | None = await watch.settle(then=("describe", ref))
    if after is None or set(after["chosen"]) == {option["identity"] for option in wanted}:
        return after
    if await _moved_to_another_list(turn, ref, {option["label"] for option in wanted}):
        return None
    raise await not_kept(turn, ref, "choice")


async def _moved_to_another_list(turn: Turn, ref: int, labels: set[str]) -> bool:
    """In a pair of lists, choosing an option takes it from one to the other."""
    if not labels or labels & {o["label"] for o in await turn.frame_of(ref).call("options", ref)}:
        return False
    page = await turn.read(Wanted(all_options=True))
    lists = [control.marked for control in _controls(page) if control.role == "select"]
    return labels <= set(marks.ASIDES.findall("".join(lists)))


def _controls(page: ScreenedPage) -> list[marks.Control]:
    return [control for line in page.lines for control in marks.controls_in(line)]


def _without_options(marked: str) -> str:
    kept = marks.CONTROLS.sub(lambda found: "" if found[2] in _OPTION_ROLES else found[0], marked)
    return views.comparable(marks.without_refs(kept))


class _Widget:
    """Worked as a person would: open it, filter it if need be, click the option, and look."""

    def __init__(self, turn: Turn, watch: Watch, ref: int) -> None:
        self._turn, self._watch, self._ref = turn, watch, ref
        # The controls that were there before the list opened. Empty if it was open already.
        self._older: set[int] = set()

    async def choose(self, label: str) -> None:
        turn, ref = self._turn, self._ref
        field = await turn.frame_of(ref).call("describe", ref)
        if field["hasSuggestions"]:  # the browser draws a datalist, outside the page
            await self._type(ref, label)
            return
        before = await turn.read()
        option = await self._find(label, field, before)
        await click_ref(turn, self._watch, option.ref)
        if self._shows(await turn.read(), option, before):
            return
        if self._shows(before, option, before):  # in a multiple choice, that click removed it
            await self.choose(label)
            return
        raise await not_kept(turn, ref, "choice")

    async def _find(self, label: str, field: Field, page: ScreenedPage) -> marks.Control:
        if not field["expanded"]:
            self._older = {control.ref for control in _controls(page)}
            await click_ref(self._turn, self._watch, self._ref)
            page = await self._turn.read()
        options = self._options(page)
        found = _match(label, [each.name for each in options])
        if found is None and (search_box := await self._search_box(page, field)):
            await self._type(search_box, label)
            options = self._options(await self._turn.read()) or options
            found = _match(label, [each.name for each in options])
            if found is None:
                await self._type(search_box, field["value"] if search_box == self._ref else "")
        if found is None:
            names = ", ".join(each.name for each in options[:_LISTED_OPTIONS])
            message = "No option matches; " + ("it offers:" if names else "none appeared.")
            raise BrowserError(
                "no_such_option", message, detail=Untrusted(names) if names else None
            )
        return options[found]

    def _options(self, page: ScreenedPage) -> list[marks.Control]:
        others = [each for each in _controls(page) if each.ref != self._ref]
        fresh = [each for each in others if each.ref not in self._older]
        if declared := [each for each in fresh or others if each.role in _OPTION_ROLES]:
            return declared
        return [
            each for each in fresh if self._older and each.role not in _TEXT_ROLES and each.name
        ]

    async def _search_box(self, page: ScreenedPage, field: Field) -> int | None:
        if field["kind"] == "text":
            return None if field["readonly"] else self._ref
        boxes = [c.ref for c in _controls(page) if c.role in _TEXT_ROLES and c.ref != self._ref]
        focus = await self._turn.frame_of(self._ref).call("describeFocus")
        if focus.get("kind") == "text" and focus["ref"] in boxes:
            return int(focus["ref"])
        return next((ref for ref in boxes if self._older and ref not in self._older), None)

    async def _type(self, ref: int, text: str) -> None:
        turn = self._turn
        origin = (await turn.frame_of(ref).call("describe", ref))["origin"]
        turn.enforce(turn.rules.gate.check_text(text, destination=origin))
        await enter_text(turn, self._watch, ref, text)

    def _shows(self, page: ScreenedPage, option: marks.Control, before: ScreenedPage) -> bool:
        """A widget shows its choice in or beside itself, perhaps shortened, or somewhere new."""
        if (number := views.line_of(page, self._ref)) is None:
            return True
        label = views.comparable(option.name)
        lines = page.lines[max(0, number - _NEARBY_LINES) : number + _NEARBY_LINES + 1]
        if label in _without_options(" ".join(lines)):
            return True
        if page is before:
            return False
        for control in _controls(page):
            if control.ref == option.ref and {"selected", "checked"} & _states(control):
                return True
            if control.ref == self._ref and _shortens(control, label):
                return True
        now, then = (_without_options(" ".join(each.lines)).count(label) for each in (page, before))
        return now > then


def _states(control: marks.Control) -> set[str]:
    return set(re.findall(r"\w+", control.marked.partition(marks.TAIL)[2]))


def _shortens(control: marks.Control, label: str) -> bool:
    """As +44 stands for United Kingdom +44."""
    shown = [control.name, *marks.ASIDES.findall(control.marked.partition(marks.TAIL)[2])]
    words = [re.findall(r"\w+", views.comparable(each)) for each in shown]
    return any(each and set(each) <= set(re.findall(r"\w+", label)) for each in words)
