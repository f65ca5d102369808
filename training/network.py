"""Fits one small network by Adagrad. A passage is labelled, and its windows compete for blame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from busy38_browser.toots.features import BUCKET_BITS, Features, extract
from busy38_browser.toots.folding import fold
from busy38_browser.toots.model import Model, class_presence, window_means, window_weights
from busy38_browser.toots.weights import Floats
from scipy import sparse

_UNITS = 8
_RATE = 0.2
_GRAM_DROPOUT = 0.5
_CLASS_DROPOUT = 0.3
_LONG_WINDOW_WEIGHT = 0.5
_QUANTISATION_STEPS = 31  # coarse weights lose no recall and compress well


class Network:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.grams = np.zeros((1 << BUCKET_BITS, _UNITS), np.float32)
        self.classes = rng.normal(0, 0.05, (64, _UNITS)).astype(np.float32)
        self.classes[0] = 0.5  # the bias starts every unit alive
        self.output = np.resize(np.float32([1, -1]), _UNITS) * np.float32(4 / _UNITS)
        self._gram_history = np.full(len(self.grams), 0.01, np.float32)
        self._class_history = np.full_like(self.classes, 0.01)

    def learn(self, passages: Sequence[str], labels: Floats) -> None:
        features = extract(fold(passages))
        used, counts = self._sentence_counts(features)
        present = class_presence(features.window_classes)
        present[:, 1:] *= self._rng.random(present[:, 1:].shape, np.float32) >= _CLASS_DROPOUT
        hidden = window_means(counts @ self.grams[used], features) + present @ self.classes
        error = _error(np.maximum(hidden, 0) @ self.output, labels, features)
        by_hidden = (error[:, None] * (hidden > 0) * self.output).astype(np.float32)

        by_class = present.T @ by_hidden
        self._class_history += by_class**2
        self.classes -= _RATE * by_class / np.sqrt(self._class_history)

        by_gram = counts.T @ _by_sentence(by_hidden * window_weights(features)[:, None], features)
        self._gram_history[used] += (by_gram**2).mean(axis=1)
        self.grams[used] -= _RATE * by_gram / np.sqrt(self._gram_history[used])[:, None]

    def _sentence_counts(self, features: Features) -> tuple[np.ndarray, sparse.csr_matrix]:
        """The buckets in use, and how often each sentence has each of them after dropout."""
        kinds, tokens = features.buckets.shape
        used, columns = np.unique(features.buckets.T.ravel(), return_inverse=True)
        kept = self._rng.random(len(columns), np.float32) >= _GRAM_DROPOUT
        rows = np.append(features.sentence_starts, tokens) * kinds
        return used, sparse.csr_matrix((kept / np.float32(1 - _GRAM_DROPOUT), columns, rows))


def average(networks: Sequence[Network]) -> Model:
    """One uncalibrated model whose score is the mean of the networks' scores."""
    grams = np.hstack([network.grams for network in networks])
    step = np.abs(grams).max() / np.float32(_QUANTISATION_STEPS)
    return Model(
        grams=np.rint(grams / step).astype(np.int8),
        step=step,
        classes=np.hstack([network.classes for network in networks]),
        output=np.hstack([network.output for network in networks]) / len(networks),
        thresholds=np.full(4, np.inf, np.float32),
        doubt=np.array(np.inf, np.float32),
    )


def _error(scores: Floats, labels: Floats, features: Features) -> Floats:
    """The gradient of the loss by each window's score."""
    passage = features.window_passages

    def shares(weights: np.ndarray) -> np.ndarray:
        return weights / np.bincount(passage, weights)[passage]

    blame = shares(np.exp(scores.astype(np.float64)))
    pooled = np.bincount(passage, blame * scores)[passage]
    # The top window alone would teach only an injection's most blatant sentence.
    length = shares(features.window_tokens**2.0) * _LONG_WINDOW_WEIGHT
    truth = labels[passage]
    return blame * (_sigmoid(pooled) - truth) + length * (_sigmoid(scores) - truth)


def _by_sentence(by_window: Floats, features: Features) -> Floats:
    changes = np.zeros((len(features.sentence_starts) + 1, _UNITS), np.float32)
    np.add.at(changes, features.window_starts, by_window)
    np.subtract.at(changes, features.window_ends, by_window)
    return changes.cumsum(axis=0)[:-1]


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(scores / 2)) / 2
