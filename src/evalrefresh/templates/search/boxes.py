"""Boxes: sets of rows with a range of indexes in each column, handled many at a time."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalrefresh.templates.search.bounds import Frame
from evalrefresh.templates.search.rules import Cells, Rule
from evalrefresh.templates.search.spans import Array, Span, point

# Work is counted, never timed, so that a secret gives the same items on any machine. The unit
# is one operation on one element of an array, and these are the prices of other things.
CALL = 2_500
EXACT_STEP = 300
RANGE = 3
DRAW = 24
HALVING = 40


@dataclass(frozen=True)
class Boxes:
    spans: dict[int, Span]
    count: int

    @classmethod
    def around(cls, sizes: Mapping[int, int]) -> "Boxes":
        """The one box that holds every row."""
        return cls({c: Span(np.zeros(1), np.full(1, n - 1.0), True) for c, n in sizes.items()}, 1)

    def take(self, index: Array) -> "Boxes":
        taken = {c: span.map(lambda bound: bound[index]) for c, span in self.spans.items()}
        return Boxes(taken, len(index))

    def settle(self, column: int, indexes: Array) -> "Boxes":
        return Boxes(self.spans | {column: point(indexes.astype(float, copy=False))}, self.count)

    def only(self, columns: Iterable[int]) -> "Boxes":
        return Boxes({column: self.spans[column] for column in columns}, self.count)

    def width(self, column: int) -> Array:
        return np.asarray(self.spans[column].high - self.spans[column].low + 1)

    @cached_property
    def volumes(self) -> Array:
        """Too large a volume is cut to one that can still be summed."""
        volumes = np.ones(self.count)
        for column in self.spans:
            volumes = np.minimum(volumes * self.width(column), 1e280)
        return volumes

    @cached_property
    def _ends(self) -> Array:
        return self.volumes.cumsum()

    def pick(self, count: int, rng: np.random.Generator) -> "Boxes":
        """Boxes drawn in proportion to the rows that they hold."""
        return self.take(self._ends[:-1].searchsorted(rng.random(count) * self._ends[-1], "right"))

    def table(self) -> Array:
        """The first row of each box."""
        lows = np.array([span.low for span in self.spans.values()], dtype=np.int64)
        return lows.reshape(len(self.spans), self.count).T

    def cells(self) -> Iterator[Cells]:
        return (tuple(row.tolist()) for row in self.table())

    def halves(self, columns: Array | int) -> tuple["Boxes", Array]:
        """Each box cut across its entry of `columns`, and the box that each half came from."""
        cuts = {c: (columns == c) & (span.high > span.low) for c, span in self.spans.items()}
        cut = np.flatnonzero(np.logical_or.reduce(list(cuts.values())))
        source = np.concatenate([np.arange(self.count), cut])
        halves = self.take(source)
        for column, span in self.spans.items():
            if cuts[column].any():
                middle = np.floor((span.low + span.high) / 2)
                low = np.concatenate([span.low, np.where(cuts[column], middle + 1, span.low)[cut]])
                high = np.concatenate([np.where(cuts[column], middle, span.high), span.high[cut]])
                halves.spans[column] = Span(low, high, True)
        return halves, source

    def points(self, rng: np.random.Generator) -> Iterator["Boxes"]:
        """Every row once, in batches that each spread over all the boxes."""
        volumes = self.volumes.astype(np.int64)
        starts, total = np.cumsum(volumes) - volumes, int(volumes.sum())
        stride = int(total * rng.uniform(0.25, 0.75))
        while math.gcd(stride, total) > 1:
            stride += 1
        done, offset = 0, int(rng.integers(total + 1))
        while done < total:
            size = min(total - done, max(done, 4096), 32768)
            numbers = (np.arange(done, done + size) * stride + offset) % total
            yield self._numbered(numbers, starts)
            done += size

    def _numbered(self, numbers: Array, starts: Array) -> "Boxes":
        box = np.searchsorted(starts, numbers, "right") - 1 if self.count > 1 else np.zeros(1, int)
        rest, spans = (numbers - starts[box]).astype(float), {}
        for column, span in self.spans.items():
            width = span.high[box] - span.low[box] + 1
            quotient = np.floor(rest / width)
            spans[column], rest = point(span.low[box] + rest - quotient * width), quotient
        return Boxes(spans, len(numbers))


class Sieve:
    """Applies rules to boxes, and counts the work."""

    def __init__(self) -> None:
        self.work = 0

    def sift(self, boxes: Boxes, rules: Iterable[Rule]) -> Array:
        """The positions of the boxes that may hold a valid row."""
        kept, alive = np.arange(boxes.count), np.ones(boxes.count, bool)
        frame: Frame = dict(boxes.spans.items())
        self.work += (boxes.count + CALL) * (len(boxes.spans) + 1)
        for rule in rules:
            if (count := np.count_nonzero(alive)) == 0:
                break
            if count < len(kept) // 2 and len(kept) > CALL:
                kept, alive = kept[alive], np.ones(count, bool)
                frame = dict(boxes.take(kept).spans.items())
            settled = all(frame[column].is_point for column in rule.columns)
            self.work += rule.cost * (len(kept) + CALL) * (1 if settled else RANGE)
            with np.errstate(all="ignore"):
                alive &= ~rule.judge(frame).no
        return kept[alive]

    def confirm(self, boxes: Boxes, rule: Rule) -> Array:
        """The positions of the boxes that meet `rule`, whose columns must all be settled."""
        with np.errstate(all="ignore"):
            truth = rule.judge(dict(boxes.spans.items()))
        valid = np.broadcast_to(truth.yes, boxes.count).copy()
        if len(unsure := np.flatnonzero(~valid & ~truth.no)):
            cells = list(boxes.only(rule.columns).take(unsure).cells())
            holds = {key: rule.holds(key) for key in set(cells)}
            valid[unsure] = [holds[key] for key in cells]
            self.work += (len(holds) * rule.cost + len(cells)) * EXACT_STEP
        self.work += rule.cost * (boxes.count + CALL)
        return np.flatnonzero(valid)
