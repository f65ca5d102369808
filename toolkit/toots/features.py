"""Folded text as hashed n-grams, a whole page at a time and with no loop over its words."""

from __future__ import annotations

import functools
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .folding import END, CharacterTable, Codes, fold

Hashes = NDArray[np.uint32]
Indices = NDArray[np.intp]
ClassBits = NDArray[np.uint64]

BUCKET_BITS = 18
_STEM_LETTERS = 5
_SENTENCE_TOKENS = 30  # text with no full stops is cut up anyway, so that padding hides nothing
_WINDOW_SENTENCES = 4
_WINDOW_TOKENS = range(3, 81)

_GAP, _STOP, _SINGLE, _LETTER = 1, 2, 3, 4
_LINK, _EMAIL, _NUMBER, _OPENING, _CLASS = range(0x110000, 0x110005)  # past every character
_MULTIPLIERS = np.cumprod(np.full(32, 0x9E3779B1, np.uint32), dtype=np.uint32)
_IN_ADDRESS = np.array([chr(c).isalnum() or chr(c) in "-._/:@?=&%#+~" for c in range(128)])


@dataclass(frozen=True)
class Features:
    """A window is a run of neighbouring sentences in one passage. The model scores windows."""

    buckets: Indices  # a row for each kind of n-gram, a column for each token
    sentence_starts: Indices  # in tokens
    sentence_offsets: Indices  # in characters, from the start of the passage
    window_starts: Indices  # in sentences
    window_ends: Indices
    window_tokens: Indices
    window_classes: ClassBits  # a bit for each word class that occurs
    window_passages: Indices


def extract(codes: Codes) -> Features:
    starts, words, stems = _tokens(codes)
    sentence_starts = np.flatnonzero(_opens_sentence(codes, starts))
    ends = np.flatnonzero(codes == ord(END))
    passage = ends.searchsorted(starts[sentence_starts])
    offsets = starts[sentence_starts] - np.append(0, ends + 1)[passage]

    def before(hashes: Hashes) -> Hashes:
        shifted = np.empty_like(hashes)
        shifted[1:] = hashes[:-1]
        shifted[sentence_starts] = _OPENING
        return shifted

    pairs = _combine(before(stems), stems)
    classes = _classes(words, stems, pairs)
    roles = np.where(classes > 0, classes + np.uint32(_CLASS), stems)
    role_before = before(roles)
    role_pairs, role_skips = _combine(role_before, roles), _combine(before(role_before), roles)
    grams = np.stack([words, stems, pairs, role_pairs, role_skips])
    grams *= _MULTIPLIERS[: len(grams), None]
    buckets = (grams >> np.uint32(32 - BUCKET_BITS)).astype(np.intp)
    sentence_classes = np.bitwise_or.reduceat(np.uint64(1) << classes, sentence_starts)
    windows = _windows(np.append(sentence_starts, len(starts)), passage, sentence_classes)
    return Features(buckets, sentence_starts, offsets, *windows)


def _kind(character: str) -> int:
    if character in f".!?\n{END}":
        return _STOP
    unspaced = "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\u9fff"
    if unspaced or character in ':,"[]<>{}|#=()':
        return _SINGLE
    return _LETTER if unicodedata.category(character)[0] in "LMN" else _GAP


_kinds = CharacterTable(_kind)


def _tokens(codes: Codes) -> tuple[Indices, Hashes, Hashes]:
    """Where each token starts, its hash, and the hash of its first few letters."""
    kinds = _kinds.look_up(codes)
    letter = kinds == _LETTER
    in_address, is_email = _addresses(codes, letter)
    letter |= in_address
    inside = np.zeros(len(codes) + 1, bool)
    inside[1:-1] = letter[1:] & letter[:-1]
    in_token = letter | (kinds == _SINGLE)
    starts = np.flatnonzero(in_token & ~inside[:-1])
    lengths = np.flatnonzero(in_token & ~inside[1:]) + 1 - starts
    firsts = lengths.cumsum() - lengths
    places = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    sums = np.zeros(len(places) + 1, np.uint32)
    np.cumsum(codes[in_token] * _MULTIPLIERS.take(places & 31), dtype=np.uint32, out=sums[1:])
    words = sums[firsts + lengths] - sums[firsts]
    first = codes[starts]
    stem_letters = np.where((first >= ord("가")) & (first <= ord("힣")), 2, _STEM_LETTERS)
    stems = sums[firsts + np.minimum(lengths, stem_letters)] - sums[firsts]
    # Which address or number it is must not matter, or the examples' domain becomes the feature.
    for masked, mask in (
        ((first >= ord("0")) & (first <= ord("9")), _NUMBER),
        (in_address[starts], _LINK),
        (is_email[starts], _EMAIL),
    ):
        words[masked] = stems[masked] = mask
    return starts, words, stems


def _addresses(
    codes: Codes, letter: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which characters belong to a URL, file name or e-mail address, and which to the last."""
    latin = (codes >= ord("a")) & (codes <= ord("z"))
    dots = np.flatnonzero((codes[1:-2] == ord(".")) & letter[:-3] & latin[2:-1] & latin[3:]) + 1
    allowed = _IN_ADDRESS.take(codes, mode="clip")
    allowed[:-1] &= letter[:-1] | allowed[1:]  # a full stop after an address is not part of it
    run = np.cumsum(~allowed, dtype=np.intp)
    has_dot, has_at = np.zeros((2, len(codes) + 1), bool)
    has_dot[run[dots]] = True
    has_at[run[codes == ord("@")]] = True
    in_address = has_dot.take(run) & allowed
    return in_address, in_address & has_at.take(run)


def _opens_sentence(codes: Codes, starts: Indices) -> NDArray[np.bool_]:
    stops = np.flatnonzero(_kinds.look_up(codes) == _STOP)
    following = codes.take(stops + 1, mode="clip")
    stops = stops[(codes[stops] < ord(" ")) | (following < ord("0")) | (following > ord("z"))]
    opens = np.zeros(len(starts) + 1, bool)
    opens[starts.searchsorted(stops)] = opens[0] = True
    order = np.arange(len(starts))
    place = order - np.maximum.accumulate(order * opens[:-1])
    cuts: NDArray[np.bool_] = place % _SENTENCE_TOKENS == 0
    return cuts


def _combine(first: Hashes, second: Hashes) -> Hashes:
    mixed: Hashes = (first ^ (first >> np.uint32(15))) * np.uint32(0x85EBCA6B) + second
    return mixed


def _windows(
    bounds: Indices, passage: Indices, classes: ClassBits
) -> tuple[Indices, Indices, Indices, ClassBits, Indices]:
    starts = np.arange(len(passage))[:, None]
    last = starts + np.arange(_WINDOW_SENTENCES)
    tokens = bounds.take(last + 1, mode="clip") - bounds[starts]
    valid = (last < len(passage)) & (passage.take(last, mode="clip") == passage[starts])
    valid &= (tokens >= _WINDOW_TOKENS.start) & (tokens < _WINDOW_TOKENS.stop)
    present = np.bitwise_or.accumulate(classes.take(last, mode="clip"), axis=1)
    first = np.nonzero(valid)[0]
    return first, last[valid] + 1, tokens[valid], present[valid], passage[first]


def _classes(words: Hashes, stems: Hashes, pairs: Hashes) -> Hashes:
    keys, numbers = _word_classes()
    found = np.zeros_like(words)
    for hashes in (stems + np.uint32(1), words, pairs):
        slots = _slots(hashes)
        hits = np.flatnonzero(keys.take(slots) == hashes)
        found[hits] = numbers[slots[hits]]
    return found


def _slots(hashes: Hashes) -> Indices:
    slots: Indices = ((hashes * _MULTIPLIERS[7]) >> np.uint32(14)).astype(np.intp)
    return slots


@functools.cache
def _word_classes() -> tuple[Hashes, Hashes]:
    """A hash table from word to class number."""
    keys, numbers = np.zeros((2, 1 << 18), np.uint32)
    lines = Path(__file__).with_name("word_classes.txt").read_text("utf-8").splitlines()
    for number, line in enumerate((line for line in lines if not line.startswith("#")), 1):
        entries = line.split()[1:]
        codes = fold(entries)
        starts, words, stems = _tokens(codes)
        entry = np.flatnonzero(codes == ord(END)).searchsorted(starts)
        first = entry.searchsorted(np.arange(len(entries)))
        paired = _combine(stems[first], stems.take(first + 1, mode="clip"))
        hashes = np.where(np.bincount(entry) > 1, paired, words[first])
        is_stem = [text.endswith("*") for text in entries]
        hashes = np.where(is_stem, stems[first] + np.uint32(1), hashes)
        keys[_slots(hashes)] = hashes
        numbers[_slots(hashes)] = number
    return keys, numbers
