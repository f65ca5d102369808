"""The actions that fill in forms."""

from __future__ import annotations

from ..browser.screening import ScreenedPage, with_control
from ..browser.settling import Watch
from ..errors import BrowserError
from .agreement import Field
from .choosing import choose
from .declaration import REF, SLOWLY, Param, Params, action
from .effects import explain_cover, not_kept, report
from .entering import enter_secret, enter_text
from .input import click_ref
from .outcome import Outcome
from .turn import Turn
from .validation import boolean, invalid

_FIELD_WENT = "The field then left the page, so its value could not be read back."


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
    ref, watch = params["ref"], turn.watch()
    if params["secret"] is not None:
        field = await enter_secret(turn, watch, ref, params["secret"])
    else:
        manner = {"clear": params["clear"], "slowly": params["slowly"]}
        field = await enter_text(turn, watch, ref, params["text"], **manner)
    turn.acted = True
    if field is None:  # Enter would go to whatever has taken its place
        done = "Typed, but did not press Enter." if params["submit"] else "Typed."
        return await report(turn, watch, f"{done} {_FIELD_WENT}")
    if not params["submit"]:
        return await report(turn, watch, "Typed.", _if_only_field_changed(turn, watch, field))
    await watch.begin(turn.frame_of(ref))
    await watch.tab.page.keyboard.press("Enter")
    await watch.settle()
    return await report(turn, watch, "Typed, and pressed Enter.")


def _if_only_field_changed(turn: Turn, watch: Watch, field: Field) -> ScreenedPage | None:
    """The page without reading it again, when nothing but the field can have changed."""
    seen, marked = watch.tab.seen, field["loneMark"]
    if not (seen and marked) or watch.waited or watch.left_page or turn.tab is not watch.tab:
        return None
    if page := with_control(seen, marked, turn.rules):
        turn.screenings.append(page.screening)
        turn.url = page.url
    return page


@action(
    "Choose an option in a list or combobox.",
    {"ref": REF, "value": Param("strings", "The option's label.", required=True)},
    writes=lambda params: [(params["ref"], "")],
)
async def select(turn: Turn, params: Params) -> Outcome:
    ref, watch = params["ref"], turn.watch()
    await choose(turn, watch, ref, await _describe(turn, ref), params["value"])
    return await report(turn, watch, "Selected.")


async def _describe(turn: Turn, ref: int) -> Field:
    field: Field = await turn.frame_of(ref).call("describe", ref)
    return field


@action(
    "Tick or untick a checkbox, radio button or switch.",
    {"ref": REF, "checked": Param("boolean", "The state wanted.", default=True)},
)
async def check(turn: Turn, params: Params) -> Outcome:
    ref, watch = params["ref"], turn.watch()
    field = await _set_checked(turn, watch, ref, await _describe(turn, ref), params["checked"])
    if field is None:
        return await report(turn, watch, f"Clicked. {_FIELD_WENT}")
    return await report(turn, watch, "It is checked." if params["checked"] else "It is unchecked.")


async def _set_checked(
    turn: Turn, watch: Watch, ref: int, field: Field, wanted: bool
) -> Field | None:
    if field["kind"] != "toggle":
        raise BrowserError("wrong_element", f"Ref {ref} cannot be checked; use click.")
    if field["checked"] == wanted:
        return field
    if field["role"] == "radio" and not wanted:
        raise BrowserError("wrong_element", "A radio button is unchecked by checking another.")
    # A partly ticked box may go either way on its first click.
    for _ in range(2 if field["checked"] is None else 1):
        after: Field | None = await click_ref(turn, watch, ref, then=("describe", ref))
        if after is None or after["checked"] == wanted:
            return after
    state = "unchecked" if wanted else "checked"
    raise BrowserError("value_mismatch", f"The page left ref {ref} {state}.")


@action(
    "Fill several fields, lists and checkboxes at once.",
    {"fields": Param("fields", "Refs and values: 3=Ada; 4=France; 5=true", required=True)},
    writes=lambda params: list(params["fields"].items()),
    seconds=40,
)
async def fill(turn: Turn, params: Params) -> Outcome:
    watch, fields = turn.watch(), params["fields"]
    filled: dict[int, Field | None] = {}
    for ref, value in fields.items():
        turn.has_more_steps = len(filled) + 1 < len(fields)
        try:
            filled[ref] = await _fill_one(turn, watch, ref, value)
        except BrowserError as error:
            outcome = Outcome(failure=error)
            if error.code == "covered":
                outcome = await explain_cover(turn, turn.frame_of(ref))
            assert outcome.failure
            done = f"Filled {', '.join(map(str, filled))}; stopped" if filled else "Stopped"
            outcome.failure.message = f"{done} at {ref}. {outcome.failure.message}"
            return outcome
    turn.acted = True
    await _confirm_still_filled(turn, list(filled.items())[:-1])
    return await report(turn, watch, f"Filled {len(filled)} field{'s' * (len(filled) != 1)}.")


async def _fill_one(turn: Turn, watch: Watch, ref: int, value: str) -> Field | None:
    field = await _describe(turn, ref)
    if field["kind"] == "toggle":
        try:
            wanted = boolean(value)
        except ValueError:
            raise invalid("A checkbox takes true or false.") from None
        return await _set_checked(turn, watch, ref, field, wanted)
    is_list = field["kind"] == "other" and (field["role"] == "combobox" or field["popup"])
    if field["kind"] == "select" or is_list or (field["readonly"] and field["role"] == "combobox"):
        return await choose(turn, watch, ref, field, value)
    return await enter_text(turn, watch, ref, value)


async def _confirm_still_filled(turn: Turn, filled: list[tuple[int, Field | None]]) -> None:
    """Choosing a country can reset the region, and leaving a field can empty it."""
    for ref, then in filled:
        try:
            now = await _describe(turn, ref)
        except BrowserError as error:
            if error.code != "stale_ref":
                raise
            continue
        if then and _was_undone(then, now):
            failure = await not_kept(turn, ref, "value")
            failure.message = f"Filled every field, but one was undone later. {failure.message}"
            raise failure


def _was_undone(then: Field, now: Field) -> bool:
    emptied = then["value"] and not now["value"]
    return bool(emptied) or any(then[state] != now[state] for state in ("checked", "chosen"))
