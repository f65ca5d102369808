"""The table of solvers, and ways to read a task's instruction."""

from __future__ import annotations

import re
from collections.abc import Callable

from scripted import Agent, Stuck

# Given the snapshot taken as the episode starts.
Solver = Callable[[Agent, str], object]
SOLVERS: dict[str, Solver] = {}


def solves(*tasks: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks, solver))
        return solver

    return register


def read(pattern: str, text: str) -> re.Match[str]:
    if found := re.search(pattern, text):
        return found
    raise Stuck(f"the reply has nothing like {pattern}")


def lines_of(reply: str) -> list[str]:
    """A snapshot's lines from the instruction on, without the fence and the title."""
    return reply[read(r"<http.*>\n", reply).end() :].splitlines()[:-1]


def instruction(page: str) -> str:
    return lines_of(page)[0]


def quoted(page: str) -> list[str]:
    return re.findall(r'"([^"]*)"', instruction(page))


def ordinal(pattern: str, page: str) -> int:
    """As an index: the 2nd is 1."""
    return int(read(rf"(\d+)(?:st|nd|rd|th) {pattern}", page)[1]) - 1


def submit(agent: Agent) -> None:
    agent.click("Submit")
