"""The valid cells of one group: all of them where that is feasible, or else a sample."""

from collections.abc import Generator, Iterator
from random import Random

import numpy as np

from evalrefresh.core.types import Row
from evalrefresh.templates.search.boxes import EXACT_STEP, Boxes, Sieve
from evalrefresh.templates.search.rules import Cells, Group
from evalrefresh.templates.search.sample import Sampler

PATIENCE = 1_500_000_000
"""How much work may find nothing new before a search gives up: a few seconds' worth."""
SMALL = 200_000
"""So few rows are simply all tried."""
MAX_SWEEP = 20_000_000
"""As many are tried once sampling runs dry and whole ranges have been ruled out."""
MAX_BOXES = 100_000
GOOD_ROUND = 4
"""A way of sampling is kept for as long as each round finds so many new rows."""


class Finder:
    """Yields valid cells, each once, in random order. `complete` then says that none is missing."""

    def __init__(self, group: Group, rng: Random, original: Row, patience: int = PATIENCE) -> None:
        self.group, self.complete = group, False
        self._rng = np.random.default_rng(rng.getrandbits(128))
        self._sieve, self._patience = Sieve(), patience
        self._sampler = Sampler(group, self._sieve, self._rng)
        self._found: dict[Cells, None] = {}
        self._last_find = 0
        self._original = tuple(original[column] for column in group.sizes)
        self._check_cost = EXACT_STEP * sum(rule.cost for rule in group.rules)

    def __iter__(self) -> Iterator[Cells]:
        boxes = Boxes.around(self.group.sizes)
        if self.group.volume > SMALL:
            while (yield from self._new(self._sampler.sample(boxes, self.group.order()))):
                pass
            boxes = self._pave(boxes)
        if boxes.volumes.sum() <= MAX_SWEEP:
            yield from self._sweep(boxes)
        else:
            yield from self._explore(boxes)

    @property
    def work(self) -> int:
        return self._sieve.work

    def _idle(self) -> float:
        """The share of patience that is spent. Rare finds earn more, so bad luck ends no search."""
        usual = self._last_find / max(len(self._found), 1)
        return (self._sieve.work - self._last_find) / min(
            self._patience + 10 * usual, 3 * self._patience
        )

    def _new(self, candidates: Boxes) -> Generator[Cells, None, bool]:
        """Yield the candidates that are new and valid. Return whether they were many."""
        before = len(self._found)
        for cells in candidates.cells():
            self._sieve.work += EXACT_STEP
            if cells not in self._found:
                self._sieve.work += self._check_cost
                if self.group.holds(cells):
                    self._found[cells], self._last_find = None, self._sieve.work
                    yield cells
        return len(self._found) - before >= GOOD_ROUND

    def _pave(self, boxes: Boxes) -> Boxes:
        """Halve the boxes again and again, dropping those where some rule cannot hold."""
        columns = np.array(list(boxes.spans))
        while boxes.count <= MAX_BOXES and self._idle() < 0.5:
            if boxes.volumes.sum() <= max(SMALL, boxes.count):
                break
            widest = np.argmax([boxes.width(column) for column in boxes.spans], axis=0)
            boxes, _ = boxes.halves(columns[widest])
            boxes = boxes.take(self._sieve.sift(boxes, self.group.rules))
        return boxes

    def _sweep(self, boxes: Boxes) -> Iterator[Cells]:
        for batch in boxes.points(self._rng):
            if self._idle() > 1:
                return
            kept = self._sieve.sift(batch, self.group.rules)
            yield from self._new(batch.take(self._rng.permutation(kept)))
        self.complete = True

    def _explore(self, paved: Boxes) -> Iterator[Cells]:
        """Try other orders of the columns, and when that fails, less even ways of drawing."""
        whole = Boxes.around(self.group.sizes)
        while (idle := self._idle()) <= 1:
            way = self._rng.integers(4) if idle > 0.03 else 0
            if way == 1:
                yield from self._new(self._near_known())
                continue
            # Paved boxes help where rules only bite together, and hinder solving for one column.
            start = paved if way != 2 and self._rng.random() < 0.25 else whole
            order = self._any_order()
            while (yield from self._new(self._sampler.sample(start, order, small=way == 2))):
                pass

    def _any_order(self) -> list[int]:
        columns = self._rng.permutation(list(self.group.sizes)).tolist()
        first = columns[: self._rng.choice([0, 1, 1, len(columns)])]
        return [*first, *self.group.order(first)]

    def _near_known(self) -> Boxes:
        """A few candidates that share some values with the original, or with an earlier find."""
        known = [self._original, *self._found]
        cells = known[self._rng.integers(len(known))]
        start, share = Boxes.around(self.group.sizes), self._rng.random()
        fixed: list[int] = []
        for column, index in zip(self.group.sizes, cells, strict=True):
            if self._rng.random() < share and len(fixed) < len(cells) - 1:
                start = start.settle(column, np.array([index]))
                fixed.append(column)
        candidates = self._sampler.sample(start, self.group.order(fixed))
        return candidates.take(np.arange(min(candidates.count, GOOD_ROUND)))
