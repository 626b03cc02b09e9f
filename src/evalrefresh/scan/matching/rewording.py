"""Rewordings: a passage with many of an item's rarer words, and then with its meaning."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from evalrefresh.scan.matching.answers import sequel
from evalrefresh.scan.matching.copies import Copy, other_options
from evalrefresh.scan.matching.embedding import Embedder
from evalrefresh.scan.matching.folding import Text
from evalrefresh.scan.matching.kernels import Array
from evalrefresh.scan.matching.needles import Needles, Sought
from evalrefresh.scan.matching.siblings import names, replaced
from evalrefresh.scan.matching.terms import FEWEST, TermIndex, terms
from evalrefresh.scan.matching.words import is_number, numbers

SHARE = 0.4
_PER_WORD = 0.25
"""What a passage pays for being as long as the item, as a share of the item's terms."""


class Evidence(NamedTuple):
    share: float
    """Of the weight of the item's terms."""
    terms: int
    kept: int
    """How many of the item's numbers the passage has."""
    lost: int
    new: int
    renamed: bool


class Rewordings:
    def __init__(self, needles: Needles, embedder: Embedder) -> None:
        self._index = TermIndex(map(needles.sought, range(len(needles.families))), SHARE)
        self._embed = lru_cache(4096)(embedder)
        self.places = self._index.places

    def copies(
        self,
        item: int,
        sought: Sought,
        document: memoryview,
        start: int,
        end: int,
        known: list[Copy],
    ) -> list[Copy]:
        text = Text(bytes(document[start:end]))
        weights = self._index.weights(item)
        theirs = terms(text)
        first, last = _passage(theirs, weights, len(sought.words))
        first, last = text.sentences(text.starts[first], text.starts[last], 60)
        low, high = text.span(first, last)
        overlapping = [c for c in known if c.span[0] < start + high and start + low < c.span[1]]
        if any(c.coverage > 0.9 or c.method in ("sibling", "paraphrase") for c in overlapping):
            return []
        indexes = text.around(first, last)
        shared = weights.keys() & set(theirs[indexes.start : indexes.stop])
        words = text.words(first, last)
        ours, found = set(numbers(sought.words)) - {"1"}, set(numbers(words)) - {"1"}
        our_names = set(names(sought.text, range(len(sought.words))))
        their_names = set(names(text, indexes))
        evidence = Evidence(
            sum(weights[term] for term in sorted(shared)),
            len(shared),
            len(ours & found),
            len(ours - found),
            len(found - ours),
            bool(our_names and not our_names & set(words) and their_names - set(sought.words)),
        )
        self.log.append(
            (
                item,
                evidence,
                sought.target.question,
                text.raw[low:high].decode(errors="replace"),
                bytes(document[:60]),
            )
        )
        return []

    log = []


def _passage(theirs: list[int], weights: dict[int, float], length: int) -> tuple[int, int]:
    """The range of words that has the most of the item's terms for its length."""
    places = [(at, term) for at, term in enumerate(theirs) if term in weights]
    best = 0.0, 0, 1
    for index, (first, _) in enumerate(places):
        seen, share = set(), 0.0
        for at, term in places[index:]:
            if at - first > 2 * length:
                break
            if term not in seen:
                seen.add(term)
                share += weights[term]
                best = max(best, (share - _PER_WORD * (at - first) / length, first, at + 1))
    return best[1:]
