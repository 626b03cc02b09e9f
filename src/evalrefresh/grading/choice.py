"""Grading choices: one option, named by its letter or its text."""

import re
from string import ascii_uppercase

from evalrefresh.core.types import Problem
from evalrefresh.grading.sandbox import Sandbox
from evalrefresh.grading.stated import stated_answer

# "A planet" and "I think" open sentences; "A or B" and "A is right" name an option.
_LETTER = re.compile(r"(?<![\w'\u2019])(?![AI] (?!or\b|and\b|is\b)[a-z])([A-Z])(?![\w'\u2019])")


def extract(problem: Problem, reply: str) -> str | None:
    options = dict(zip(ascii_uppercase, problem.choices, strict=False))
    # A reply in the form "B. Mars" is settled before an option's text can be misread.
    for letter, option in options.items():
        if reply.strip() == f"{letter}. {option}":
            return option
    text = (stated_answer(reply) or reply).strip()
    bare = text.strip("*_`()[].: ")
    if bare.upper() in options:
        return options[bare.upper()]
    if text in problem.choices or bare in problem.choices:
        return text if text in problem.choices else bare
    named = set()
    # Longest first, so that "dark red" is not also read as "red", nor "vitamin C" as option C.
    for option in sorted(problem.choices, key=len, reverse=True):
        flags = re.IGNORECASE if len(option) > 1 else re.NOFLAG
        text, count = re.subn(rf"(?<!\w){re.escape(option)}(?!\w)", " ", text, flags=flags)
        named |= {option} if count else set()
    lettered = {options[letter] for letter in _LETTER.findall(text) if letter in options}
    chosen = lettered or named
    return chosen.pop() if len(chosen) == 1 else None


def is_right(problem: Problem, extracted: str, sandbox: Sandbox) -> bool:
    return extracted == problem.answer
