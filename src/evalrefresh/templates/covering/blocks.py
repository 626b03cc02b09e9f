"""What a covering array must know of the constraints: valid rows to hand, and a test of others."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np

from evalrefresh.core.types import Row
from evalrefresh.templates.covering.tuples import Pins, Tuples
from evalrefresh.templates.covering.witness import witnesses
from evalrefresh.templates.search.boxes import Sieve
from evalrefresh.templates.search.finder import PATIENCE, Finder
from evalrefresh.templates.search.rules import Group
from evalrefresh.templates.search.spans import Array

NEAREST_OF = 256
"""How many valid rows are compared in search of the one nearest to a broken row."""


class Block:
    """Columns that rules join, with a `pool` of their valid cells.

    Where the pool is complete, values that no valid row has are left out and the others
    renumbered: `values` then gives each one's index in its slot.
    """

    def __init__(self, group: Group, rng: Random, original: Row, most: int) -> None:
        self._group, self.columns = group, list(group.sizes)
        finder, found = Finder(group, rng, original), []
        for cells in finder:
            found.append(cells)
            if len(found) > most or finder.work > PATIENCE:
                break
        self.complete = finder.complete
        self.pool = np.array(found, dtype=np.int64).reshape(len(found), len(self.columns))
        self.values: dict[int, Array] = {}
        for at, column in enumerate(self.columns if self.complete else ()):
            self.values[column], self.pool[:, at] = np.unique(self.pool[:, at], return_inverse=True)
        self._members = set(map(tuple, self.pool.tolist()))
        self._holds = {rule: cache(rule.holds) for rule in group.rules}
        self._holdable: dict[tuple[int, ...], Array] = {}

    def allows(self, row: list[int], changed: Sequence[int]) -> bool:
        """Whether `row` is valid here, given that it was before the columns `changed`."""
        if self.complete:
            return tuple(row[column] for column in self.columns) in self._members
        rules = (rule for column in changed for rule in self._group.reading[column])
        return all(self._holds[rule](tuple(row[c] for c in rule.columns)) for rule in rules)

    def matching(self, pins: Pins) -> Array:
        """The members of the pool that agree with `pins`."""
        agree = np.ones(len(self.pool), bool)
        for at, column in enumerate(self.columns):
            if column in pins:
                agree &= self.pool[:, at] == pins[column]
        return self.pool[agree] if pins.keys() & self.columns else self.pool

    def holdable(self, columns: tuple[int, ...], sieve: Sieve, rng: np.random.Generator) -> Array:
        """Which tuples in `columns` a valid row can hold. The pool gains a row for each."""
        if columns not in self._holdable:
            shape = [
                len(self.values[c]) if self.complete else self._group.sizes[c] for c in columns
            ]
            held, places = np.zeros(shape, bool), [self.columns.index(c) for c in columns]
            held[tuple(self.pool[:, places].T)] = True
            if not self.complete and not held.all():
                unsure = ~held
                for at in range(len(columns) if len(columns) > 1 else 0):
                    fewer = self.holdable(columns[:at] + columns[at + 1 :], sieve, rng)
                    unsure &= np.expand_dims(fewer, at)
                if unsure.any():
                    more = witnesses(self._group, columns, np.argwhere(unsure), sieve, rng)
                    held[tuple(more[:, places].T)] = True
                    self.pool = np.concatenate([self.pool, more])
            self._holdable[columns] = held
        return self._holdable[columns]


class Constraints:
    """The blocks together. `needed` marks the tuples that some valid row holds."""

    def __init__(self, tuples: Tuples, blocks: Sequence[Block], rng: np.random.Generator) -> None:
        self.tuples, self.blocks, self._rng = tuples, blocks, rng
        self.block_of = {column: block for block in blocks for column in block.columns}
        self.needed = np.ones(tuples.count, bool)
        sieve = Sieve()
        for start, volume, subset in zip(
            tuples.starts, tuples.volumes, tuples.subsets.tolist() if blocks else (), strict=False
        ):
            needed = self.needed[start : start + volume].reshape(tuples.sizes[subset])
            for block, columns in self._split(subset).items():
                shape = [tuples.sizes[c] if c in columns else 1 for c in subset]
                needed &= block.holdable(tuple(columns), sieve, rng).reshape(shape)
        self.least = int(np.add.reduceat(self.needed, tuples.starts, dtype=int).max())
        """No array has fewer rows than this."""

    def _split(self, columns: Sequence[int]) -> dict[Block, list[int]]:
        parts: dict[Block, list[int]] = {}
        for column in columns:
            if block := self.block_of.get(column):
                parts.setdefault(block, []).append(column)
        return parts

    def allows(self, row: Array, column: int, index: int) -> bool:
        """Whether the valid `row` stays so with another value in one column."""
        if (block := self.block_of.get(column)) is None:
            return True
        cells = row.tolist()
        cells[column] = index
        return block.allows(cells, [column])

    def holding(self, pins: Pins, count: int) -> Array:
        """Random valid rows with a needed tuple."""
        rows = self._rng.integers(self.tuples.sizes, size=(count, len(self.tuples.sizes)))
        for block in self.blocks:
            members = block.matching(pins)
            rows[:, block.columns] = members[self._rng.integers(len(members), size=count)]
        rows[:, list(pins)] = list(pins.values())
        return rows

    def moved(self, rows: Array, pins: Pins) -> Array:
        """The valid `rows` with a needed tuple put in, and what else it takes to stay valid."""
        rows = rows.copy()
        rows[:, list(pins)] = list(pins.values())
        for block, columns in self._split(list(pins)).items():
            self._mend(rows, block, columns, pins)
        return rows

    def made_valid(self, rows: Array) -> Array:
        rows = rows.copy()
        for block in self.blocks:
            self._mend(rows, block, block.columns, {})
        return rows

    def _mend(self, rows: Array, block: Block, changed: Sequence[int], pins: Pins) -> None:
        broken = [row for row in rows if not block.allows(row.tolist(), changed)]
        if broken and len(members := block.matching(pins)) > NEAREST_OF:
            members = members[self._rng.integers(len(members), size=NEAREST_OF)]
        for row in broken:
            distances = (members != row[block.columns]).sum(axis=1) + self._rng.random(len(members))
            row[block.columns] = members[distances.argmin()]
