"""The recipe for a short array: start from the best construction, then search."""

import math
from collections.abc import Iterator
from functools import lru_cache
from random import Random

import numpy as np

from evalrefresh.templates.covering import starter
from evalrefresh.templates.covering.blocks import Constraints
from evalrefresh.templates.covering.constructions import binary, constructions, zero_sum
from evalrefresh.templates.covering.greedy import complete
from evalrefresh.templates.covering.shrink import Search
from evalrefresh.templates.covering.tuples import Tuples
from evalrefresh.templates.search.spans import Array

MAX_EFFORT = 14_000
"""Steps of local search, for each of its two uses. Small arrays get fewer."""
STARTER_EFFORT = 60_000_000
"""Pairs that the search for a starter may look at, for each number of fixed values."""


@lru_cache(maxsize=64)
def unconstrained(sizes: tuple[int, ...], strength: int, most_effort: int = MAX_EFFORT) -> Array:
    """The array for `sizes`, from the largest down. No secret enters, so its length is no luck."""
    if len(sizes) <= strength + 1:
        return zero_sum(list(sizes), strength)
    if strength == 1:
        return np.column_stack([np.arange(sizes[0]) % size for size in sizes])
    if strength == 2 and sizes[0] == 2:
        return binary(len(sizes))
    rng = np.random.default_rng(0)
    return shortest(Constraints(Tuples(sizes, strength), [], rng), rng, most_effort)


def shortest(
    constraints: Constraints, rng: np.random.Generator, most_effort: int = MAX_EFFORT
) -> Array:
    tuples, scalar = constraints.tuples, Random(int(rng.integers(2**62)))
    effort = min(most_effort, 12 * tuples.count)
    starts = sorted(_starts(constraints, rng), key=lambda start: _outlook(start, constraints))
    nothing = np.zeros((0, len(tuples.sizes)), int)
    best = complete(starts[0] if starts else nothing, constraints, rng)
    if starts and len(best) > max(len(starts[0]), constraints.least):
        best = min(best, complete(nothing, constraints, rng), key=len)
    for start in starts[:2]:
        if len(start) < len(best) > constraints.least:
            search = Search(start, constraints, scalar)
            if len(search.sheet.missing) > 2 * effort:
                continue
            search.mend(effort / 2)
            best = min(best, complete(search.sheet.rows, constraints, rng), key=len)
    return Search(best, constraints, scalar).shrink(effort)


def _outlook(start: Array, constraints: Constraints) -> float:
    """A rough guess at the rows that `start` leads to."""
    missing = constraints.needed.copy()
    missing[constraints.tuples.held(start)] = False
    gaps = np.add.reduceat(missing, constraints.tuples.starts, dtype=int)
    return float(len(start) + gaps.max() * (1 + math.log1p(np.count_nonzero(gaps)) / 3))


def _starts(constraints: Constraints, rng: np.random.Generator) -> Iterator[Array]:
    """Valid arrays with a construction in their largest columns, and chance in the others."""
    tuples = constraints.tuples
    order = sorted(tuples.varying, key=lambda column: -tuples.sizes[column])
    sizes = tuples.sizes[order].tolist()
    if tuples.strength == 1 or math.prod(sizes[: tuples.strength]) > 2 * constraints.least:
        return
    for array, skipped in _proposals(sizes, tuples.strength, constraints.least, rng):
        columns = order[skipped : skipped + array.shape[1]]
        rows = rng.integers(tuples.sizes, size=(len(array), len(tuples.sizes)))
        given = array[:, : len(columns)]
        rows[:, columns] = np.where(given < tuples.sizes[columns], given, rows[:, columns])
        yield constraints.made_valid(rows)


def _proposals(
    sizes: list[int], strength: int, least: int, rng: np.random.Generator
) -> Iterator[tuple[Array, int]]:
    """Constructions, each with how many of the largest columns it leaves to the search."""
    # Greedy rows alone come to about this many, so nothing longer is worth a try.
    most = round(least * (1 + math.log(len(sizes)) * strength / 3))
    yield zero_sum(sizes[: strength + 1], strength), 0
    for values in sorted(set(sizes[: strength + 1]), reverse=True):
        skipped = sizes.index(values)
        for array in constructions(values, len(sizes) - skipped, strength, most):
            yield array, skipped
    if strength == 2 and (grown := _from_starter(sizes, most, rng)) is not None:
        yield grown, 0


def _from_starter(sizes: list[int], most: int, rng: np.random.Generator) -> Array | None:
    """More fixed values give fewer rows and a harder search, so add them until it fails."""
    values, best = sizes[0], None
    columns = sum(size >= values - 1 for size in sizes)
    if not 4 <= values <= 30 or not values + 2 <= columns <= 4 * values:
        return None
    steps = STARTER_EFFORT // (starter.WALKERS * values * columns**2 // 2)
    for fixed in range(1, values // 2):
        if (row := starter.find_starter(values, columns, fixed, steps, rng)) is None:
            break
        best = fixed, starter.develop(row, values, fixed)
    if best is None or len(best[1]) >= most:
        return None
    fixed, rows = best
    corner = np.zeros((1, columns), int)
    if fixed > 1:
        corner = unconstrained((fixed,) * columns, 2, MAX_EFFORT // 4)
    return np.vstack([rows, corner + values - fixed])
