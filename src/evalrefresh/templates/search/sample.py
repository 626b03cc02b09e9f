"""Sampling a group one column at a time, so that each rule is paid for once and not multiplied."""

from collections.abc import Sequence

import numpy as np

from evalrefresh.templates.search.boxes import Boxes, Sieve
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
        self._halving_failed: set[int] = set()

    def sample(self, start: Boxes, order: Sequence[int], *, small: bool = False) -> Boxes:
        """Candidate rows within `start`. `small` draws every order of magnitude equally often."""
        volumes = start.volumes()
        boxes = start.take(self._rng.choice(start.count, BEAM, p=volumes / volumes.sum()))
        fewest = BEAM
        for column in order:
            sources, values = self._choices(boxes, column, small)
            if not len(sources):
                return boxes.take(sources)
            fewest = min(fewest, len(sources))
            picked = np.resize(self._rng.permutation(len(sources)), BEAM)
            boxes = boxes.take(sources[picked]).settle(column, values[picked])
        # More rows than survived the hardest column would only be copies of each other there.
        return boxes.take(np.arange(fewest))

    def _choices(self, boxes: Boxes, column: int, small: bool) -> _Choices:
        rules = self._group.reading[column]
        boxes = boxes.only({c for rule in rules for c in rule.columns})
        width = int(boxes.width(column).max())
        found = self._draw(boxes, column, 2, small)
        if len(found[0]) < BEAM // 2:
            found = self._draw(boxes, column, min(width, TRIES), small)
        if len(found[0]) >= BEAM // 16 or width <= TRIES:
            return found
        if column not in self._halving_failed or self._rng.random() < 0.1:
            if len((halved := self._halve(boxes, column))[0]) > len(found[0]):
                self._halving_failed.discard(column)
                return halved
            self._halving_failed.add(column)
        more = [self._draw(boxes, column, TRIES, small) for _ in range(min(width // TRIES, 4))]
        sources, values = zip(found, *more, strict=True)
        return np.concatenate(sources), np.concatenate(values)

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
        kept = self._sieve.sift(drawn, self._group.reading[column])
        return sources[kept], values[kept]

    def _halve(self, boxes: Boxes, column: int) -> _Choices:
        """Close in on the values that fit, which solves an equation or finds a multiple."""
        sources = np.arange(boxes.count)
        while boxes.count and boxes.width(column).max() > 1:
            boxes, parents = boxes.halves(column)
            kept = self._sieve.sift(boxes, self._group.reading[column])
            kept = self._rng.permutation(kept)[: 2 * BEAM]
            boxes, sources = boxes.take(kept), sources[parents[kept]]
        # Values with one source are close neighbours.
        sources, first = np.unique(sources, return_index=True)
        return sources, boxes.spans[column].low[first]
