"""Grading short text: the stated answer, or else the whole reply, against each accepted one."""

import re
import unicodedata

from evalrefresh.core.types import Problem
from evalrefresh.grading.sandbox import Sandbox
from evalrefresh.grading.stated import stated_answer


def extract(problem: Problem, reply: str) -> str | None:
    # An answer that itself says "answer is" must not be cut in two.
    return (reply if _matches(problem, reply) else stated_answer(reply) or reply).strip() or None


def is_right(problem: Problem, extracted: str, sandbox: Sandbox) -> bool:
    return _matches(problem, extracted)


def _matches(problem: Problem, text: str) -> bool:
    return _plain(text) in map(_plain, (problem.answer, *problem.accept))


def _plain(text: str) -> str:
    """Without case, spacing, a leading article, or quotes and a full stop. `C++` is not `C`."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    bare = text.rstrip(".!").strip("\"'`*\u201c\u201d\u2018\u2019 ").rstrip(".!")
    return re.sub(r"^(an?|the) (?=\w)", "", bare) or text
