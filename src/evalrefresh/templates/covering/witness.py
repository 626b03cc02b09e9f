"""For each of many tuples, a valid row that holds it, or the proof that there is none."""

from collections.abc import Sequence

import numpy as np

from evalrefresh.templates.search.boxes import Boxes, Sieve
from evalrefresh.templates.search.rules import Group
from evalrefresh.templates.search.spans import Array

BATCH = 32_768
MAX_WORK = 3_000_000_000


class Undecided(Exception):
    """The search for witnesses has done all the work that it may."""


def witnesses(
    group: Group, columns: Sequence[int], tuples: Array, sieve: Sieve, rng: np.random.Generator
) -> Array:
    """The group's cells for one valid row with each of `tuples` in `columns`, where there is one.

    A depth-first search for all tuples at once, which drops a tuple as soon as it is met.
    """
    order, met = group.order(columns), np.zeros(len(tuples), bool)
    boxes = Boxes.around(group.sizes).take(np.zeros(len(tuples), int))
    for column, indexes in zip(columns, tuples.T, strict=True):
        boxes = boxes.settle(column, indexes)
    kept = _fitting(group, boxes, columns, sieve)
    found, stack = [np.zeros((0, len(group.sizes)), int)], [(0, boxes.take(kept), kept)]
    while stack:
        if sieve.work > MAX_WORK:
            raise Undecided
        depth, boxes, owners = stack.pop()
        live = np.flatnonzero(~met[owners])
        if depth == len(order):
            _, first = np.unique(owners[live], return_index=True)
            found.append(boxes.take(live[first]).table())
            met[owners] = True
        elif len(live):
            column, size = order[depth], group.sizes[order[depth]]
            now, later = np.split(live, [max(min(BATCH, 256 * len(tuples)) // size, 1)])
            stack.append((depth, boxes.take(later), owners[later]))
            sources = np.repeat(now, size)
            grown = boxes.take(sources).settle(column, np.tile(np.arange(size), len(now)))
            kept = rng.permutation(_fitting(group, grown, [column], sieve))
            stack.append((depth + 1, grown.take(kept), owners[sources[kept]]))
    return np.concatenate(found)


def _fitting(group: Group, boxes: Boxes, changed: Sequence[int], sieve: Sieve) -> Array:
    """Bounds weed out what they can, and a rule whose columns are all settled is then decided."""
    rules = list(dict.fromkeys(rule for column in changed for rule in group.reading[column]))
    kept = sieve.sift(boxes, rules)
    for rule in rules:
        if len(kept) and all(boxes.spans[column].is_point for column in rule.columns):
            kept = kept[sieve.confirm(boxes.only(rule.columns).take(kept), rule)]
    return kept
