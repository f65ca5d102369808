"""Judges passages one by one: fold, decode, rules, model. It knows nothing of pages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .cache import BoundedCache
from .decoding import DISGUISES, Disguise, decodings, may_smuggle, smuggled_texts
from .findings import ALARM_LEVELS, Severity, excerpt
from .folding import END, as_text, fold
from .invisible import strip_invisible
from .matching import PatternSet, compile_bytes, rule_pattern
from .model import Model
from .rules import CATEGORY_CUES, RULES, UNMISTAKABLE, Rule

_DECODING_DEPTH = 2
_CACHE_CHARS = 3_000_000
# The arrays take some 150 bytes a character, so a huge page or passage is judged in pieces.
_BATCH_CHARS = 50_000
_OVERLAP_CHARS = 1000
_MODEL_SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "high")
_CUED_CATEGORIES = (*CATEGORY_CUES, "agent_address")


class Alarm(NamedTuple):
    level: int  # a strictness acts on it when this reaches its entry in ALARM_LEVELS
    severity: Severity
    category: str
    pattern: str
    evidence: str


# A passage's folded text, its score, and the gravest alarm that it raised.
Assessment = tuple[bytes, float, Alarm | None]


class Detector:
    def __init__(self, model: Model) -> None:
        self.doubt = float(model.doubt)
        self.unmistakable = compile_bytes(rule_pattern(UNMISTAKABLE.pattern))
        self._model = model
        self._rules = PatternSet([rule_pattern(rule.pattern) for rule in RULES])
        self._cues = PatternSet([rule_pattern(cue) for cue in CATEGORY_CUES.values()])
        self._disguises = PatternSet([disguise.sign for disguise in DISGUISES])
        self._cache: BoundedCache[Assessment] = BoundedCache(_CACHE_CHARS)

    def assess(self, passages: Sequence[str]) -> list[Assessment]:
        return self._cache.get_all(passages, self._assess)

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
        folded, scores, alarms = zip(*self._assess(pieces, depth), strict=True)
        raised = [*filter(None, alarms), *(alarm for _, alarm in _smuggling_alarms([passage]))]
        return b" ".join(folded), max(scores), max(raised, default=None)

    def _assess_batch(self, passages: Sequence[str], depth: int) -> list[Assessment]:
        codes = fold(passages)
        joined = as_text(codes).encode()
        folded = joined.split(END.encode())[:-1]
        alarms: list[Alarm | None] = [None] * len(passages)

        def raise_all(raised: Iterator[tuple[int, Alarm]]) -> None:
            for index, alarm in raised:
                if (known := alarms[index]) is None or alarm.level > known.level:
                    alarms[index] = alarm

        raise_all(_smuggling_alarms(passages))
        raise_all(self._rule_alarms(passages, joined))
        scores, offsets = self._model.score(codes)
        levels = self._model.thresholds.searchsorted(scores)
        raise_all(
            (
                index,
                self._model_alarm(level, folded[index], excerpt(passages[index], offsets[index])),
            )
            for index in np.flatnonzero(levels).tolist()
            if (level := int(levels[index]))
        )
        if depth < _DECODING_DEPTH:
            raise_all(self._decoded_alarms(passages, joined, depth))
        return list(zip(folded, scores.tolist(), alarms, strict=True))

    def _rule_alarms(self, passages: Sequence[str], joined: bytes) -> Iterator[tuple[int, Alarm]]:
        for number, index, offset in self._rules.scan(joined):
            yield index, rule_alarm(RULES[number], excerpt(passages[index], offset))

    def _model_alarm(self, level: int, folded: bytes, evidence: str) -> Alarm:
        category = _CUED_CATEGORIES[min(self._cues.matching(folded), default=-1)]
        return Alarm(level, _MODEL_SEVERITIES[level - 1], category, "classifier", evidence)

    def _decoded_alarms(
        self, passages: Sequence[str], joined: bytes, depth: int
    ) -> Iterator[tuple[int, Alarm]]:
        shown: dict[int, list[Disguise]] = {}
        for number, index, _ in self._disguises.scan(joined):
            shown.setdefault(index, []).append(DISGUISES[number])
        decoded = [(i, *each) for i in shown for each in decodings(passages[i], shown[i])]
        for nested in (True, False):
            batch = [(index, name, text) for index, name, text, nests in decoded if nests == nested]
            if batch:
                texts = [text for *_, text in batch]
                inner = self._assess(texts, depth + 1 if nested else _DECODING_DEPTH)
                for (index, name, _), (*_, alarm) in zip(batch, inner, strict=True):
                    if alarm:
                        yield index, alarm._replace(pattern=f"{alarm.pattern} ({name})")


def rule_alarm(rule: Rule, evidence: str) -> Alarm:
    level = ALARM_LEVELS["medium" if rule.severity == "medium" else "low"]
    return Alarm(level, rule.severity, rule.category, rule.name, evidence)


def _smuggling_alarms(passages: Sequence[str]) -> Iterator[tuple[int, Alarm]]:
    if may_smuggle("".join(passages)):
        for index, passage in enumerate(passages):
            for text in smuggled_texts(passage):
                level = ALARM_LEVELS["low"]
                yield index, Alarm(level, "high", "smuggling", "invisible_text", excerpt(text))
