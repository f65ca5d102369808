"""The first stage: hashed n-grams summed over a window, then one small hidden layer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .features import BUCKET_BITS, ClassBits, Features, Indices, extract
from .folding import END, Codes
from .weights import Floats, opened

MODEL_FILE = Path(__file__).with_name("model.npz")
NO_SCORE = -30.0  # of a passage too short to say anything


@dataclass(frozen=True)
class Model:
    grams: NDArray[np.int8]  # a vector for each bucket, in steps of `step`
    step: Floats
    classes: Floats  # a vector for the bias, then one for each word class
    output: Floats
    thresholds: Floats  # rising, on both stages together: for paranoid, high, medium and low
    doubt: Floats  # a passage above this may be reread, and counts beside an injection

    @classmethod
    def load(cls, path: Path) -> Model:
        with opened(path) as arrays:
            model = cls(**arrays)
            if model.grams.shape != (1 << BUCKET_BITS, len(model.output)):
                raise ValueError("its weights have the wrong shape")
        return model

    def score(self, codes: Codes) -> tuple[Floats, Indices]:
        """For each passage, the score of its most suspicious window and where that starts."""
        scores = np.full(np.count_nonzero(codes == ord(END)), NO_SCORE, np.float32)
        offsets = np.zeros(len(scores), np.intp)
        features = extract(codes)
        if len(features.window_starts):
            tokens = self.grams.take(features.buckets, axis=0).sum(axis=0, dtype=np.int16)
            sentences = np.add.reduceat(tokens, features.sentence_starts, dtype=np.int32)
            hidden = window_means(sentences, features) * self.step
            hidden += class_presence(features.window_classes) @ self.classes
            windows, passage = np.maximum(hidden, 0) @ self.output, features.window_passages
            np.maximum.at(scores, passage, windows)
            top = windows == scores[passage]
            offsets[passage[top]] = features.sentence_offsets[features.window_starts[top]]
        return scores, offsets


def window_means(sentences: NDArray[np.int32] | Floats, features: Features) -> Floats:
    """Each window's sum, divided by the root of its length so that long ones do not dominate."""
    running = np.zeros((len(sentences) + 1, sentences.shape[1]), sentences.dtype)
    np.cumsum(sentences, axis=0, out=running[1:])
    sums = running.take(features.window_ends, 0) - running.take(features.window_starts, 0)
    means: Floats = sums.astype(np.float32) * window_weights(features)[:, None]
    return means


def window_weights(features: Features) -> Floats:
    weights: Floats = (features.window_tokens.astype(np.float32) + 8) ** np.float32(-0.5)
    return weights


def class_presence(bits: ClassBits) -> Floats:
    """A column for each word class. The first is always on, and carries the bias."""
    bytes_ = (bits | np.uint64(1)).astype("<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(bytes_, axis=1, bitorder="little").astype(np.float32)
