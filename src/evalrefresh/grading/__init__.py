"""From a reply to a verdict. Internal."""

from typing import Protocol

from evalrefresh.core.types import Problem, Verdict
from evalrefresh.grading import choice, code, number, text
from evalrefresh.grading.judge import JUDGE_VERSION, judge_request, judged_verdict
from evalrefresh.grading.sandbox import Sandbox
from evalrefresh.grading.stated import without_thinking

__all__ = [
    "GRADER_VERSION",
    "JUDGE_VERSION",
    "Sandbox",
    "grade",
    "judge_request",
    "judged_verdict",
    "key_holds",
]

GRADER_VERSION = 1
"""Raise it with any change that can alter a verdict. Stored replies are then graded again."""


class _Grader(Protocol):
    def extract(self, problem: Problem, reply: str) -> str | None: ...

    def is_right(self, problem: Problem, extracted: str, sandbox: Sandbox, /) -> bool: ...


_GRADERS: dict[str, _Grader] = {"number": number, "choice": choice, "text": text, "code": code}


def grade(problem: Problem, reply: str, sandbox: Sandbox) -> Verdict:
    grader = _GRADERS[problem.kind]
    extracted = grader.extract(problem, without_thinking(reply))
    if extracted is None:
        return "no_answer"
    return "correct" if grader.is_right(problem, extracted, sandbox) else "wrong"


def key_holds(problem: Problem, sandbox: Sandbox) -> bool:
    """Whether a reference solution passes its tests, and a function that does nothing fails."""
    if problem.kind != "code":
        return True
    passes = [grade(problem, body, sandbox) == "correct" for body in (problem.answer, "    pass")]
    return passes == [True, False]
