"""Pairwise arrays grown from one row, for many values in more columns than a field allows.

The row, a starter, is rotated through every column, and its values through a cycle that leaves a
few values fixed. The result covers every pair if, at each distance between columns, the starter
has every difference of two cycling values, and every fixed value on either side of a cycling one.
Searching for one row is far easier than for a whole array.
"""

import numpy as np

from evalrefresh.templates.search.spans import Array

WALKERS = 24
WALK = 120
"""Steps before a fresh start: a walker seldom recovers from badly placed fixed values."""


def develop(starter: Array, values: int, fixed: int) -> Array:
    """The rows, which lack only the pairs of two fixed values. Those are the highest values."""
    cycle = values - fixed
    rotations = np.array([np.roll(starter, by) for by in range(len(starter))])
    return np.vstack(
        [np.where(rotations < cycle, (rotations + by) % cycle, rotations) for by in range(cycle)]
    )


def find_starter(
    values: int, columns: int, fixed: int, steps: int, rng: np.random.Generator
) -> Array | None:
    """A starter, or None if about `steps` steps of search find none."""
    walks = (_walk(values, columns, fixed, rng) for _ in range(1 + steps // WALK))
    return next((starter for starter in walks if starter is not None), None)


def _walk(values: int, columns: int, fixed: int, rng: np.random.Generator) -> Array | None:
    """Tabu search by several walkers at once, each trying every change of one cell."""
    kinds = _kinds(values, fixed)
    cells, distances = np.arange(columns)[:, None], np.arange(1, columns // 2 + 1)
    ahead, behind = (cells + distances) % columns, (cells - distances) % columns
    goal, walkers = len(distances) * (values + fixed), np.arange(WALKERS)
    starters = rng.integers(values - fixed, size=(WALKERS, columns))
    starters[:, : 2 * fixed] = np.repeat(np.arange(values - fixed, values), 2)
    starters = rng.permuted(starters, axis=1)
    free_from = np.zeros((WALKERS, columns), int)
    for step in range(WALK):
        pairs = kinds[starters[:, :, None], starters[:, ahead]]
        kept = _without(pairs, pairs[:, behind, distances - 1])
        # By value, walker, cell and distance: the kinds of pair that there would be.
        after = kept | kinds[:, starters][:, :, ahead] | kinds.T[:, starters][:, :, behind]
        scores = np.einsum("vwcd->wcv", np.bitwise_count(after), dtype=np.int16).astype(float)
        if scores.max() == goal:
            walker, cell, value = np.unravel_index(scores.argmax(), scores.shape)
            starters[walker, cell] = value
            return np.asarray(starters[walker])
        scores[free_from > step] = -1
        scores[walkers[:, None], cells.T, starters] = -1
        noisy = (scores + rng.random(scores.shape)).reshape(WALKERS, -1)
        chosen, value = np.divmod(noisy.argmax(axis=1), values)
        starters[walkers, chosen] = value
        free_from[walkers, chosen] = step + rng.integers(2, 5, WALKERS)
    return None


def _kinds(values: int, fixed: int) -> Array:
    """For each two values, one bit for the set of pairs that cycling turns them into."""
    cycle, (left, right) = values - fixed, np.indices((values, values))
    differences = (right - left) % cycle
    kind = np.where(left >= cycle, left, np.where(right >= cycle, right + fixed, differences))
    bits = np.where((left >= cycle) & (right >= cycle), 0, 1 << kind)
    return bits.astype(np.min_scalar_type(bits.max()))


def _without(first: Array, second: Array) -> Array:
    """The kinds that are left at each distance without the two pairs that a cell is in."""
    once = np.bitwise_or.accumulate(first, axis=1)
    twice = np.bitwise_or.accumulate(first[:, 1:] & once[:, :-1], axis=1)
    thrice = np.bitwise_or.reduce(first[:, 2:] & twice[:, :-1], axis=1, keepdims=True)
    lost = (first | second) & ~twice[:, -1:] | first & second & ~thrice
    return np.asarray(once[:, -1:] & ~lost)
