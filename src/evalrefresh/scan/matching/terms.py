"""The cheap filter for rewordings: where many of an item's terms stand close together.

A term is the hash of a number, or of the start of a word that is not a common one.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import log

import numpy as np

from evalrefresh.scan.matching.folding import WORD, Text, room, spell, tables
from evalrefresh.scan.matching.kernels import Array, gather, kernel
from evalrefresh.scan.matching.needles import Sought
from evalrefresh.scan.matching.words import COMMON, NUMBER_WORDS

FEWEST = 4
"""Fewer terms than this meet by chance."""
_BITS = 20
_STEM = 5
_AHEAD = 24
"""How many words after one of an item's rarest terms are counted with it."""
_PIECE, _OVERLAP = 1 << 20, 1 << 14
"""A long document is read in pieces of so many bytes."""


@kernel
def _hash(codes: Array, start: int, end: int) -> int:
    value = 0
    for at in range(start, end):
        value = (value + codes[at]) * 0x2545F4914F6CDD1D
    return value >> 64 - _BITS & (1 << _BITS) - 1


@kernel
def _terms(codes: Array, gaps: Array, size: int, special: Array, out: Array) -> int:
    """Write each word's term, which is 0 for a common word, and where the word starts."""
    count = 0
    for at in range(size + 1):
        out[count, 1] = at
        count += gaps[at] & WORD != 0
    for word in range(count - 1):
        start, end = out[word, 1], out[word + 1, 1]
        term = special[_hash(codes, start, end)]
        if term < 0:
            if codes[start] > 57:
                plural = end - start > 3 and codes[end - 1] == 115
                end = min(end - plural, start + _STEM)
            term = _hash(codes, start, end)
        out[word, 0] = term
    return count - 1


@cache
def _special() -> Array:
    """By the hash of a whole word, its term where that is not its stem's, or else -1."""

    def hashed(word: str) -> int:
        codes = Text(word.encode()).codes
        return _hash(codes, 0, len(codes))

    special = np.full(1 << _BITS, -1, np.int32)
    special[[hashed(word) for word in COMMON]] = 0
    for word, value in NUMBER_WORDS.items():
        special[hashed(word)] = hashed(str(value))
    return special


def terms(text: Text) -> list[int]:
    """One for each word."""
    out = np.empty((text.size + 2, 2), np.int32)
    count = _terms(text.codes, text.gaps, text.size, _special(), out)
    return out[:count, 0].tolist()  # type: ignore[no-any-return]


@kernel
def _filter(
    data: Array,
    pieces: Array,
    folding: tuple[Array, Array],
    special: Array,
    index: tuple[Array, Array, Array, Array, Array, Array, float],
    scratch: tuple[tuple[Array, Array, Array], Array, Array, Array],
    found: Array,
) -> int:
    heads, owners, bounds, held, weights, lengths, least = index
    spelled, words, seen, latest = scratch
    codes, gaps, offsets = spelled
    count = base = 0
    for piece in range(len(pieces)):
        document, origin, start, end = (
            pieces[piece, 0],
            pieces[piece, 1],
            pieces[piece, 2],
            pieces[piece, 3],
        )
        size = _terms(codes, gaps, spell(data, start, end, folding, spelled), special, words)
        base += 1 << 32  # So that nothing seen in the last piece is near.
        for ahead in range(size + _AHEAD):
            if ahead < size:
                seen[words[ahead, 0]] = base + ahead
            at = ahead - _AHEAD
            if at < 0:
                continue
            for entry in range(heads[words[at, 0]], heads[words[at, 0] + 1]):
                item = owners[entry]
                length, share, shared = lengths[item], 0.0, 0
                if base + at < latest[item]:
                    continue
                for place in range(bounds[item], bounds[item + 1]):
                    near = seen[held[place]] >= base + at - length
                    share += weights[place] * near
                    shared += near
                if share < least or shared < FEWEST:
                    continue
                latest[item] = base + at + length
                if count < len(found):
                    first, last = max(at - length - _AHEAD, 0), min(at + 2 * length, size)
                    found[count, 0], found[count, 1] = document, item
                    found[count, 2] = start - origin + (offsets[words[first, 1]] if first else 0)
                    found[count, 3] = start - origin + offsets[words[last, 1]]
                count += 1
    return count


class TermIndex:
    """Finds where `share` of the weight of an item's terms lies within about the item's length."""

    def __init__(self, items: Iterable[Sought], share: float) -> None:
        held, lengths, spread = [], [], set()
        for sought in items:
            every, starts = terms(sought.text), sought.text.starts
            own = {term for term, at in zip(every, starts, strict=False) if term and sought.own[at]}
            held.append(sorted(own) if len(own) >= FEWEST and not sought.generic else [])
            lengths.append(len(every) * 5 // 4 + 4)
            spread.update(term << 32 | sought.family for term in own)
        families = Counter(pair >> 32 for pair in spread)
        weights, triggers = [], []
        for item, own_terms in enumerate(held):
            own_terms.sort(key=families.__getitem__)
            # The added constants keep the weights even where the items are few.
            rarity = [log((len(held) + 100) / (families[term] + 1) + 1) for term in own_terms]
            total, left = sum(rarity), 1.0
            for term, value in zip(own_terms, rarity, strict=True):
                weights.append(value / total)
                if left >= share:  # What remains could not reach the share without one of these.
                    triggers.append(term << 32 | item)
                left -= value / total
        pairs = np.sort(np.array(triggers, np.int64))
        heads = np.searchsorted(pairs >> 32, np.arange((1 << _BITS) + 1)).astype(np.int32)
        self._bounds = np.cumsum([0, *map(len, held)])
        self._held = np.array([term for own_terms in held for term in own_terms], np.int32)
        self._weights = np.array(weights)
        owners, spans = pairs.astype(np.int32), np.array(lengths, np.int64)
        self._index = heads, owners, self._bounds, self._held, self._weights, spans, share

    def weights(self, item: int) -> dict[int, float]:
        """They add up to 1."""
        part = slice(self._bounds[item], self._bounds[item + 1])
        return dict(zip(self._held[part].tolist(), self._weights[part].tolist(), strict=True))

    def places(self, data: Array, offsets: Array) -> Array:
        """Rows of a document, an item, and the range of its bytes that a rewording could fill."""
        counts = -(-np.diff(offsets) // _PIECE)
        rows = np.repeat(np.arange(len(counts)), counts)
        starts = offsets[rows] + _PIECE * (
            np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        )
        ends = np.minimum(starts + _PIECE + _OVERLAP, offsets[rows + 1])
        pieces = np.column_stack([rows, offsets[rows], starts, ends])
        spelled = room(int((ends - starts).max(initial=0)))
        words = np.empty((len(spelled[0]) + 1, 2), np.int32)

        def run(found: Array) -> int:
            seen, latest = np.zeros(1 << _BITS, np.int64), np.zeros(len(self._bounds), np.int64)
            scratch = spelled, words, seen, latest
            return _filter(data, pieces, tables(), _special(), self._index, scratch, found)

        return gather(run, 4, 4 * len(offsets) + 1000)
