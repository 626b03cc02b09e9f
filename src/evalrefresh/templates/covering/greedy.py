"""Completing an array one row at a time."""

import numpy as np

from evalrefresh.templates.covering.blocks import Constraints
from evalrefresh.templates.covering.tuples import Pins
from evalrefresh.templates.search.spans import Array

STARTS = 12
"""How many random rows compete to be the one that is improved. Very wide arrays try fewer."""


def complete(rows: Array, constraints: Constraints, rng: np.random.Generator) -> Array:
    """`rows`, and as many more as it takes to hold every needed tuple."""
    tuples, missing = constraints.tuples, constraints.needed.copy()
    missing[tuples.held(rows)] = False
    # The largest subsets go first: they set the number of rows, and the others fit in beside them.
    numbers = rng.permutation(np.flatnonzero(missing))
    subsets = tuples.starts.searchsorted(numbers, "right") - 1
    added = []
    for number in numbers[np.lexsort((subsets, -tuples.volumes[subsets]))].tolist():
        if missing[number]:
            added.append(_best_row(tuples.pins(number), missing, constraints, rng))
            missing[tuples.held(added[-1])] = False
    return np.vstack([rows, *added])


def _best_row(
    pins: Pins, missing: Array, constraints: Constraints, rng: np.random.Generator
) -> Array:
    tuples = constraints.tuples
    rows = constraints.holding(pins, min(STARTS, 1 + 100_000 // len(tuples.subsets)))
    helds = tuples.held(rows)
    best = missing[helds].sum(axis=1).argmax()
    row: Array = rows[best]
    held, free = helds[best], [column for column in tuples.varying if column not in pins]
    for _ in range(2):
        if missing[held].all():
            break
        for column in free:
            through, size = tuples.through[column], tuples.sizes[column]
            options = held[through] + np.outer(np.arange(size) - row[column], tuples.steps[column])
            gains = missing[options].sum(axis=1) + rng.random(size)
            for index in (-gains).argsort()[:8].tolist():
                if index == row[column] or constraints.allows(row, column, index):
                    row[column], held[through] = index, options[index]
                    break
    return row
