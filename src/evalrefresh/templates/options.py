"""The orders in which a choice problem's options may be shown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from random import Random

from evalrefresh.core.types import Problem

KeyPositions = Counter[tuple[int, int]]
"""How often the key stands at each position, by (number of options, position)."""


def key_position(problem: Problem) -> tuple[int, int]:
    return len(problem.choices), problem.choices.index(problem.answer)


def orders(
    problem: Problem, rng: Random, on_form: KeyPositions, in_template: KeyPositions
) -> Iterator[Problem]:
    """Every order that is allowed, starting with those whose key is where keys are fewest."""
    if not problem.shuffled:
        yield problem
        return
    count = len(problem.choices)
    others = [choice for choice in problem.choices if choice != problem.answer]
    rng.shuffle(others)
    positions = rng.sample(range(count), count)
    for at in sorted(positions, key=lambda at: (on_form[count, at], in_template[count, at])):
        for order in permutations(others):
            yield replace(problem, choices=(*order[:at], problem.answer, *order[at:]))
