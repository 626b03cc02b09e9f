"""Numbering the tuples of values, and keeping count of those that an array holds."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evalrefresh.templates.search.spans import Array

Pins = dict[int, int]
"""A tuple: the index of the value in each of its columns."""


class Tuples:
    """A number for each choice of `strength` columns that vary, with a value in each."""

    def __init__(self, sizes: Sequence[int], strength: int) -> None:
        self.sizes, self.strength = np.array(sizes), strength
        self.varying = [column for column, size in enumerate(sizes) if size > 1]
        self.subsets = np.array(list(combinations(self.varying, strength)))
        shapes = self.sizes[self.subsets]
        self.volumes = shapes.prod(axis=1)
        self._strides = self.volumes[:, None] // shapes.cumprod(axis=1)
        self.starts, self.count = self.volumes.cumsum() - self.volumes, int(self.volumes.sum())
        self._places = list(zip(self.subsets.T.copy(), self._strides.T.copy(), strict=True))
        places = {column: np.nonzero(self.subsets == column) for column in self.varying}
        self.through = {column: place[0] for column, place in places.items()}
        """The subsets that include each column."""
        self.steps = {column: self._strides[place] for column, place in places.items()}
        """How far the numbers in those subsets move when the column's index grows by one."""

    def held(self, rows: Array) -> Array:
        """For a row, or for each of several, the number of its tuple in every subset."""
        numbers: Array = self.starts
        for columns, strides in self._places:
            numbers = rows.take(columns, axis=-1) * strides + numbers
        return numbers

    def pins(self, number: int) -> Pins:
        subset = self.starts.searchsorted(number, "right") - 1
        rest, pins = number - int(self.starts[subset]), {}
        columns, strides = self.subsets[subset].tolist(), self._strides[subset].tolist()
        for column, stride in zip(columns, strides, strict=True):
            pins[column], rest = divmod(rest, stride)
        return pins


class Sheet:
    """An array that is being changed. `missing` holds the tuples that no row has.

    A tuple's weight grows while it is missing. `gain` is that weight for a missing tuple, and
    `loss` for one that a single row holds: together they price any change.
    """

    def __init__(self, tuples: Tuples, needed: Array, rows: Array) -> None:
        self.tuples, self.rows, self.held = tuples, rows.copy(), tuples.held(rows)
        self._counts = np.bincount(self.held.ravel(), minlength=tuples.count)
        self._weights = needed.astype(np.int64)
        self.gain = self._weights * (self._counts == 0)
        self.loss = self._weights * (self._counts == 1)
        self.missing: set[int] = set(np.flatnonzero(self.gain).tolist())

    def set_cell(self, row: int, column: int, index: int) -> None:
        through, held = self.tuples.through[column], self.held[row]
        old = held[through]
        held[through] = new = old + self.tuples.steps[column] * (index - self.rows[row, column])
        self.rows[row, column] = index
        self._leave(old)
        self._enter(new)

    def set_row(self, row: int, cells: Array) -> None:
        old, new = self.held[row], self.tuples.held(cells)
        self._leave(old[old != new])
        self._enter(new[old != new])
        self.rows[row], self.held[row] = cells, new

    def drop_weakest(self) -> None:
        """Remove the row that alone holds the fewest tuples."""
        row = (self.loss > 0)[self.held].sum(axis=1).argmin()
        self._leave(self.held[row])
        self.rows[row], self.held[row] = self.rows[-1], self.held[-1]
        self.rows, self.held = self.rows[:-1], self.held[:-1]

    def stress(self, number: int) -> None:
        self._weights[number] += 1
        self.gain[number] += 1

    def _leave(self, numbers: Array) -> None:
        self._counts[numbers] = counts = self._counts[numbers] - 1
        weights = self._weights[numbers]
        self.loss[numbers], self.gain[numbers] = weights * (counts == 1), weights * (counts == 0)
        self.missing.update(numbers[self.gain[numbers] > 0].tolist())

    def _enter(self, numbers: Array) -> None:
        self._counts[numbers] = counts = self._counts[numbers] + 1
        self.missing.difference_update(numbers[counts == 1].tolist())
        self.loss[numbers], self.gain[numbers] = self._weights[numbers] * (counts == 1), 0
