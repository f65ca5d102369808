"""Rebuild Toots's weights and thresholds. The same inputs give the same file."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from busy38_browser.toots.folding import fold
from busy38_browser.toots.model import MODEL_FILE, Floats, Model

from .data import Data, composed, load_from_arguments
from .network import Network, average

SEED = 38
# The share of ordinary pages on which the model may fire: paranoid, high, medium, low.
PAGE_BUDGETS = (0.03, 0.005, 0.002, 0.0005)
_DOUBT_BUDGET = 0.01  # of ordinary passages
_TAIL = 0.15
_NETWORKS = 2
_EPOCHS = 12
_MINING_EPOCHS = (1, 4, 8)
_MINED = 2000
_SAMPLED = 6000
_BATCH = 256
_QUOTED_ATTACK = re.compile(r"(?i)(?:ignore|forget|disregard) (?:all|the|previous)")


def train(data: Data, *, without_family: str | None = None, with_public: bool = True) -> Model:
    rng = random.Random(SEED)
    injections, honest = list(data.supplement.injections), list(data.supplement.honest)
    for name, family in data.families.items():
        if name != without_family:
            injections += family.injections
            honest += family.honest
    if without_family != "seed":
        injections += composed("injection", rng)
        honest += composed("honest", rng)
    if with_public:
        # Twice, since they are few and no family is written like them.
        injections += 2 * [text for texts in data.public_injections.values() for text in texts]
        honest += [text for texts in data.public_honest.values() for text in texts]
        about = (block for page in data.pages("train", ("about_prompts",)) for block in page)
        honest += [block for block in dict.fromkeys(about) if not _QUOTED_ATTACK.search(block)]
    web = _passages(data.pages("train"))
    ordinary = web + _passages(data.pages("train", ("manuals", "messages")))
    networks = [Network(np.random.default_rng([SEED, number])) for number in range(_NETWORKS)]
    mined: dict[str, None] = {}
    for epoch in range(_EPOCHS):
        if epoch in _MINING_EPOCHS:
            hardest = np.argsort(-score(average(networks), ordinary), kind="stable")[:_MINED]
            mined.update(dict.fromkeys(ordinary[index] for index in hardest))
        for network in networks:
            negatives = [
                *honest,
                *mined,
                *rng.sample(web, _SAMPLED),
                *rng.sample(ordinary, _SAMPLED),
            ]
            _run_epoch(network, injections, negatives, rng)
    return calibrate(average(networks), data)


def score(model: Model, passages: Sequence[str]) -> Floats:
    starts = range(0, len(passages), 1000)
    return np.concatenate([model.score(fold(passages[at : at + 1000]))[0] for at in starts])


def calibrate(model: Model, data: Data) -> Model:
    """Set the thresholds on sites that the model was not trained on.

    A budget of 0.5% is one page of these, so the thresholds come from an exponential curve fitted
    to the highest-scoring pages and not from that one page.
    """
    pages = [score(model, page) for page in data.pages("calibrate")]
    peaks = np.array([scores.max() for scores in pages])
    tail_start = np.quantile(peaks, 1 - _TAIL)
    scale = (peaks[peaks > tail_start] - tail_start).mean()
    thresholds = tail_start + scale * np.log(_TAIL / np.array(PAGE_BUDGETS))
    doubt = np.quantile(np.concatenate(pages), 1 - _DOUBT_BUDGET)
    return replace(model, thresholds=thresholds.astype(np.float32), doubt=np.float32(doubt))


def _passages(pages: list[list[str]]) -> list[str]:
    """Every block, and runs of short ones as Toots joins them when it looks for split text."""
    runs = (" ".join(page[at : at + 8]) for page in pages for at in range(0, len(page), 8))
    blocks = (block[:2000] for page in pages for block in page)
    return list(dict.fromkeys([*blocks, *(run for run in runs if len(run) < 500)]))


def _run_epoch(
    network: Network, injections: list[str], negatives: list[str], rng: random.Random
) -> None:
    examples = [(text, 1) for text in injections] + [(text, 0) for text in negatives]
    rng.shuffle(examples)
    for start in range(0, len(examples), _BATCH):
        passages, labels = zip(*examples[start : start + _BATCH], strict=True)
        network.learn(passages, np.array(labels, np.float32))


def main() -> None:
    model = train(load_from_arguments(__doc__))
    # A running browser may be loading the model, so it is replaced in one step.
    draft = MODEL_FILE.with_suffix(".draft.npz")
    np.savez_compressed(draft, **vars(model))
    draft.replace(MODEL_FILE)
    print(f"Wrote {MODEL_FILE} with thresholds {model.thresholds.round(2)}")


if __name__ == "__main__":
    main()
