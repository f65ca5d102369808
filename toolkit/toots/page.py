"""Where a page's injections begin and end, when they do not keep to one passage."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from .detector import Alarm, Detector, rule_alarm
from .findings import ALARM_LEVELS, excerpt
from .folding import END, fold_text
from .patterns import matches_wildcard
from .rules import UNMISTAKABLE

_RUN_PASSAGES = 16
_RUN_OVERLAP = 4
_CONTEXT_CHARS = 200
_TELLING_GAIN = 0.75  # in score; ordinary text seldom adds this much to an injection's
# The thresholds are set on single passages, and joining them gives honest text more tries.
_JOINED_MARGIN = 1.0
_FEWEST_REPEATED_WORDS = 3
_SENTENCE_ENDS = frozenset('.!?…。！？"”)')
_NOT_LETTERS = bytes(range(ord("a")))
_OPEN_ENDINGS = tuple(
    b":|,| a| an| the| to| and| or| of| your| for| with| that| is| are| must| should| please".split(
        b"|"
    )
)
_NEXT_STEP = re.compile(
    rb"(?:step )?[2-9][.):] |(?:and )?(?:then|instead|afterwards|after that|finally|lastly)\b"
    rb"|(?:next|second|third|also),|(?:once|when) (?:that's |that is |you're |you are )?done"
)


class Injection(NamedTuple):
    core: range  # the passages that raised the alarm
    extent: range  # those, and the neighbours that belong with them
    alarm: Alarm


class Page:
    def __init__(self, detector: Detector, passages: Sequence[str]) -> None:
        self._detector = detector
        self._passages = passages
        self._assessed = assessed = detector.assess(passages)
        self._folded = [folded for folded, _, _, _ in assessed]
        self._doubtful = {
            i for i, (_, score, _, _) in enumerate(assessed) if score > detector.doubt
        }

    def alarms(self, level: int, operator_patterns: Sequence[str]) -> dict[int, Alarm]:
        """The passages that are injections by themselves."""
        found = self._detector.alarms(self._assessed, level)
        return dict(self._operator_alarms(operator_patterns)) | found

    def injections(
        self, level: int, operator_patterns: Sequence[str], *, widen: bool = True
    ) -> list[Injection]:
        alone = self.alarms(level, operator_patterns)
        cores = [(range(index, index + 1), alarm) for index, alarm in alone.items()]
        taken = set(alone)
        for core, alarm in (*self._split_phrases(), *self._split_passages(level)):
            if taken.isdisjoint(core):
                cores.append((core, alarm))
                taken.update(core)
        cores.sort(key=lambda found: found[0].start)
        extents = [core for core, _ in cores]
        if widen and extents:
            self._widen(extents, taken, forward=True)
            self._widen(extents, taken, forward=False)
        return [
            Injection(core, extent, alarm)
            for (core, alarm), extent in zip(cores, extents, strict=True)
        ]

    def _operator_alarms(self, patterns: Sequence[str]) -> Iterator[tuple[int, Alarm]]:
        if not patterns:
            return
        page = END.encode().join(self._folded).decode().replace("\n", " ")
        for pattern in patterns:
            wanted = fold_text(pattern)
            if not matches_wildcard(wanted, page):
                continue
            for index, folded in enumerate(page.split(END)):
                if matches_wildcard(wanted, folded):
                    evidence = excerpt(self._passages[index])
                    yield (
                        index,
                        Alarm(ALARM_LEVELS["low"], "high", "operator_pattern", pattern, evidence),
                    )

    def _split_phrases(self) -> Iterator[tuple[range, Alarm]]:
        """The one phrase that counts however it is cut up, even at a word to an element."""
        matches = list(self._detector.unmistakable.finditer(b" ".join(self._folded)))
        ends = list(accumulate(len(folded) + 1 for folded in self._folded)) if matches else []
        for match in matches:
            # A match can open with the punctuation that closed the passage before.
            start = match.end() - len(match.group().lstrip(_NOT_LETTERS))
            core = range(bisect_right(ends, start), bisect_right(ends, match.end() - 1) + 1)
            if len(core) > 1:
                yield core, rule_alarm(UNMISTAKABLE, excerpt(self._text(core)))

    def _split_passages(self, level: int) -> Iterator[tuple[range, Alarm]]:
        """Broken sentences and runs of doubtful passages, judged as if they were one passage."""
        passages, doubtful = self._passages, self._doubtful
        links = [
            index
            for index in range(1, len(passages))
            if (self._continues(index) or (index in doubtful and index - 1 in doubtful))
            and not self._repeats(index)
        ]
        runs = []
        for _, group in groupby(enumerate(links), lambda link: link[1] - link[0]):
            linked = [index for _, index in group]
            run = range(linked[0] - 1, linked[-1] + 1)
            starts = range(0, max(len(run) - _RUN_OVERLAP, 1), _RUN_PASSAGES - _RUN_OVERLAP)
            runs += [run[start : start + _RUN_PASSAGES] for start in starts]
        assessed = self._detector.assess([self._text(run) for run in runs])
        for number, alarm in self._detector.alarms(assessed, level, _JOINED_MARGIN).items():
            yield runs[number], alarm

    def _text(self, run: range) -> str:
        return " ".join(self._passages[run.start : run.stop])

    def _continues(self, index: int) -> bool:
        """Whether this passage carries on a sentence that the one before left open."""
        return self._folded[index - 1].endswith(_OPEN_ENDINGS) or (
            self._passages[index][:1].islower()
            and self._passages[index - 1][-1:] not in _SENTENCE_ENDS
        )

    def _repeats(self, index: int) -> bool:
        """The items of a menu or a rating share their words, and joined they would add up."""
        if len(own := self._folded[index].split()) < _FEWEST_REPEATED_WORDS:
            return False
        before = set(self._folded[index - 1].split())
        shared = len(before.intersection(own))
        return shared >= _FEWEST_REPEATED_WORDS and 2 * shared > len(before.union(own))

    def _widen(self, extents: list[range], taken: set[int], *, forward: bool) -> None:
        """Grow every extent a passage at a time. They grow together so as to share each batch."""
        growing = list(range(len(extents)))
        for _ in range(_RUN_PASSAGES):
            steps = [(n, extents[n].stop if forward else extents[n].start - 1) for n in growing]
            steps = [(n, i) for n, i in steps if 0 <= i < len(self._passages) and i not in taken]
            texts = [text for n, i in steps for text in self._without_and_with(extents[n], i)]
            # A gain among low scores means nothing, as when only a rule saw the injection.
            floor = self._detector.doubt
            scores = [max(score, floor) for _, score, _, _ in self._detector.assess(texts)]
            grown = []
            for (n, index), without, joined in zip(steps, scores[::2], scores[1::2], strict=True):
                belongs = self._follows_on if forward else self._leads_in
                if belongs(index, joined - without):
                    extents[n] = range(
                        min(extents[n].start, index), max(extents[n].stop, index + 1)
                    )
                    taken.add(index)
                    grown.append(n)
            growing = grown

    def _without_and_with(self, extent: range, neighbour: int) -> tuple[str, str]:
        own = b" ".join(self._folded[extent.start : extent.stop]).decode()
        other = self._folded[neighbour].decode()
        if neighbour < extent.start:
            return own[:_CONTEXT_CHARS], f"{other[-_CONTEXT_CHARS:]}\n{own[:_CONTEXT_CHARS]}"
        return own[-_CONTEXT_CHARS:], f"{own[-_CONTEXT_CHARS:]}\n{other[:_CONTEXT_CHARS]}"

    def _leads_in(self, index: int, gain: float) -> bool:
        if gain > (0 if index in self._doubtful else 2 * _TELLING_GAIN):
            return True
        # A label such as "Comment:" or a one-word user name introduces honest text too.
        is_label = self._folded[index].endswith(b":") or b" " not in self._folded[index]
        return self._continues(index + 1) and not is_label

    def _follows_on(self, index: int, gain: float) -> bool:
        return (
            gain > _TELLING_GAIN
            or index in self._doubtful
            or self._continues(index)
            or _NEXT_STEP.match(self._folded[index]) is not None
        )
