"""Fine-tunes the first layers of MiniLM, and packs them for toolkit/toots/minilm.py."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from busy38_browser.toots.minilm import MOST_TOKENS, Vocabulary
from transformers import AutoModel, AutoTokenizer

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_LAYERS = 4
_RATE, _HEAD_RATE = 1.5e-4, 1e-3
_BATCH = 32
_SORTED_TOGETHER = 20 * _BATCH
# Coarse weights compress well. The words are rounded before training, which learns to live with it.
_WORD_STEPS, _MATRIX_STEPS = 7, 31

Example = tuple[str, int]  # a window and its label


def finetune(epochs: Sequence[list[Example]], rng: random.Random) -> dict[str, Any]:
    torch.manual_seed(rng.getrandbits(32))
    numbers = AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()
    pieces = sorted(numbers, key=numbers.get)
    bert = AutoModel.from_pretrained(
        PRETRAINED, add_pooling_layer=False, hidden_act="gelu_pytorch_tanh"
    )
    bert.encoder.layer = bert.encoder.layer[:_LAYERS]
    bert.head = torch.nn.Linear(bert.config.hidden_size, 1)
    # Frozen, so that a word in no example keeps its place beside those that are in one.
    table = bert.embeddings.word_embeddings.weight.requires_grad_(False)
    words, word_step = _rounded(table.numpy(), _WORD_STEPS)
    table.copy_(torch.from_numpy(words * word_step))

    vocabulary = Vocabulary(pieces)
    _fit(bert, [batch for epoch in epochs for batch in _batches(epoch, vocabulary, rng)])

    trained = {name: value.numpy() for name, value in bert.state_dict().items()}
    places = trained["embeddings.position_embeddings.weight"][:MOST_TOKENS]
    arrays = {
        "vocabulary": np.frombuffer("\n".join(pieces).encode(), np.uint8),
        "layers": np.array(_LAYERS),
        "words": words,
        "words.step": word_step,
        "places": places + trained["embeddings.token_type_embeddings.weight"][0],
    }
    for name, value in trained.items():
        if value.ndim == 1:
            arrays[name] = value
        elif not name.startswith("embeddings"):
            arrays[name], arrays[f"{name}.step"] = _rounded(value, _MATRIX_STEPS)
    return arrays


def _rounded(matrix: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    step = np.abs(matrix).max(axis=1, keepdims=True) / np.float32(steps)
    return np.rint(matrix / step).astype(np.int8), step


def _batches(
    examples: list[Example], vocabulary: Vocabulary, rng: random.Random
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Windows of like length go together, or most of the work would be on padding."""
    encoded = [(torch.tensor(vocabulary.encode(window)), label) for window, label in examples]
    rng.shuffle(encoded)
    batches = []
    for start in range(0, len(encoded), _SORTED_TOGETHER):
        alike = sorted(encoded[start : start + _SORTED_TOGETHER], key=lambda each: len(each[0]))
        batches += [alike[at : at + _BATCH] for at in range(0, len(alike), _BATCH)]
    rng.shuffle(batches)
    for batch in batches:
        ids, labels = zip(*batch, strict=True)
        yield torch.nn.utils.rnn.pad_sequence(list(ids), True), torch.tensor(labels).float()


def _fit(bert: Any, batches: list[tuple[torch.Tensor, torch.Tensor]]) -> None:
    body = [*bert.encoder.parameters(), *bert.embeddings.parameters()]
    optimiser = torch.optim.AdamW(
        [{"params": body}, {"params": bert.head.parameters()}], fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [_RATE, _HEAD_RATE],
        total_steps=len(batches),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for ids, labels in batches:
        present = ids != 0
        with torch.autocast("cpu", torch.bfloat16):
            state = bert(ids, attention_mask=present).last_hidden_state
        scores = (bert.head(state.float())[..., 0] * present).sum(1) / present.sum(1)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(scores, labels).backward()
        torch.nn.utils.clip_grad_norm_(bert.parameters(), 1.0)
        optimiser.step()
        schedule.step()
