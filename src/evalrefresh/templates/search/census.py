"""Counting the tuples of values that a group's valid rows hold, cheaply or else from above."""

import math
from itertools import combinations

import numpy as np

from evalrefresh.templates.search.boxes import Boxes, Sieve
from evalrefresh.templates.search.rules import Group

MAX_ROWS = 20_000
MAX_SUBSETS = 64


def count_tuples(group: Group, strength: int) -> list[int] | None:
    """The count for each size of tuple from 0 to `strength`, or None for too many columns."""
    varying = [column for column, size in group.sizes.items() if size > 1]
    if group.volume > MAX_ROWS and math.comb(len(varying), strength) > MAX_SUBSETS:
        return None
    sieve, subsets = Sieve(), [list(combinations(varying, n)) for n in range(1, strength + 1)]
    if group.volume > MAX_ROWS:
        return [1, *(sum(_at_most(group, s, sieve) for s in of_size) for of_size in subsets)]
    boxes = _grid(group, tuple(group.sizes))
    for rule in group.rules:
        boxes = boxes.take(sieve.confirm(boxes, rule))

    def distinct(columns: tuple[int, ...]) -> int:
        shape = [group.sizes[column] for column in columns]
        held = np.zeros(shape, bool)
        held[tuple(boxes.only(columns).table().T)] = True
        return int(np.count_nonzero(held))

    return [1, *(sum(map(distinct, of_size)) for of_size in subsets)]


def _at_most(group: Group, columns: tuple[int, ...], sieve: Sieve) -> int:
    """The tuples in `columns`, less those that break a rule on these columns alone."""
    volume = math.prod(group.sizes[column] for column in columns)
    rules = [rule for rule in group.rules if set(rule.columns) <= set(columns)]
    return len(sieve.sift(_grid(group, columns), rules)) if rules and volume <= MAX_ROWS else volume


def _grid(group: Group, columns: tuple[int, ...]) -> Boxes:
    volume = math.prod(group.sizes[column] for column in columns)
    boxes, rest = Boxes({}, volume), np.arange(volume)
    for column in columns:
        rest, indexes = np.divmod(rest, group.sizes[column])
        boxes = boxes.settle(column, indexes)
    return boxes
