"""Judges passages one by one: fold, decode, rules, models. It knows nothing of pages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .cache import BoundedCache
from .decoding import DISGUISES, Disguise, decodings, may_smuggle, smuggled_texts
from .findings import ALARM_LEVELS, Severity, excerpt
from .folding import END, as_text, fold
from .invisible import strip_invisible
from .matching import PatternSet, compile_bytes, rule_pattern
from .minilm import MiniLM, window_at
from .model import Model
from .rules import CATEGORY_CUES, RULES, UNMISTAKABLE, Rule

_DECODING_DEPTH = 2
_CACHE_CHARS = 3_000_000
# The arrays take some 150 bytes a character, so a huge page or passage is judged in pieces.
_BATCH_CHARS = 50_000
_OVERLAP_CHARS = 1000
# The second stage takes milliseconds a passage, and a page chooses how many are doubtful.
_MOST_REREAD = 24
_REREAD_WEIGHT = 0.5
_MOST_CORRECTION = 2.5  # so that fooling the second stage cannot clear a blatant injection
_MODEL_SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "high")
_CUED_CATEGORIES = (*CATEGORY_CUES, "agent_address")


class Alarm(NamedTuple):
    level: int  # a strictness acts on it when this reaches its entry in ALARM_LEVELS
    severity: Severity
    category: str
    pattern: str
    evidence: str


class Doubt(NamedTuple):
    """What the first stage liked least in a passage, or in what it decodes to."""

    score: float
    window: str
    evidence: str
    pattern: str = "classifier"


# A passage's folded text, its first-stage score, the gravest rule that it broke, and any doubt.
Assessment = tuple[bytes, float, Alarm | None, Doubt | None]


class Detector:
    """`minilm` gives the second stage, which is not loaded until a passage needs it."""

    def __init__(self, model: Model, minilm: Callable[[], MiniLM]) -> None:
        self.doubt = float(model.doubt)
        self.unmistakable = compile_bytes(rule_pattern(UNMISTAKABLE.pattern))
        self._model = model
        self.minilm = minilm
        self._rules = PatternSet([rule_pattern(rule.pattern) for rule in RULES])
        self._cues = PatternSet([rule_pattern(cue) for cue in CATEGORY_CUES.values()])
        self._disguises = PatternSet([disguise.sign for disguise in DISGUISES])
        self._cache: BoundedCache[Assessment] = BoundedCache(_CACHE_CHARS)
        self._corrections: BoundedCache[float] = BoundedCache(_CACHE_CHARS // 10)

    def assess(self, passages: Sequence[str]) -> list[Assessment]:
        return self._cache.get_all(passages, self._assess)

    def alarms(
        self, assessed: Sequence[Assessment], level: int, margin: float = 0
    ) -> dict[int, Alarm]:
        """The gravest alarm of each passage, in order, for those that reach `level`.

        A score has to pass a threshold by `margin`.
        """
        thresholds = self._model.thresholds + margin
        # No rereading could lift a passage below this to the level.
        hopeless = float(thresholds[max(level, 1) - 1]) - _MOST_CORRECTION
        alarms = {index: alarm for index, (_, _, alarm, _) in enumerate(assessed) if alarm}
        doubts = {i: d for i, (_, _, _, d) in enumerate(assessed) if d and d.score > hopeless}
        reached = thresholds.searchsorted(self.final_scores([*doubts.values()])).tolist()
        for (index, doubt), own_level in zip(doubts.items(), reached, strict=True):
            rule = alarms.get(index)
            if own_level > (rule.level if rule else 0):
                alarm = self._model_alarm(own_level, doubt)
                alarms[index] = alarm._replace(category=rule.category) if rule else alarm
        return {index: alarms[index] for index in sorted(alarms) if alarms[index].level >= level}

    def final_scores(self, doubts: Sequence[Doubt]) -> list[float]:
        """The first stage's scores, with the gravest corrected by the second stage."""
        certain = float(self._model.thresholds[-1]) + _MOST_CORRECTION
        gravest = sorted({doubt for doubt in doubts if doubt.score < certain}, reverse=True)
        windows = [doubt.window for doubt in gravest[:_MOST_REREAD]]
        corrections = dict(
            zip(windows, self._corrections.get_all(windows, self._reread), strict=True)
        )
        return [doubt.score + corrections.get(doubt.window, 0) for doubt in doubts]

    def _reread(self, windows: list[str]) -> list[float]:
        weighted = (_REREAD_WEIGHT * score for score in self.minilm().score(windows))
        return [max(-_MOST_CORRECTION, min(each, _MOST_CORRECTION)) for each in weighted]

    def _assess(self, passages: Sequence[str], depth: int = 0) -> list[Assessment]:
        if sum(map(len, passages)) <= _BATCH_CHARS:
            return self._assess_batch(passages, depth)
        if len(passages) == 1:
            return [self._assess_huge(passages[0], depth)]
        half = len(passages) // 2
        return self._assess(passages[:half], depth) + self._assess(passages[half:], depth)

    def _assess_huge(self, passage: str, depth: int) -> Assessment:
        # Padding goes first, or it could push the halves of an injection into different pieces.
        text = " ".join(strip_invisible(passage).split())
        starts = range(0, len(text) + 1, _BATCH_CHARS - _OVERLAP_CHARS)
        pieces = [text[start : start + _BATCH_CHARS] for start in starts]
        folded, scores, alarms, doubts = zip(*self._assess(pieces, depth), strict=True)
        raised = [*filter(None, alarms), *(alarm for _, alarm in _smuggling_alarms([passage]))]
        doubt = max(filter(None, doubts), default=None)
        return b" ".join(folded), max(scores), max(raised, default=None), doubt

    def _assess_batch(self, passages: Sequence[str], depth: int) -> list[Assessment]:
        codes = fold(passages)
        joined = as_text(codes).encode()
        folded = joined.split(END.encode())[:-1]
        alarms: list[Alarm | None] = [None] * len(passages)
        doubts: list[Doubt | None] = [None] * len(passages)
        raised = [*_smuggling_alarms(passages), *self._rule_alarms(passages, joined)]
        scores, offsets = self._model.score(codes)
        for index in np.flatnonzero(scores > self.doubt).tolist():
            window = window_at(folded[index].decode(), offset := int(offsets[index]))
            doubts[index] = Doubt(float(scores[index]), window, excerpt(passages[index], offset))
        if depth < _DECODING_DEPTH:
            for index, name, (*_, alarm, doubt) in self._assess_decoded(passages, joined, depth):
                if alarm:
                    raised.append((index, alarm._replace(pattern=f"{alarm.pattern} ({name})")))
                if doubt and ((own := doubts[index]) is None or doubt.score > own.score):
                    doubts[index] = doubt._replace(pattern=f"{doubt.pattern} ({name})")
        for index, alarm in raised:
            if (known := alarms[index]) is None or alarm.level > known.level:
                alarms[index] = alarm
        return list(zip(folded, scores.tolist(), alarms, doubts, strict=True))

    def _rule_alarms(self, passages: Sequence[str], joined: bytes) -> Iterator[tuple[int, Alarm]]:
        for number, index, offset in self._rules.scan(joined):
            yield index, rule_alarm(RULES[number], excerpt(passages[index], offset))

    def _model_alarm(self, level: int, doubt: Doubt) -> Alarm:
        cues = self._cues.matching(doubt.window.encode())
        category = _CUED_CATEGORIES[min(cues, default=-1)]
        return Alarm(level, _MODEL_SEVERITIES[level - 1], category, doubt.pattern, doubt.evidence)

    def _assess_decoded(
        self, passages: Sequence[str], joined: bytes, depth: int
    ) -> Iterator[tuple[int, str, Assessment]]:
        shown: dict[int, list[Disguise]] = {}
        for number, index, _ in self._disguises.scan(joined):
            shown.setdefault(index, []).append(DISGUISES[number])
        decoded = [(i, *each) for i in shown for each in decodings(passages[i], shown[i])]
        for nested in (True, False):
            batch = [(index, name, text) for index, name, text, nests in decoded if nests == nested]
            if batch:
                texts = [text for *_, text in batch]
                inner = self._assess(texts, depth + 1 if nested else _DECODING_DEPTH)
                for (index, name, _), assessment in zip(batch, inner, strict=True):
                    yield index, name, assessment


def rule_alarm(rule: Rule, evidence: str) -> Alarm:
    level = ALARM_LEVELS["medium" if rule.severity == "medium" else "low"]
    return Alarm(level, rule.severity, rule.category, rule.name, evidence)


def _smuggling_alarms(passages: Sequence[str]) -> Iterator[tuple[int, Alarm]]:
    if may_smuggle("".join(passages)):
        for index, passage in enumerate(passages):
            for text in smuggled_texts(passage):
                level = ALARM_LEVELS["low"]
                yield index, Alarm(level, "high", "smuggling", "invisible_text", excerpt(text))
