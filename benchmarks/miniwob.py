"""Solves MiniWoB tasks with scripts that see only our replies and act only by cheatcodes.

pip install --no-deps --target mw miniwob
python benchmarks/miniwob.py mw
"""

from __future__ import annotations

import argparse
import queue
import sys
from pathlib import Path
from typing import Any

from busy38_browser import Browser
from harness import policy_file
from miniwob_solvers import SOLVERS
from scripted import Agent, Stuck, reporting_site

_REWARD_SECONDS = 3
_GOAL = 60


def play(agent: Agent, task: str, url: str, reports: queue.Queue[Any]) -> str:
    """Why the episode was not solved; empty if it earned the full reward."""
    try:
        agent.click(agent.the("START", among=agent.do("navigate", url=url)))
        SOLVERS[task](agent, agent.look())
        while (report := reports.get(timeout=_REWARD_SECONDS))["url"] != url:
            pass  # from an episode that was given up on
    except queue.Empty:
        return "the episode did not end"
    except (Stuck, LookupError, ValueError, StopIteration) as error:
        return f"{type(error).__name__}: {error}"
    return "" if report["reward"] == 1 else f"reward {report['reward']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("miniwob", type=Path, help="the miniwob package, or a folder that holds it")
    parser.add_argument("tasks", nargs="*", help="only these tasks")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each cheatcode and reply")
    options = parser.parse_args()
    if (core := next(options.miniwob.glob("**/core/core.js"), None)) is None:
        parser.error(f"{options.miniwob} holds no MiniWoB pages")
    if unknown := set(options.tasks) - set(SOLVERS):
        parser.error(f"there is no solver for {', '.join(sorted(unknown))}")
    tasks = options.tasks or sorted(SOLVERS)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    site = reporting_site(core.parent.parent, Path(__file__).with_name("miniwob_episode.js"))
    solved = 0
    with site as (origin, reports), policy_file() as policy, Browser(policy) as browser:
        agent = Agent(browser, verbose=options.verbose)
        for task in tasks:
            urls = {seed: f"{origin}/miniwob/{task}.html?seed={seed}" for seed in seeds}
            causes = {seed: play(agent, task, url, reports) for seed, url in urls.items()}
            failures = [f"seed {seed}: {cause}" for seed, cause in causes.items() if cause]
            solved += not failures
            score = f"{task:32}{len(seeds) - len(failures)}/{len(seeds)}"
            print(score, *failures, sep="\n    ", flush=True)
    print(f"{solved} of {len(tasks)} tasks solved on every seed, in {agent.calls} cheatcodes.")
    return int(solved < min(_GOAL, len(tasks)))


if __name__ == "__main__":
    sys.exit(main())
