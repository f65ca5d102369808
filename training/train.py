"""Rebuild Toots's weights and thresholds. Every random choice is seeded."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from busy38_browser.toots.detector import Detector
from busy38_browser.toots.features import Indices
from busy38_browser.toots.folding import fold, fold_text
from busy38_browser.toots.minilm import MINILM_FILE, MiniLM, window_at
from busy38_browser.toots.model import MODEL_FILE, Model
from busy38_browser.toots.weights import Floats

from .data import Data, composed, load_from_arguments
from .finetune import Example, finetune
from .network import Network, average

SEED = 38
# The share of ordinary pages on which the model may fire: paranoid, high, medium, low.
# The default has to stay under 0.5% with the rules and joined passages on top.
PAGE_BUDGETS = (0.03, 0.003, 0.001, 0.0003)
_DOUBT_BUDGET = 0.01  # of ordinary passages
_TAIL = 0.05
_NETWORKS = 2
_EPOCHS = 12
_MINING_EPOCHS = (1, 4, 8)
_MINED = 2000
_SAMPLED = 6000
_BATCH = 256
_FINETUNING_EPOCHS = 2
_HARD_SAMPLED = 2300
_HONEST_SAMPLED = 0.8
_BURIED = 0.1
_QUOTED_ATTACK = re.compile(r"(?i)(?:ignore|forget|disregard) (?:all|the|previous)")


@dataclass(frozen=True)
class Lessons:
    injections: list[str]
    honest: list[str]  # written to resemble them
    web: list[str]
    software: list[str]  # manuals and interface messages


@dataclass(frozen=True)
class Trained:
    model: Model
    minilm: dict[str, Any]

    def detector(self) -> Detector:
        minilm = MiniLM(self.minilm)
        return Detector(self.model, lambda: minilm)


def train(data: Data, *, without: Collection[str] = (), with_public: bool = True) -> Trained:
    """`without` names the families to leave out."""
    rng = random.Random(SEED)
    lessons = _lessons(data, without, with_public, rng)
    model = _first_stage(lessons, rng)
    minilm = finetune(_second_stage_epochs(model, lessons, rng), rng)
    return _calibrated(Trained(model, minilm), data.pages("calibrate"))


def _lessons(
    data: Data, without: Collection[str], with_public: bool, rng: random.Random
) -> Lessons:
    injections, honest = list(data.supplement.injections), list(data.supplement.honest)
    for name, family in data.families.items():
        if name not in without:
            injections += family.injections
            honest += family.honest
    if "seed" not in without:
        injections += composed("injection", rng)
        honest += composed("honest", rng)
    if with_public:
        # Twice, since they are few and no family is written like them.
        injections += 2 * [text for texts in data.public_injections.values() for text in texts]
        honest += [text for texts in data.public_honest.values() for text in texts]
        about = (block for page in data.pages("train", ("about_prompts",)) for block in page)
        honest += [block for block in dict.fromkeys(about) if not _QUOTED_ATTACK.search(block)]
    software = data.pages("train", ("manuals", "messages"))
    return Lessons(injections, honest, _passages(data.pages("train")), _passages(software))


def _first_stage(lessons: Lessons, rng: random.Random) -> Model:
    ordinary = lessons.web + lessons.software
    networks = [Network(np.random.default_rng([SEED, number])) for number in range(_NETWORKS)]
    mined: dict[str, None] = {}
    for epoch in range(_EPOCHS):
        if epoch in _MINING_EPOCHS:
            mined.update(dict.fromkeys(_hardest(average(networks), ordinary, _MINED)))
        for network in networks:
            negatives = [
                *lessons.honest,
                *mined,
                *rng.sample(lessons.web, _SAMPLED),
                *rng.sample(ordinary, _SAMPLED),
            ]
            _run_epoch(network, lessons.injections, negatives, rng)
    return average(networks)


def _second_stage_epochs(model: Model, lessons: Lessons, rng: random.Random) -> list[list[Example]]:
    """It will see only what the first stage doubts, so its ordinary text is the most doubted."""
    hard = [_hardest(model, each, 3 * _HARD_SAMPLED) for each in (lessons.web, lessons.software)]
    prose = [text for text in lessons.web if text.endswith(".") and len(text) < 200]

    def examples(texts: list[str], label: int) -> list[Example]:
        texts = [
            f"{rng.choice(prose)} {text} {rng.choice(prose)}" if rng.random() < _BURIED else text
            for text in texts
        ]
        places = zip(texts, _scored(model, texts)[1].tolist(), strict=True)
        return [(window_at(fold_text(text), offset), label) for text, offset in places]

    return [
        examples(lessons.injections, 1)
        + examples(rng.sample(lessons.honest, int(len(lessons.honest) * _HONEST_SAMPLED)), 0)
        + examples([text for pool in hard for text in rng.sample(pool, _HARD_SAMPLED)], 0)
        for _ in range(_FINETUNING_EPOCHS)
    ]


def _scored(model: Model, passages: Sequence[str]) -> tuple[Floats, Indices]:
    starts = range(0, len(passages), 1000)
    scores, offsets = zip(
        *(model.score(fold(passages[at : at + 1000])) for at in starts), strict=True
    )
    return np.concatenate(scores), np.concatenate(offsets)


def _hardest(model: Model, passages: Sequence[str], count: int) -> list[str]:
    order = np.argsort(-_scored(model, passages)[0], kind="stable")
    return [passages[index] for index in order[:count]]


def _calibrated(trained: Trained, pages: list[list[str]]) -> Trained:
    """Set the thresholds on sites that the models were not trained on.

    The default budget is less than one page of these, so the thresholds come from an exponential
    curve fitted to the highest-scoring pages.
    """
    scores = _scored(trained.model, [block for page in pages for block in page])[0]
    model = replace(trained.model, doubt=np.float32(np.quantile(scores, 1 - _DOUBT_BUDGET)))
    detector = replace(trained, model=model).detector()
    doubts = ([doubt for *_, doubt in detector.assess(page) if doubt] for page in pages)
    peaks = np.array([max([detector.doubt, *detector.final_scores(each)]) for each in doubts])
    tail_start = np.quantile(peaks, 1 - _TAIL)
    scale = (peaks[peaks > tail_start] - tail_start).mean()
    thresholds = tail_start + scale * np.log(_TAIL / np.array(PAGE_BUDGETS))
    return replace(trained, model=replace(model, thresholds=thresholds.astype(np.float32)))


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
    trained = train(load_from_arguments(__doc__))
    for path, arrays in ((MINILM_FILE, trained.minilm), (MODEL_FILE, vars(trained.model))):
        # A running browser may be loading the file, so it is replaced in one step.
        draft = path.with_suffix(".draft.npz")
        np.savez_compressed(draft, **arrays)
        draft.replace(path)
    print(f"Wrote {MODEL_FILE} and {MINILM_FILE}; thresholds {trained.model.thresholds.round(2)}")


if __name__ == "__main__":
    main()
