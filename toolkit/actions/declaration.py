"""How an action is declared. Validation, help, MCP, tool_spec.yaml and the docs all read this."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from .outcome import Outcome
    from .turn import Turn

# The guard checks a parameter by its kind: `url`, `script` and `path` cannot go unchecked.
Kind = Literal[
    "string", "boolean", "integer", "number", "duration", "ref", "url", "script", "path",
    "json", "fields", "strings", "name",
]  # fmt: skip
Params = Mapping[str, Any]
# Text that an action would write to the page, and the ref that receives it (None: the focus).
Writes = Callable[[Params], list[tuple[int | None, str]]]
Run = Callable[["Turn", Params], Awaitable["Outcome"]]


@dataclass(frozen=True)
class Param:
    kind: Kind
    description: str
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None

    @property
    def json_type(self) -> str:
        """A kind that takes several types can always be written as a string."""
        if self.kind in ("boolean", "integer", "number"):
            return self.kind
        return "integer" if self.kind == "ref" else "string"

    @property
    def explanation(self) -> str:
        """The description, and what the rest of the declaration adds to it."""
        facts = [self.description if self.description.endswith(".") else f"{self.description}."]
        if self.choices:
            facts.append(f"One of {', '.join(self.choices)}.")
        if self.bounds:
            facts.append(f"From {self.bounds[0]} to {self.bounds[1]}.")
        if self.default is not None:
            facts.append(f"Default: {str(self.default).lower()}.")
        return " ".join(facts)


SESSION = Param("name", "Isolated session to use.", default="default")
TIMEOUT = Param("duration", "Milliseconds, or with a unit: 30s.")
REF = Param("ref", "The element's ref.", required=True)
MAX_CHARS = Param("integer", "Longest reply.", default=12_000, bounds=(100, 1_000_000))
PAGE = Param("integer", "Which page of a long reply.", default=1, bounds=(1, 1_000_000))
SLOWLY = Param("boolean", "At a person's pace.", default=False)
COMMON = {"session": SESSION, "timeout": TIMEOUT}


@dataclass(frozen=True)
class Action:
    """Every action also takes the COMMON parameters. `seconds` is its default timeout."""

    name: str
    description: str
    run: Run
    params: Mapping[str, Param]
    returns: str = "What changed on the page."
    permission: str = "browser:control"
    seconds: float = 20
    writes: Writes | None = None
    one_of: tuple[str, ...] = ()
    starts_browser: bool = False
    # `status`, `help` and `close` have to answer while the session's page is stuck.
    waits_for_turn: bool = True

    @property
    def all_params(self) -> dict[str, Param]:
        return {**self.params, **{n: p for n, p in COMMON.items() if n not in self.params}}


@dataclass
class Call:
    """What a hook sees. `params` are validated and hold the defaults."""

    action: str
    params: dict[str, Any] = field(default_factory=dict)
    # Whether the agent writes cheatcodes or calls tools, so that `help` teaches the right one.
    as_cheatcode: bool = False

    @property
    def session(self) -> str:
        return str(self.params.get("session", SESSION.default))


ACTIONS: dict[str, Action] = {}


def action(description: str, params: Mapping[str, Param], **traits: Any) -> Callable[[Run], Action]:
    def declare(run: Run) -> Action:
        return Action(run.__name__.rstrip("_"), description, run, params, **traits)

    return declare
