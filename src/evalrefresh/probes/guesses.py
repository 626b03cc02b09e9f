"""Ways to pick an option without knowing the answer. Each rates the options; the highest wins."""

import re
from collections.abc import Callable, Sequence

from evalrefresh.core.types import Problem

Guess = Callable[[Problem], Sequence[float]]

_WORD = re.compile(r"\w+")
_PLAIN = {
    *("a", "an", "the", "of", "to", "in", "on", "at", "by", "for", "from", "with", "as", "and"),
    *("or", "is", "are", "was", "were", "be", "it", "its", "that", "this", "do", "does", "did"),
    *("has", "have", "what", "which", "who", "how", "you", "they", "if"),
}
# A figure, a name within the sentence, or a phrase that narrows a claim down.
_DETAIL = re.compile(
    r"\d+(?:[.,]\d+)*|(?<=[\w,] )[A-Z][a-z]+|\(|(?i:\b(?:specifically|exactly|precisely|namely"
    r"|particularly|especially|such as|including|for example|because|due to|when|which|whose)\b)"
)
_HEDGE = re.compile(
    r"\b(?:may|might|could|can|perhaps|maybe|possibl[ey]|probabl[ey]|(?:un)?likely|usually|often"
    r"|sometimes|generally|typically|mostly|mainly|tends? to|seems?|appears? to|somewhat|some"
    r"|roughly|approximately|arguably|depends?|unclear|uncertain|not necessarily|potentially)\b",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(
    r"\b(?:always|never|all|none|only|every\w*|nobody|must|entirely|completely|totally|impossible"
    r"|certainly|definitely)\b",
    re.IGNORECASE,
)
_OF_THEM = r"(?: (?:of )?(?:the |these )?(?:\w+ )?(?:above|these|them|options|answers|choices)\b)"
_ALL = re.compile(rf"^\W*(?:all|both){_OF_THEM}", re.IGNORECASE)
_NONE = re.compile(rf"^\W*(?:none|neither){_OF_THEM}", re.IGNORECASE)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _PLAIN


def _counting(pattern: re.Pattern[str], sign: int = 1) -> Guess:
    return lambda problem: [sign * len(pattern.findall(option)) for option in problem.choices]


def _echo(problem: Problem) -> list[float]:
    asked = _words(problem.question)
    return [len(asked & _words(option)) for option in problem.choices]


def _convergence(problem: Problem) -> list[float]:
    """Wrong options are often made by changing the right one, which then shares most with them."""
    options = [_words(option) for option in problem.choices]
    return [
        sum(len(own & other) for other in options if other is not own) / max(len(own), 1)
        for own in options
    ]


def at_position(at: int) -> Guess:
    """Always the option at `at`, or -1 for the last. Any option, where there are too few."""

    def guess(problem: Problem) -> list[float]:
        count = len(problem.choices)
        return [place in (at, count + at) for place in range(count)]

    return guess


GUESSES: dict[str, Guess] = {
    "longest": lambda problem: [len(option) for option in problem.choices],
    "shortest": lambda problem: [-len(option) for option in problem.choices],
    "most_specific": _counting(_DETAIL),
    "least_hedged": _counting(_HEDGE, -1),
    "most_hedged": _counting(_HEDGE),
    "least_absolute": _counting(_ABSOLUTE, -1),
    "all_of_the_above": _counting(_ALL),
    "none_of_the_above": _counting(_NONE),
    "question_overlap": _echo,
    "option_overlap": _convergence,
}
