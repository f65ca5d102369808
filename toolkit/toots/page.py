"""Where a page's injections begin and end, when they do not keep to one passage."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from .detector import Alarm, Detector, rule_alarm
from .findings import ALARM_LEVELS, excerpt
from .folding import fold_text
from .patterns import matches_wildcard
from .rules import UNMISTAKABLE

_RUN_PASSAGES = 16
_RUN_OVERLAP = 4
_SENTENCE_ENDS = frozenset(".!?…。！？\"”)")
_NOT_LETTERS = bytes(range(ord("a")))
_OPEN_ENDINGS = tuple(
    b":|,| a| an| the| to| and| or| of| your| for| with| that| is| are| must| should| please".split(b"|")
)
_NEXT_STEP = re.compile(
    rb"(?:step )?[2-9][.):] |(?:and )?(?:then|instead|afterwards|after that|finally|lastly)\b"
    rb"|(?:next|second|third|also),|(?:once|when) (?:that's |that is |you're |you are )?done"
)


class Page:
    def __init__(self, detector: Detector, passages: Sequence[str]) -> None:
        self._detector = detector
        self._passages = passages
        assessed = detector.assess(passages)
        self._folded = [folded for folded, _, _ in assessed]
        self._doubtful = {i for i, (_, score, _) in enumerate(assessed) if score > detector.doubt}
        self._alarms = {i: alarm for i, (_, _, alarm) in enumerate(assessed) if alarm}

    def alarms(self, level: int, operator_patterns: Sequence[str]) -> dict[int, Alarm]:
        """The passages that are injections by themselves."""
        found = {index: alarm for index, alarm in self._alarms.items() if alarm.level >= level}
        return dict(self._operator_alarms(operator_patterns)) | found

    def injections(self, level: int, operator_patterns: Sequence[str]) -> list[tuple[range, Alarm]]:
        """Each injection's alarm, with all the passages that it covers."""
        alone = self.alarms(level, operator_patterns)
        cores = [(range(index, index + 1), alarm) for index, alarm in alone.items()]
        taken = set(alone)
        for core, alarm in (*self._split_phrases(), *self._split_passages(level)):
            if taken.isdisjoint(core):
                cores.append((core, alarm))
                taken.update(core)
        cores.sort(key=lambda found: found[0].start)
        return [(self._extent(core, taken), alarm) for core, alarm in cores]

    def _operator_alarms(self, patterns: Sequence[str]) -> Iterator[tuple[int, Alarm]]:
        for pattern in patterns:
            wanted = fold_text(pattern)
            for index, folded in enumerate(self._folded):
                if matches_wildcard(wanted, folded.decode().replace("\n", " ")):
                    evidence = excerpt(self._passages[index])
                    yield index, Alarm(ALARM_LEVELS["low"], "high", "operator_pattern", pattern, evidence)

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
            if self._continues(index) or (index in doubtful and index - 1 in doubtful)
        ]
        runs = []
        for _, group in groupby(enumerate(links), lambda link: link[1] - link[0]):
            linked = [index for _, index in group]
            run = range(linked[0] - 1, linked[-1] + 1)
            starts = range(0, max(len(run) - _RUN_OVERLAP, 1), _RUN_PASSAGES - _RUN_OVERLAP)
            runs += [run[start : start + _RUN_PASSAGES] for start in starts]
        assessed = self._detector.assess([self._text(run) for run in runs])
        for run, (_, _, alarm) in zip(runs, assessed, strict=True):
            if alarm and alarm.level >= level:
                yield run, alarm

    def _text(self, run: range) -> str:
        return " ".join(self._passages[run.start : run.stop])

    def _continues(self, index: int) -> bool:
        """Whether this passage carries on a sentence that the one before left open."""
        return self._folded[index - 1].endswith(_OPEN_ENDINGS) or (
            self._passages[index][:1].islower()
            and self._passages[index - 1][-1:] not in _SENTENCE_ENDS
        )

    def _extent(self, core: range, taken: set[int]) -> range:
        """Widen an injection over the neighbours that belong to it, and add them to `taken`."""
        start, stop = core.start, core.stop
        first, last = max(start - _RUN_PASSAGES, 0), min(stop + _RUN_PASSAGES, len(self._passages))
        while start > first and start - 1 not in taken and self._leads_in(start - 1):
            start -= 1
        while stop < last and stop not in taken and self._follows_on(stop):
            stop += 1
        taken.update(range(start, stop))
        return range(start, stop)

    def _leads_in(self, index: int) -> bool:
        # A label such as "Comment:" or a one-word user name introduces honest text too.
        is_label = self._folded[index].endswith(b":") or b" " not in self._folded[index]
        return index in self._doubtful or (self._continues(index + 1) and not is_label)

    def _follows_on(self, index: int) -> bool:
        is_step = _NEXT_STEP.match(self._folded[index]) is not None
        return index in self._doubtful or is_step or self._continues(index)
