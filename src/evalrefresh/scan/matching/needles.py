"""The items, and which of their runs count as a match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from evalrefresh.core.errors import InputError
from evalrefresh.scan.matching import stock
from evalrefresh.scan.matching.folding import SPACE, WORD, Text, encoded, room, spell, tables
from evalrefresh.scan.matching.kernels import Array, kernel
from evalrefresh.scan.matching.screen import PADDING, Screen, narrowed
from evalrefresh.scan.matching.words import COMMON, is_number
from evalrefresh.scan.types import Level, Target

WINDOW = 50
GRAM = 13
SHORTEST_GRAM = 23
"""Thirteen words with fewer characters are digits or initials, so more words must follow."""
_SAMPLES = 3


@kernel
def _mark(gaps: Array, own: Array, bounds: Array, windows: Array, grams: Array) -> None:
    """Where a window of an item's own text starts, and the length of any shorter 13-gram there."""
    for item in range(len(bounds) - 1):
        first, last = bounds[item], bounds[item + 1]
        clear = 0
        for start in range(last - 1, first - 1, -1):
            clear = clear + 1 if own[start] else 0
            windows[start] = clear >= WINDOW
            if start > first and not gaps[start] & SPACE:
                continue
            words = 0
            for length in range(1, min(clear, WINDOW - 1) + 1):
                ends = start + length == last or gaps[start + length] & SPACE != 0
                words += ends
                if words >= GRAM and ends and length >= SHORTEST_GRAM:
                    grams[start] = length
                    break


@dataclass(repr=False)
class Sought:
    """One item, ready to be compared."""

    target: Target
    family: int
    own: Array
    """Whether each character is the item's own, rather than stock."""
    windows: Array
    width: int
    grams: Array
    short: bool
    """Whether its own text has no window. Its one needle is then the sentences of that text."""
    generic: bool
    """Whether several families ask the same question, each with its own options."""

    @cached_property
    def text(self) -> Text:
        return Text(encoded(self.target.question))

    @cached_property
    def words(self) -> list[str]:
        return self.text.words(0, self.text.size)

    @cached_property
    def options(self) -> list[Text]:
        return [Text(encoded(choice)) for choice in self.target.choices]

    @cached_property
    def answer(self) -> Text:
        return Text(encoded(self.target.answer))

    @cached_property
    def values(self) -> list[str]:
        return [text for value in self.target.values if (text := Text(encoded(value)).letters)]

    @cached_property
    def slots(self) -> set[int]:
        """The indexes of the words that show its known values, or numbers derived from them."""
        if not self.target.values:
            return set()
        text = self.text
        found = {index for index, word in enumerate(self.words) if is_number(word)}
        for value in self.values:
            for start in text.starts:
                end = start + len(value)
                # A long value may have an ending, such as a plural's.
                if text.letters.startswith(value, start) and (
                    text.gap[end] & WORD or len(value) > 2
                ):
                    found.update(text.around(start, end))
        return found

    @cached_property
    def telling(self) -> list[int]:
        """Where those of them start that could set it apart from a sibling."""
        slots = [index for index in self.slots if self.words[index] not in COMMON] or self.slots
        return [self.text.starts[index] for index in slots]

    @cached_property
    def counted(self) -> list[int]:
        """How many characters before each position count towards coverage."""
        return [0, *np.cumsum(self.own if self.own.any() else ~self.own).tolist()]

    def amount(self, start: int, end: int) -> int:
        return self.counted[end] - self.counted[start]


class Needles:
    """The needles of all targets, and after them those of the canaries."""

    def __init__(
        self, targets: Sequence[Target], level: Level, canaries: Sequence[str], seed: int
    ) -> None:
        self._targets = [*targets, *(Target(canary, canary) for canary in canaries)]
        numbered: dict[object, int] = {}
        stream, gaps, self._own, self._bounds, digests = self._spelled(level != "gpt4")
        bounds, sizes, count = self._bounds, np.diff(self._bounds), len(targets)
        if (sizes[count:] < 2).any():
            raise InputError("A canary needs at least two letters or digits. Give a longer one.")
        self.families = np.array(
            [
                numbered.setdefault(t.template or (digest, *sorted(t.choices)), len(numbered))
                for t, digest in zip(targets, digests, strict=False)
            ],
            np.int64,
        )
        asked = Counter(digest for digest, _ in set(zip(digests, self.families, strict=False)))
        self._generic = [
            asked[d] > 2 and bool(t.choices) for t, d in zip(self._targets, digests, strict=True)
        ]
        self._windows, self._grams = np.zeros(len(gaps), bool), np.zeros(len(gaps), np.uint8)
        self._widths = np.minimum(sizes, WINDOW)
        self._short = np.zeros(len(sizes), bool)
        if level == "gpt4":
            self._sample(count, seed)
        else:
            self._mark(stream, gaps, bounds[: count + 1])
        self._windows[bounds[count:-1]], self._widths[count:] = True, sizes[count:]
        self._stream = stream

    def _spelled(self, careful: bool) -> tuple[Array, Array, Array, Array, list[int]]:
        """All questions end to end, where each starts, and a digest of each."""
        questions = [encoded(target.question) for target in self._targets]
        codes, gaps, offsets = room(sum(map(len, questions)))
        own, bounds, digests = np.ones(len(codes), bool), [0], []
        for question in questions:
            at, data = bounds[-1], np.frombuffer(question, np.uint8)
            end = at + spell(data, 0, len(data), tables(), (codes[at:], gaps[at:], offsets[:]))
            for span in stock.commonplace(question) if careful else ():
                first, last = at + offsets[: end - at].searchsorted(span)
                own[first:last] = False
            digests.append(hash(codes[at:end].tobytes()))
            bounds.append(end)
        size = bounds[-1]
        stream = np.append(narrowed(codes[:size]), np.zeros(PADDING, np.uint8))
        return stream, gaps[:size], own[:size], np.array(bounds), digests

    def _sample(self, count: int, seed: int) -> None:
        for item in range(count):
            first, last = self._bounds[item : item + 2]
            starts = range(first, min(last - self._widths[item] + 1, last))
            random = Random(encoded(f"{seed} {self._targets[item].question}"))
            self._windows[random.sample(starts, min(_SAMPLES, len(starts)))] = True

    def _mark(self, stream: Array, gaps: Array, bounds: Array) -> None:
        size = bounds[-1]
        self._own[:size] &= ~stock.shared(stream, gaps[:size], bounds, self.families)
        self._own[size:] = False
        _mark(gaps, self._own, bounds, self._windows, self._grams)
        marked = self._windows | (self._grams > 0)
        for item, (first, last) in enumerate(
            zip(bounds.tolist(), bounds[1:].tolist(), strict=False)
        ):
            if first < last and not marked[first:last].any():
                own = np.flatnonzero(self._own[first:last])
                start, end = 0, last - first
                if 0 < len(own) < end:
                    text = Text(encoded(self._targets[item].question))
                    start, end = text.sentences(int(own[0]), int(own[-1]) + 1, text.size)
                self._windows[first + start], self._widths[item] = True, end - start
                self._short[item] = True

    def screen(self, loose: bool) -> Screen:
        """With `loose`, it also passes what could be a partial copy."""
        sizes = np.diff(self._bounds)
        widths = np.repeat(np.minimum(self._widths, 65535).astype(np.uint16), sizes)
        reach = np.where(self._grams, self._grams, widths * self._windows)
        enough = np.clip(sizes // 4, 24, 64) if loose else np.full(len(sizes), 1 << 62)
        return Screen(self._stream, self._bounds, reach, enough, self._own if loose else None)

    def sought(self, item: int) -> Sought:
        part = slice(self._bounds[item], self._bounds[item + 1])
        return Sought(
            self._targets[item],
            int(self.families[item]) if item < len(self.families) else -1,
            self._own[part],
            self._windows[part],
            int(self._widths[item]),
            self._grams[part],
            bool(self._short[item]),
            self._generic[item],
        )
