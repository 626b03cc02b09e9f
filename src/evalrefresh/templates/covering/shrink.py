"""Local search: move missing tuples into the rows where that costs least."""

from random import Random

import numpy as np

from evalrefresh.templates.covering.blocks import Constraints
from evalrefresh.templates.covering.tuples import Pins, Sheet
from evalrefresh.templates.search.spans import Array

TENURE = 3
"""For how many steps a cell that has changed stays as it is."""
ELEMENTS_PER_STEP = 8_000
"""Handling so many elements takes as long as a step in a small array does."""


class Search:
    """Effort is counted in steps and never timed, so the result is the same on any machine."""

    def __init__(self, rows: Array, constraints: Constraints, rng: Random) -> None:
        self._constraints, self._rng = constraints, rng
        self.sheet = Sheet(constraints.tuples, constraints.needed, rows)
        self._changed = np.full(rows.shape[::-1], -TENURE - 1)
        self._step, self.effort = 0, 0.0

    def shrink(self, effort: float) -> Array:
        """The shortest complete array that is reached by dropping rows from this complete one."""
        while True:
            best = self.sheet.rows.copy()
            if len(best) <= self._constraints.least:
                return best
            self.sheet.drop_weakest()
            # Dropping a row is the cheapest progress there is, so it is charged at a discount.
            self.effort += self.sheet.held.size / ELEMENTS_PER_STEP / 4
            if not self.mend(effort):
                return best

    def mend(self, effort: float) -> bool:
        """Whether every tuple could be fitted in before the total effort reached `effort`."""
        sheet = self.sheet
        while sheet.missing and self.effort < effort:
            missing = list(sheet.missing)
            self.effort += len(missing) / ELEMENTS_PER_STEP
            for number in self._rng.sample(missing, 1 + len(missing) // 16):
                if number in sheet.missing and self.effort < effort:
                    self._place(number)
        return not sheet.missing

    def _place(self, number: int) -> None:
        self._step += 1
        self.effort += 1
        self.sheet.stress(number)
        pins = self.sheet.tuples.pins(number)
        agree = [self.sheet.rows[:, column] == index for column, index in pins.items()]
        agreement = sum(agree[1:], agree[0].astype(int))
        near = agreement == len(pins) - 1
        moves: list[tuple[int, int, int, int]] = []
        for (column, index), same in zip(pins.items(), agree, strict=True):
            moves += self._moves((near > same).nonzero()[0], column, index)
        moves.sort(reverse=True)
        for _, _, row, column in moves[:4]:
            if self._constraints.allows(self.sheet.rows[row], column, pins[column]):
                self.sheet.set_cell(row, column, pins[column])
                self._changed[column, row] = self._step
                self.effort += 16 * len(self.sheet.tuples.through[column]) / ELEMENTS_PER_STEP
                return
        self._force(pins, agreement)

    def _moves(self, rows: Array, column: int, index: int) -> list[tuple[int, int, int, int]]:
        """For putting `index` in `column` of each row: its worth, the cell's age, and the cell."""
        sheet = self.sheet
        old = sheet.held[rows[:, None], sheet.tuples.through[column]]
        new = old + (index - sheet.rows[rows, column])[:, None] * sheet.tuples.steps[column]
        worths = (sheet.gain[new] - sheet.loss[old]).sum(axis=1).tolist()
        ages = (self._step - self._changed[column, rows]).tolist()
        self.effort += (3 * old.size + len(sheet.rows)) / ELEMENTS_PER_STEP + len(rows) / 200
        return [
            (worth, age, row, column)
            for worth, age, row in zip(worths, ages, rows.tolist(), strict=True)
            if age > TENURE
        ]

    def _force(self, pins: Pins, agreement: Array) -> None:
        """Where no single change will do, change as many cells of a near row as it takes."""
        sheet, start = self.sheet, self._rng.randrange(len(agreement))
        rows = (np.argsort(-np.roll(agreement, -start), kind="stable")[:8] + start) % len(agreement)
        moved = self._constraints.moved(sheet.rows[rows], pins)
        old, new = sheet.held[rows], sheet.tuples.held(moved)
        worths = ((sheet.gain[new] - sheet.loss[old]) * (old != new)).sum(axis=1)
        best = worths.argmax()
        self._changed[moved[best] != sheet.rows[rows[best]], rows[best]] = self._step
        sheet.set_row(rows[best], moved[best])
        self.effort += 4 + 4 * old.size / ELEMENTS_PER_STEP
