"""Choosing variants: valid rows that cover the most pairs of slot values not yet covered."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice
from random import Random

from evalrefresh.core.types import Problem, Row
from evalrefresh.templates.options import KeyPositions, key_position, orders
from evalrefresh.templates.template import Template

POOL = 40
"""How many valid rows compete for each place."""
MAX_MISSES = 300_000
"""How many rows in a row may break a constraint before a template counts as spent."""
MAX_REPEATS = 5_000
"""The same, for valid rows that give nothing new."""


class Coverage:
    """The slot values, and pairs of them, that some rows hold. The wording counts as a slot."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._seen: set[tuple[tuple[int, int], ...]] = set()
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        self._seen.update(combinations(enumerate(row), 1), combinations(enumerate(row), 2))

    def gain(self, row: Row) -> tuple[int, ...]:
        """The pairs that `row` would add, then the single values."""
        return tuple(len(set(combinations(enumerate(row), n)) - self._seen) for n in (2, 1))


def valid_rows(template: Template, rng: Random) -> Iterator[Row]:
    """The rows that meet the constraints, each once, in random order."""
    total = math.prod(template.sizes)
    moved: dict[int, int] = {}  # Fisher-Yates over range(total), holding only what has moved.
    misses = 0
    for first in range(total):
        pick = rng.randrange(first, total)
        number, moved[pick] = moved.get(pick, pick), moved.get(first, first)
        indexes = []
        for size in template.sizes:
            number, index = divmod(number, size)
            indexes.append(index)
        if not isinstance(template.scope(row := tuple(indexes)), tuple):
            misses = 0
            yield row
        elif (misses := misses + 1) > MAX_MISSES:
            return


def marks(problem: Problem) -> set[str]:
    """What history remembers of a problem: its identity, and that of its question alone."""
    return {problem.identity, replace(problem, choices=()).identity}


class _Entry:
    """A row in the pool, rendered only if it comes to be considered."""

    def __init__(self, template: Template, row: Row) -> None:
        self.template, self.row = template, row

    @cached_property
    def problem(self) -> Problem | None:
        return self.template.render(self.row)


class Drawer:
    """Draws a template's variants one by one, never one whose identity is in `used`.

    It leaves `used` as it is: a template that runs out halfway has then spent nothing.
    """

    def __init__(self, template: Template, rng: Random, used: set[str], past: Iterable[Row] = ()):
        self._template, self._rng, self._used = template, rng, used
        self._coverage = Coverage([template.original_row, *past])
        self._rows = valid_rows(template, rng)
        self._pool: list[_Entry] = []
        self._drawn = marks(template.original())
        self._own_keys: KeyPositions = Counter()

    def draw(self, keys: KeyPositions) -> tuple[Row, Problem] | None:
        """The next variant, its key where `keys` has fewest. None once the template is spent."""
        for _ in range(MAX_REPEATS // POOL):
            fresh = islice(self._rows, POOL - len(self._pool))
            self._pool += [_Entry(self._template, row) for row in fresh]
            if not self._pool:
                break
            if best := self._best(keys):
                row, problem = best
                self._coverage.add(row)
                self._drawn |= marks(problem)
                if problem.shuffled:
                    self._own_keys[key_position(problem)] += 1
                return best
        return None

    def _is_new(self, problem: Problem) -> bool:
        identity = problem.identity
        return identity not in self._used and identity not in self._drawn

    def _best(self, keys: KeyPositions) -> tuple[Row, Problem] | None:
        """A new question beats an old one with other options. Used-up rows leave the pool."""
        fallback = None
        for entry in sorted(self._pool, key=lambda e: self._coverage.gain(e.row), reverse=True):
            shown = orders(entry.problem, self._rng, keys, self._own_keys) if entry.problem else ()
            problem = next(filter(self._is_new, shown), None)
            if problem is None:
                self._pool.remove(entry)
            elif self._is_new(replace(problem, choices=())):
                return entry.row, problem
            else:
                fallback = fallback or (entry.row, problem)
        return fallback
