"""A stand-in for a model, for tests and rehearsal. Its scores say nothing about any real one."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import NormalDist
from string import ascii_uppercase

from evalrefresh.core.names import ORIGINAL
from evalrefresh.core.params import SimulatedParams
from evalrefresh.core.types import Item, Json, Problem, digest
from evalrefresh.models.model import Replies

DIFFICULTY = NormalDist(0, 1.5)
"""Of templates, in logits. All simulated models share it."""
BATCH = 5000


def _uniform(*key: str) -> float:
    return (int(digest(key)[:12], 16) + 0.5) / 16**12


class SimulatedModel:
    """Right with the chance that a Rasch model gives, and always the same on the same item."""

    def __init__(self, name: str, params: SimulatedParams, root: Path) -> None:
        self._name, self._params = name, params

    @property
    def settings(self) -> Json:
        return {**self._params.model_dump(), "model": self._name, "prompt": 1}

    def answer(self, items: Sequence[Item]) -> Iterator[Replies]:
        for start in range(0, len(items), BATCH):
            batch = items[start : start + BATCH]
            yield [(item, _reply(item.problem, self._is_right(item))) for item in batch]

    def _is_right(self, item: Item) -> bool:
        params = self._params
        if item.form == ORIGINAL and _uniform(self._name, item.template) < params.memorised:
            return True
        difficulty = DIFFICULTY.inv_cdf(_uniform(item.template))
        logit = params.ability - difficulty - params.harder_forms.get(item.form, 0)
        return _uniform(self._name, item.problem.identity) < (1 + math.tanh(logit / 2)) / 2


def _reply(problem: Problem, right: bool) -> str:
    if problem.kind == "code":
        return problem.answer if right else "    raise NotImplementedError\n"
    if problem.kind == "choice":
        at = (problem.choices.index(problem.answer) + (not right)) % len(problem.choices)
        return f"{ascii_uppercase[at]}. {problem.choices[at]}"
    if problem.kind == "text":
        return problem.answer if right else f"Anything but {problem.answer}"
    return f"The answer is {Fraction(problem.answer) + (not right)}."
