"""A stand-in for a model, for tests and rehearsal. Its scores say nothing about any real one."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from statistics import NormalDist

from evalrefresh.core.errors import InputError
from evalrefresh.core.model_params import SimulatedParams
from evalrefresh.core.names import ORIGINAL, WITHHELD
from evalrefresh.core.types import Json, Likelihoods, Problem, Reply, digest
from evalrefresh.models.model import Ask, Destination, Readiness, Replies, Usage

DIFFICULTY = NormalDist(0, 1.5)
"""Of templates, in logits. All simulated models share it."""
BATCH = 5000


def _uniform(*key: str) -> float:
    return (int(digest(key)[:12], 16) + 0.5) / 16**12


@lru_cache(maxsize=1)  # A template's items come together.
def _difficulty(template: str) -> float:
    return DIFFICULTY.inv_cdf(_uniform(template))


class SimulatedModel:
    """Right with the chance that a Rasch model gives, and always the same on the same item."""

    destination = Destination()

    def __init__(self, name: str, params: SimulatedParams, root: Path) -> None:
        self._name, self._params = name, params

    @property
    def settings(self) -> Json:
        return {**self._params.model_dump(exclude={"samples"}), "model": self._name, "prompt": 1}

    def check(self) -> None:
        pass

    def examine(self, seconds: float) -> Readiness:
        return Readiness("It is simulated, and needs nothing.")

    def estimate(self, asks: Sequence[Ask]) -> Usage:
        return Usage(len(asks), 0, 0)

    def answer(self, asks: Sequence[Ask]) -> Iterator[Replies]:
        for start in range(0, len(asks), BATCH):
            batch = asks[start : start + BATCH]
            yield [(ask, Reply(_reply(ask.item.problem, self._is_right(ask)))) for ask in batch]

    def write(self, requests: Sequence[str]) -> Iterator[list[tuple[int, Reply]]]:
        raise InputError(f'"{self._name}" is simulated, so it cannot be asked to write.')

    def likelihoods(self, texts: Sequence[str]) -> list[Likelihoods] | None:
        return None

    def _is_right(self, ask: Ask) -> bool:
        params, item = self._params, ask.item
        if item.problem.question == WITHHELD:
            return _uniform(self._name, item.id) < 1 / len(item.problem.choices)
        if item.form == ORIGINAL and _uniform(self._name, item.template) < params.memorised:
            return True
        logit = params.ability - _difficulty(item.template) - params.harder_forms.get(item.form, 0)
        draw = item.problem.identity + (f"/{ask.sample}" if ask.sample else "")
        return _uniform(self._name, draw) < (1 + math.tanh(logit / 2)) / 2


def _reply(problem: Problem, right: bool) -> str:
    if problem.kind == "code":
        return problem.answer if right else "    raise NotImplementedError\n"
    if problem.kind == "choice":
        at = (problem.choices.index(problem.answer) + (not right)) % len(problem.choices)
        return ". ".join(list(problem.lettered.items())[at])
    if problem.kind == "text":
        return problem.answer if right else f"Anything but {problem.answer}"
    if problem.kind == "expression":
        return f"Answer: {problem.answer}" if right else "I cannot say."
    return f"The answer is {Fraction(problem.answer) + (not right)}."
