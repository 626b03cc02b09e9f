"""Whether a copy has the item's own numbers and names, or a sibling's."""

from itertools import pairwise

import numpy as np

from evalrefresh.scan.matching.alignment import Alignment
from evalrefresh.scan.matching.folding import (
    CAPITAL,
    COMMA,
    DROPPED,
    MINUS,
    NEGATIVE,
    OPERATORS,
    POINT,
    SPACE,
    STOP,
    WORD,
    Text,
)
from evalrefresh.scan.matching.needles import Sought
from evalrefresh.scan.matching.words import COMMON, is_number, numbers

_FEW = 4
"""The most words that one value, or a few side by side, can fill."""


def names(text: Text, indexes: range) -> list[str]:
    """The capitalised words that are not common ones."""
    words = (text.word(index) for index in indexes if text.gap[text.starts[index]] & CAPITAL)
    return [word for word in words if word not in COMMON and not is_number(word)]


def replaced(ours: list[str], theirs: list[str]) -> bool:
    """Whether each has something that the other lacks. To leave out, or to add, is no change."""
    return not (set(ours) <= set(theirs) or set(theirs) <= set(ours))


def other_values(sought: Sought, text: Text, alignment: Alignment) -> bool:
    return (
        _between(sought, text, alignment)
        or _beside(sought, text, alignment)
        or other_symbols(sought, text, alignment)
    )


def shows_values(sought: Sought, alignment: Alignment) -> bool:
    return any(
        start <= at < start + size for start, _, size in alignment.blocks for at in sought.telling
    )


def _between(sought: Sought, text: Text, alignment: Alignment) -> bool:
    """Look where the copy departs from the item and then returns to it."""
    item, blocks = sought.text, alignment.blocks
    # After an excerpt, the document's own text may rejoin the item by chance.
    excerpt = max(block.size for block in blocks) > 0.6 * sum(block.size for block in blocks)
    for (i, j, size), (next_i, next_j, _) in pairwise(blocks):
        left, put = item.around(i + size, next_i), text.around(j + size, next_j)
        ours, theirs = sought.words[left.start : left.stop], text.words(j + size, next_j)
        lost = [sought.words[index] for index in left if index in sought.slots]
        # One word more on each side, for "twenty" that has become "twenty five".
        our_numbers = numbers(sought.words[max(left.start - 1, 0) : left.stop + 1])
        their_numbers = numbers(text.words(j + size - 1, next_j + 1))
        if max(len(left), len(put)) <= _FEW:
            new = [word for word in theirs if word not in ours]
            if replaced(our_numbers, their_numbers) or (
                our_numbers != their_numbers and sorted(our_numbers) == sorted(their_numbers)
            ):
                return True
            if new and any(word not in theirs and not is_number(word) for word in lost):
                return True
            if _renamed(sought, left, text, put):
                return True
        elif lost or not excerpt:  # Reworded, so a value may have moved.
            start, end = alignment.in_text
            copy = text.words(
                max(start - alignment.in_item[0], 0), end + item.size - alignment.in_item[1]
            )
            if set(our_numbers) - set(numbers(copy)) and set(their_numbers) - set(
                numbers(sought.words)
            ):
                return True
            if theirs and any(word not in copy and not is_number(word) for word in lost):
                return True
    return False


def _renamed(sought: Sought, left: range, text: Text, put: range) -> bool:
    ours, theirs = sought.words[left.start : left.stop], [text.word(index) for index in put]
    gone = [name for name in names(sought.text, left) if name not in theirs]
    if not gone:
        return False
    # A copy in lower case shows a new name only by its place.
    capitals = (text.gaps[max(text.starts[put.start] - 80, 0) :][:160] & CAPITAL).any()
    new = names(text, put) if capitals or len(left) != len(put) else theirs
    return any(word not in ours and word not in COMMON and not is_number(word) for word in new)


def _beside(sought: Sought, text: Text, alignment: Alignment) -> bool:
    """Look just before and after it, where an excerpt would meet unrelated text."""
    item = sought.text
    (start, end), (first, last) = alignment.in_item, alignment.in_text
    ours, theirs = item.around(start, end), text.around(first, last)
    sides = (
        (range(ours.start)[::-1], range(theirs.start)[::-1], start, first),
        (range(ours.stop, len(sought.words)), range(theirs.stop, len(text.starts) - 1), end, last),
    )
    for left, put, our_edge, their_edge in sides:
        if not (left and put) or (text.breaks(their_edge) and not item.breaks(our_edge)):
            continue
        if len(left) <= _FEW and end - start > 0.6 * item.size:
            put = put[: len(left)]
            lost = [sought.words[index] for index in left if index in sought.slots]
            found = [text.word(index) for index in put]
            if any(word not in found and not is_number(word) for word in lost):
                return True
        elif left[0] in sought.slots:
            left, put = left[:1], put[:1]
            word, other = sought.words[left[0]], text.word(put[0])
            same_case = (
                not (item.gap[item.starts[left[0]]] ^ text.gap[text.starts[put[0]]]) & CAPITAL
            )
            if same_case and word != other and not is_number(word) and not is_number(other):
                return True
        else:
            continue
        left, put = (range(min(part), max(part) + 1) for part in (left, put))
        our_numbers = numbers(sought.words[left.start : left.stop])
        if replaced(our_numbers, numbers(map(text.word, put))) or _renamed(sought, left, text, put):
            return True
    return False


def other_symbols(sought: Sought, text: Text, alignment: Alignment) -> bool:
    """Whether the same characters make other numbers or sums, such as 12 + 3 and 1 - 23.

    A symbol that is merely missing is forgiven in a copy that has lost all of its kind.
    """
    item, (first, last) = sought.text, alignment.in_text
    strict = sought.short or bool(sought.target.values)
    joined = parted = False
    for i, j, size in alignment.blocks:
        changes = (item.gaps[i : i + size] ^ text.gaps[j : j + size]) & (DROPPED | NEGATIVE)
        for at in changes.nonzero()[0].tolist():
            ours, theirs = item.gap[i + at], text.gap[j + at]
            digit = item.letters[i + at].isdigit()
            inside = digit and at > 0 and item.letters[i + at - 1].isdigit()
            a, b = (
                gap & (OPERATORS | POINT * (inside and not gap & WORD)) for gap in (ours, theirs)
            )
            if at and a and b and not a & b and (inside or ours & theirs & SPACE):
                return True
            if theirs & NEGATIVE and not ours & MINUS:
                return True
            unsigned = ours & NEGATIVE and not theirs & MINUS
            if not (inside or unsigned):
                continue
            kept = int(np.bitwise_or.reduce(text.gaps[first + 1 : last + 1])) & DROPPED
            if unsigned and kept & STOP:
                return True
            whole = ours & (DROPPED | WORD) in (0, COMMA)
            if inside and not ours & DROPPED and (b or theirs & WORD):
                if theirs & DROPPED & ~SPACE:
                    return True
                parted = True
            if inside and not whole and not theirs & DROPPED:
                if kept & (ours | STOP * (strict and ours & DROPPED != SPACE)):
                    return True
                joined = True
            if inside and sought.short and a and not b and kept & STOP:
                return True
    return joined and parted
