"""Grading numbers: the stated answer, or else the last number, compared exactly."""

import re
from fractions import Fraction

from evalrefresh.core.types import Problem
from evalrefresh.grading.sandbox import Sandbox
from evalrefresh.grading.stated import stated_answer

_NUMBER = re.compile(
    r"""
    (?P<minus>(?<![\w)])-[$€£]?)?
    (?<![\d.])
    (?:
        (?:(?P<whole>\d{1,50})[ ])?(?P<ratio>\d{1,50}/[1-9]\d{0,50})(?![\d]|\.\d)
      | (?P<decimal>(?:\d{1,3}(?:,\d{3}){1,99}(?!\d)|\d{1,400})(?:\.\d{1,400})?|(?<!\w)\.\d{1,400})
    )
    """,
    re.VERBOSE,
)


def extract(problem: Problem, reply: str) -> str | None:
    # In "the answer is 3 + 4 = 7" the answer is what the sum comes to.
    stated = re.sub(r"^[\d\s$.,()+*/x\u00d7\u00f7=-]*=", "", stated_answer(reply) or "")
    found = _numbers(stated)[:1] or _numbers(reply)[-1:]
    return str(found[0]) if found else None


def is_right(problem: Problem, extracted: str, sandbox: Sandbox) -> bool:
    return Fraction(extracted) == Fraction(problem.answer)


def _numbers(text: str) -> list[Fraction]:
    text = text.replace("\u2212", "-").replace("{,}", ",").replace("\\$", "$")
    text = re.sub(r"(?<=\d)(?=\\[dt]?frac)", " ", text)
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
    return [
        (-1 if match["minus"] else 1)
        * (int(match["whole"] or 0) + Fraction(match["ratio"] or match["decimal"].replace(",", "")))
        for match in _NUMBER.finditer(text)
    ]
