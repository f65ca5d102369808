"""The second stage: a fine-tuned MiniLM, which rereads the few passages that the first doubts.

It runs on NumPy. ONNX Runtime would be quicker, but it reports telemetry to its maker.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .folding import END
from .weights import Floats, opened

MINILM_FILE = Path(__file__).with_name("minilm.npz")
MOST_TOKENS = 80
_HEADS = 12
_BATCH = 8
_LONGEST_PIECE = 18
_CHARS_BEFORE, _CHARS_AFTER = 300, 450
_WORD = re.compile(r"[^\W_\u4e00-\u9fff]+|\S")


def window_at(folded: str, offset: int) -> str:
    """The text on each side of the place where the first stage's doubt begins, parted by END."""
    start = max(offset - _CHARS_BEFORE, 0)
    return f"{folded[start:offset]}{END}{folded[offset : offset + _CHARS_AFTER]}"


class Vocabulary:
    def __init__(self, pieces: Sequence[str]) -> None:
        self._ids = {piece: number for number, piece in enumerate(pieces)}

    def encode(self, window: str) -> list[int]:
        """What follows the doubtful place comes first; what precedes it fills any room left."""
        room = MOST_TOKENS - 2
        before, after = (list(self._pieces(side)) for side in window.split(END))
        ids = (before + after[:room])[-room:]
        return [self._ids["[CLS]"], *ids, self._ids["[SEP]"]]

    def _pieces(self, text: str) -> Iterator[int]:
        for word in _WORD.findall(text):
            start = 0
            while start < len(word):
                mark = "##" if start else ""
                end = min(len(word), start + _LONGEST_PIECE)
                while end > start + 1 and mark + word[start:end] not in self._ids:
                    end -= 1
                yield self._ids.get(mark + word[start:end], self._ids["[UNK]"])
                start = end


class MiniLM:
    """`arrays` has BERT's parameters. A matrix is whole numbers, with a step for each row."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = dict(arrays)
        self._vocabulary = Vocabulary(self._arrays["vocabulary"].tobytes().decode().split("\n"))
        self._layers = int(self._arrays["layers"])
        for name in [name for name in self._arrays if name.endswith(".weight.step")]:
            matrix = name.removesuffix(".step")
            self._arrays[matrix] = self._arrays[matrix] * self._arrays.pop(name)

    @classmethod
    def load(cls, path: Path) -> MiniLM:
        with opened(path) as arrays:
            return cls(arrays)

    def score(self, windows: Sequence[str]) -> list[float]:
        """The log-odds that each is an injection."""
        encoded = [self._vocabulary.encode(window) for window in windows]
        batches = (encoded[start : start + _BATCH] for start in range(0, len(encoded), _BATCH))
        return [score for batch in batches for score in self._score_batch(batch)]

    def _score_batch(self, batch: list[list[int]]) -> list[float]:
        """The windows lie end to end, unpadded: only attention needs to tell them apart."""
        arrays, ids = self._arrays, np.concatenate(batch)
        cuts = np.cumsum([len(each) for each in batch])[:-1]
        places = np.concatenate([np.arange(len(each)) for each in batch])
        state = arrays["words"][ids] * arrays["words.step"][ids] + arrays["places"][places]
        state = self._normed("embeddings.LayerNorm", state)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            roles = (
                np.split(self._linear(f"{layer}.attention.self.{role}", state), cuts)
                for role in ("query", "key", "value")
            )
            heard = np.concatenate(list(map(_attend, *roles)))
            state = self._added(f"{layer}.attention.output", heard, state)
            inner = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = self._added(f"{layer}.output", inner, state)
        return [float(each.mean()) for each in np.split(self._linear("head", state), cuts)]

    def _linear(self, name: str, state: Floats) -> Floats:
        result: Floats = state @ self._arrays[f"{name}.weight"].T + self._arrays[f"{name}.bias"]
        return result

    def _added(self, name: str, change: Floats, state: Floats) -> Floats:
        return self._normed(f"{name}.LayerNorm", state + self._linear(f"{name}.dense", change))

    def _normed(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-12)
        result: Floats = scaled * self._arrays[f"{name}.weight"] + self._arrays[f"{name}.bias"]
        return result


def _attend(*roles: Floats) -> Floats:
    query, key, value = (each.reshape(len(each), _HEADS, -1).swapaxes(0, 1) for each in roles)
    affinity = query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5
    weights = np.exp(affinity - affinity.max(axis=2, keepdims=True))
    heard: Floats = weights @ value / weights.sum(axis=2, keepdims=True)
    return heard.swapaxes(0, 1).reshape(roles[0].shape)


def _gelu(state: Floats) -> Floats:
    result: Floats = 0.5 * state * (1 + np.tanh(state * (0.7978846 + 0.0356774 * state * state)))
    return result
