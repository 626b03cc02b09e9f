"""What models are asked. Originals and variants get the same prompt."""

import re
from dataclasses import dataclass

from evalrefresh.core.types import Problem

VERSION = 1
"""Raise it with any change to a plain prompt. Stored attempts are then not reused."""
CHAT_VERSION = "chat-1"
"""The same for `request_for`."""

CHARACTERS_PER_TOKEN = 4
"""Roughly, for estimates."""

# One for each operation. Small models copy the shape of the last example, so each has one step.
_WORKED = (
    "Q: Ivy fills 3 vases with 6 tulips each. How many tulips is that?\nA: 3 * 6 = 18\n\n"
    "Q: A bus has 9 riders and 4 get off. How many stay on?\nA: 9 - 4 = 5\n\n"
    "Q: 8 socks make how many pairs?\nA: 8 / 2 = 4\n\n"
    "Q: Of 5 cats and 2 dogs, how many pets?\nA: 5 + 2 = 7\n\n"
)
_BRIEF = "Q: What do bees make?\nA: honey\n\nQ: Which planet has the widest rings?\nA: Saturn\n\n"
_SYMBOLIC = (
    "Q: Expand 2(x + 3).\nA: 2x + 6\n\nQ: What is the area of a square of side s?\nA: s^2\n\n"
)
_WANTED = {
    "number": "the number alone",
    "expression": "the expression alone",
    "choice": "the letter of the right option",
    "text": "as few words as will do",
}
_AFTER_LINE = re.compile(r"\S(?=\s*\n)")
_AFTER_WORKING = re.compile(r"\S(?=\s*\n(\n|Q:))")
_AFTER_ANSWER = re.compile(r"\S(?=\s*\nQ:)")
_AFTER_BODY = re.compile(r"(?=\n\S)")


@dataclass(frozen=True, repr=False)
class Prompt:
    """Text to continue: with the likeliest of `options` if there are any, else up to `stop`."""

    text: str
    options: tuple[str, ...] = ()
    stop: re.Pattern[str] | None = None
    chat: bool = False
    """Whether the text is a user's turn, for a model that has a chat template."""
    seed: str = ""
    """Decides the draws at a temperature above 0, whatever else is in the batch."""


def request_for(problem: Problem) -> str:
    """The one chat request, for hosted models and exported tasks. It never shows a rubric."""
    if problem.kind == "code":
        fence = "`" * max([2, *map(len, re.findall("`+", problem.question))]) + "`"
        return (
            f"{fence}python\n{problem.question.strip()}\n{fence}\n\nComplete this Python function. "
            "Reply with the whole function, and any imports that it needs, in one fenced block."
        )
    wanted = "your full answer" if problem.rubric else _WANTED[problem.kind]
    ending = f'End your reply with a line "Answer: <answer>", where <answer> is {wanted}.'
    return "\n\n".join(filter(None, (problem.question.strip(), _listed(problem).rstrip(), ending)))


def prompt_for(problem: Problem, *, letters: bool) -> Prompt:
    """Plain text for a local model to continue."""
    if problem.kind == "code":
        return Prompt(problem.question.rstrip(), stop=_AFTER_BODY)
    if problem.kind == "number":
        return Prompt(f"{_WORKED}Q: {problem.question}\nA:", stop=_AFTER_WORKING)
    if problem.kind == "expression":
        return Prompt(f"{_SYMBOLIC}Q: {problem.question}\nA:", stop=_AFTER_LINE)
    if problem.rubric:
        return Prompt(f"Q: {problem.question}\nA:", stop=_AFTER_ANSWER)
    if problem.kind == "text":
        return Prompt(f"{_BRIEF}Q: {problem.question}\nA:", stop=_AFTER_LINE)
    # An author who fixes the order may do so because the options refer to each other.
    if problem.shuffled and not (problem.together or letters):
        return Prompt(f"Question: {problem.question}\nAnswer:", problem.choices)
    listed = _listed(problem)
    return Prompt(f"Question: {problem.question}\n{listed}Answer:", tuple(problem.lettered))


def _listed(problem: Problem) -> str:
    return "".join(f"{letter}. {option}\n" for letter, option in problem.lettered.items())
