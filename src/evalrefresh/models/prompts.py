"""What local models are asked. Originals and variants get the same prompt."""

import re
from dataclasses import dataclass

from evalrefresh.core.types import Problem

VERSION = 1
"""Raise it with any change to a prompt. Stored attempts are then not reused."""

# One for each operation. Small models copy the shape of the last example, so each has one step.
_WORKED = (
    "Q: Ivy fills 3 vases with 6 tulips each. How many tulips is that?\nA: 3 * 6 = 18\n\n"
    "Q: A bus has 9 riders and 4 get off. How many stay on?\nA: 9 - 4 = 5\n\n"
    "Q: 8 socks make how many pairs?\nA: 8 / 2 = 4\n\n"
    "Q: Of 5 cats and 2 dogs, how many pets?\nA: 5 + 2 = 7\n\n"
)
_BRIEF = "Q: What do bees make?\nA: honey\n\nQ: Which planet has the widest rings?\nA: Saturn\n\n"
_AFTER_LINE = re.compile(r"\S(?=\s*\n)")
_AFTER_WORKING = re.compile(r"\S(?=\s*\n(\n|Q:))")
_AFTER_BODY = re.compile(r"(?=\n\S)")


@dataclass(frozen=True, repr=False)
class Prompt:
    """Text to continue: with the likeliest of `options` if there are any, else up to `stop`."""

    text: str
    options: tuple[str, ...] = ()
    stop: re.Pattern[str] | None = None
    chat: bool = False
    """Whether the text is a user's turn, for a model that has a chat template."""


def prompt_for(problem: Problem, *, letters: bool) -> Prompt:
    if problem.kind == "code":
        return Prompt(problem.question.rstrip(), stop=_AFTER_BODY)
    if problem.kind == "number":
        return Prompt(f"{_WORKED}Q: {problem.question}\nA:", stop=_AFTER_WORKING)
    if problem.kind == "text":
        return Prompt(f"{_BRIEF}Q: {problem.question}\nA:", stop=_AFTER_LINE)
    # An author who fixes the order may do so because the options refer to each other.
    if problem.shuffled and not (problem.together or letters):
        return Prompt(f"Question: {problem.question}\nAnswer:", problem.choices)
    listed = "".join(f"{letter}. {option}\n" for letter, option in problem.lettered.items())
    return Prompt(f"Question: {problem.question}\n{listed}Answer:", tuple(problem.lettered))
