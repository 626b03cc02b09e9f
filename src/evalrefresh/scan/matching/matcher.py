"""From a batch of documents to its hits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from evalrefresh.scan.matching.copies import Copy, copies
from evalrefresh.scan.matching.folding import Text
from evalrefresh.scan.matching.kernels import Array
from evalrefresh.scan.matching.needles import Needles, Sought
from evalrefresh.scan.types import Hit, Level, Target

if TYPE_CHECKING:
    from evalrefresh.scan.matching.embedding import Embedder

_METHODS = ["sibling", "paraphrase", "near", "gpt4", "exact"]
_PART = 1 << 16
"""Neighbouring places are read as one part, up to this many bytes."""
_Span = tuple[int, int]


class IndexedMatcher:
    def __init__(
        self,
        targets: Sequence[Target],
        level: Level,
        canaries: Sequence[str],
        seed: int,
        embedder: "Embedder | None",
    ) -> None:
        needles = Needles(targets, level, list(dict.fromkeys(canaries)), seed)
        self._level, self._count = level, len(targets)
        self._screen = needles.screen(loose=level in ("near", "paraphrase"))
        self._sought = lru_cache(4096)(needles.sought)
        self._rewordings = None
        if embedder:
            from evalrefresh.scan.matching.rewording import Rewordings

            self._rewordings = Rewordings(needles, embedder)

    def match(self, documents: Any) -> list[Hit]:
        data, offsets = _buffers(documents)
        if not len(data):
            return []
        places = [(*row, False) for row in self._screen.places(data, offsets).tolist()]
        if self._rewordings:
            places += [(*row, True) for row in self._rewordings.places(data, offsets).tolist()]
        hits: list[Hit] = []
        for row, group in groupby(sorted(places), itemgetter(0)):
            hits += self._hits(row, data[offsets[row] : offsets[row + 1]].data, group)
        return hits

    def _hits(self, row: int, document: memoryview, places: Iterable[Any]) -> Iterator[Hit]:
        found: dict[int, list[Copy]] = {}
        texts: dict[_Span, Text] = {}
        for item, group in groupby(places, itemgetter(1)):
            sought, ranges = self._sought(item), [place[2:] for place in group]
            parts = _merged(
                [(start, end) for start, end, reworded in ranges if not reworded], _PART
            )
            if len(texts) > 16:
                texts.clear()
            found[item] = []
            canaries: list[_Span] = []
            for start, end in parts:
                if not (text := texts.get((start, end))):
                    text = texts[start, end] = Text(bytes(document[start:end]))
                if item < self._count:
                    found[item] += copies(sought, self._level, document, start, text)
                else:
                    canaries += _occurrences(sought, start, text)
            if canaries:
                yield Hit(row, sought.target.id, "canary", 1.0, False, _merged(canaries))
            for start, end, reworded in ranges:
                if reworded and self._rewordings:
                    found[item] += self._rewordings.copies(
                        item, sought, document, slice(start, end), found[item]
                    )
        families = defaultdict(list)
        for group_ in found.values():
            for copy in group_:
                if copy.sought.target.template and copy.method != "sibling":
                    families[copy.sought.family].append(copy)
        for group_ in filter(None, found.values()):
            rivals = [
                c for c in families[group_[0].sought.family] if c.sought is not group_[0].sought
            ]
            yield _hit(row, [_yielding(copy, rivals) for copy in group_])


def _buffers(documents: Any) -> tuple[Array, Array]:
    """The bytes of an Arrow array, which are not copied, and where each document starts in them."""
    _, offsets, data = documents.buffers()
    if not len(documents) or data is None:
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    large = pa.types.is_large_string(documents.type) or pa.types.is_large_binary(documents.type)
    count = documents.offset + len(documents) + 1
    starts = np.frombuffer(offsets, np.int64 if large else np.int32, count)[documents.offset :]
    view = np.frombuffer(data, np.uint8)
    view.flags.writeable = False  # Or the kernels would be compiled twice.
    return view, starts.astype(np.int64)


def _merged(spans: Iterable[_Span], most: float = float("inf")) -> tuple[_Span, ...]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] and merged[-1][1] - merged[-1][0] < most:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)


def _occurrences(canary: Sought, offset: int, text: Text) -> Iterator[_Span]:
    letters, at = canary.text.letters, -1
    while (at := text.letters.find(letters, at + 1)) >= 0:
        start, end = text.span(at, at + len(letters))
        yield offset + start, offset + end


def _yielding(copy: Copy, rivals: list[Copy]) -> Copy:
    """Make a copy a sibling if another variant of its template explains the same place."""
    if copy.method == "sibling":
        return copy
    for rival in rivals:
        if rival.span[0] >= copy.span[1] or copy.span[0] >= rival.span[1]:
            continue
        ours, theirs = copy.sought, rival.sought
        if ours.text.letters == theirs.text.letters:
            shown = len(rival.sequel.options)
            better = shown == len(theirs.options) and shown > len(copy.sequel.options)
        elif rival.coverage == 1:
            better = copy.coverage < 1 or rival.amount > copy.amount
        else:
            better = bool(ours.target.values) and copy.coverage < 1 and rival.amount >= copy.amount
        if better:
            return replace(copy, method="sibling")
    return copy


def _hit(row: int, found: list[Copy]) -> Hit:
    # A sibling's solution often repeats a line of it, which is no excerpt of the item.
    best = max(found, key=lambda copy: copy.coverage + 0.3 * (copy.method != "sibling"))
    alike = [copy for copy in found if (copy.method == "sibling") == (best.method == "sibling")]
    sought, covered = best.sought, _merged(part for copy in alike for part in copy.covered)
    return Hit(
        row,
        sought.target.id,
        max((copy.method for copy in alike), key=_METHODS.index),
        round(sum(sought.amount(*part) for part in covered) / sought.counted[-1], 4),
        any(copy.sequel.has_answer for copy in alike),
        _merged(copy.span for copy in found),
    )
