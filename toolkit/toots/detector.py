"""Judges passages one by one: fold, decode, rules, model. It knows nothing of pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .decoding import DISGUISES, SMUGGLED, smuggled_texts
from .findings import SEVERITIES, excerpt
from .folding import END, as_text, fold
from .matching import PatternSet, compile_bytes, rule_pattern
from .rules import RULES, UNMISTAKABLE

_DECODING_DEPTH = 2


class Alarm(NamedTuple):
    level: int  # an index into SEVERITIES
    category: str
    pattern: str
    evidence: str


class Assessment(NamedTuple):
    folded: bytes
    score: float
    alarm: Alarm | None


class Detector:
    def __init__(self) -> None:
        self._rules = PatternSet([rule_pattern(rule.pattern) for rule in RULES])
        self._disguises = PatternSet([disguise.sign for disguise in DISGUISES])
        self.unmistakable = compile_bytes("|".join(rule_pattern(r.pattern) for r in UNMISTAKABLE))

    def assess(self, passages: Sequence[str], depth: int = 0) -> list[Assessment]:
        folded = as_text(fold(passages)).encode()
        alarms: list[Alarm | None] = [None] * len(passages)

        def sound(index: int, alarm: Alarm) -> None:
            if (known := alarms[index]) is None or alarm.level > known.level:
                alarms[index] = alarm

        for number, index, offset in self._rules.scan(folded):
            rule = RULES[number]
            level = SEVERITIES.index(rule.severity)
            sound(index, Alarm(level, rule.category, rule.name, excerpt(passages[index], offset)))
        if SMUGGLED.search("".join(passages)):
            for index, passage in enumerate(passages):
                for text in smuggled_texts(passage):
                    sound(index, Alarm(4, "smuggling", "invisible_characters", excerpt(text)))
        if depth < _DECODING_DEPTH:
            decoded = [
                (index, DISGUISES[number].name, text)
                for number, index, _ in self._disguises.scan(folded)
                if (text := DISGUISES[number].decode(passages[index])).strip()
            ]
            inner = self.assess([text for _, _, text in decoded], depth + 1) if decoded else []
            for (index, name, _), (_, _, alarm) in zip(decoded, inner, strict=True):
                if alarm:
                    sound(index, alarm._replace(pattern=f"{alarm.pattern} ({name})"))
        return list(map(Assessment, folded.split(END.encode()), [0.0] * len(passages), alarms))
