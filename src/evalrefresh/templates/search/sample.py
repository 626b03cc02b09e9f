"""Sampling a group one column at a time, so that each rule is paid for once and not multiplied."""

from collections.abc import Sequence

import numpy as np

from evalrefresh.templates.search.boxes import CALL, DRAW, HALVING, Boxes, Sieve
from evalrefresh.templates.search.rules import Group
from evalrefresh.templates.search.spans import Array

BEAM = 1024
"""How many partial rows grow side by side."""
TRIES = 48
"""How many values each tries at once where most values fail."""

_Choices = tuple[Array, Array]
"""The positions of some boxes, and for each a value that it may take."""


class Sampler:
    def __init__(self, group: Group, sieve: Sieve, rng: np.random.Generator) -> None:
        self._group, self._sieve, self._rng = group, sieve, rng
        self._unhalvable: set[tuple[int, frozenset[int]]] = set()

    def sample(self, start: Boxes, order: Sequence[int], *, small: bool = False) -> Boxes:
        """Candidate rows within `start`. `small` draws every order of magnitude equally often."""
        boxes, roots = start.pick(BEAM, self._rng), np.arange(BEAM)
        for column in order:
            sources, values = self._choices(boxes, column, small)
            if not len(sources):
                return boxes.take(sources)
            picked = np.resize(self._rng.permutation(len(sources)), BEAM)
            boxes = boxes.take(sources[picked]).settle(column, values[picked])
            roots = roots[sources[picked]]
        # Rows that grew from one root share values, so only one of them is kept.
        return boxes.take(np.sort(np.unique(roots, return_index=True)[1]))

    def _choices(self, boxes: Boxes, column: int, small: bool) -> _Choices:
        rules = self._group.reading[column]
        boxes = boxes.only({c for rule in rules for c in rule.columns})
        width = int(boxes.width(column).max())
        found = self._draw(boxes, column, 2, small)
        if len(found[0]) >= BEAM // 2:
            return found
        if width <= 2 * TRIES:
            return self._draw(boxes, column, width, small)
        # What halving can do depends on which of the other columns are settled.
        case = column, frozenset(c for c, span in boxes.spans.items() if span.is_point)
        if len(found[0]) < 4 and case not in self._unhalvable:
            halved, thorough = self._halve(boxes, column)
            if thorough or len(halved[0]) >= TRIES:
                return halved
            self._unhalvable.add(case)
        for _ in range(min(width // TRIES, 4)):
            sources, values = self._draw(boxes, column, TRIES, small)
            found = np.concatenate([found[0], sources]), np.concatenate([found[1], values])
            if len(found[0]) >= BEAM // 8:
                break
        return found

    def _draw(self, boxes: Boxes, column: int, tries: int, small: bool) -> _Choices:
        # One value from each equal share of the range: a short range is then tried in full.
        shares = (np.arange(tries) + self._rng.random((boxes.count, 1))) / tries
        width = boxes.width(column)[:, None]
        if small and width.max() > tries:
            bits = np.floor(shares * np.frexp(width)[1]).astype(int)
            offsets = np.ldexp(1 + self._rng.random(shares.shape), bits) - 1
        else:
            offsets = shares * width
        low = boxes.spans[column].low[:, None]
        values = (low + np.minimum(np.floor(offsets), width - 1)).ravel()
        sources = np.repeat(np.arange(boxes.count), tries)
        drawn = boxes.take(sources).settle(column, values)
        self._sieve.work += DRAW * drawn.count
        kept = self._sieve.sift(drawn, self._group.reading[column])
        return sources[kept], values[kept]

    def _halve(self, boxes: Boxes, column: int) -> tuple[_Choices, bool]:
        """Close in on the values that fit, which solves an equation or finds a multiple.

        Also tells whether bounds ruled out so much that no range had to be left unsearched.
        """
        sources, thorough = np.arange(boxes.count), True
        while boxes.count and boxes.width(column).max() > 1:
            boxes, parents = boxes.halves(column)
            self._sieve.work += HALVING * (boxes.count + CALL)
            kept = self._sieve.sift(boxes, self._group.reading[column])
            if len(kept) > 3 * BEAM:
                kept, thorough = self._rng.permutation(kept)[: 2 * BEAM], False
            boxes, sources = boxes.take(kept), sources[parents[kept]]
        # Values with one source are close neighbours.
        order = self._rng.permutation(boxes.count)
        sources, first = np.unique(sources[order], return_index=True)
        return (sources, boxes.spans[column].low[order[first]]), thorough
