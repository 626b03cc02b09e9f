"""Finding the part of a reply in which a model states its answer."""

import re

_MARKED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|<answer>(.{0,500}?)</answer>", re.DOTALL)
_ANNOUNCED = re.compile(
    r"\banswer\b[*_ ]*(?:is\b[*_ ]*:?|[:=])|^####", re.IGNORECASE | re.MULTILINE
)


def without_thinking(reply: str) -> str:
    """What follows the last `</think>`. A reply cut off while thinking has nothing."""
    return reply.rpartition("</think>")[2].partition("<think>")[0]


def stated_answer(reply: str) -> str | None:
    """The last box or answer tag, or else the line that follows the last "the answer is"."""
    if marked := _MARKED.findall(reply):
        return "".join(marked[-1])
    if announced := list(_ANNOUNCED.finditer(reply)):
        return reply[announced[-1].end() :].lstrip("*_ \t\r\n").partition("\n")[0]
    return None
