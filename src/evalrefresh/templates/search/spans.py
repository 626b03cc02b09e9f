"""Interval arithmetic on arrays. The exact value always lies within the bounds.

NaN stands for "not known": it spreads through arithmetic, and settles no comparison.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalrefresh.templates.values import Number

Array = NDArray[Any]

EXACT = 2.0**52
"""Below this, floats add, multiply and floor-divide whole numbers without error."""


@dataclass(frozen=True, slots=True)
class Span:
    """Bounds on many values. `whole` says that all are whole numbers below `EXACT`."""

    low: Array
    high: Array
    whole: bool

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    def map(self, rising: Callable[[Array], Array]) -> "Span":
        low = rising(self.low)
        return Span(low, low if self.is_point else rising(self.high), self.whole)


class Truth(NamedTuple):
    """Where a condition surely holds, and where it surely does not."""

    yes: Array
    no: Array


UNDECIDED = Truth(np.array(False), np.array(False))


def point(values: Array) -> Span:
    return Span(values, values, True)


def listed(numbers: list[Number | None]) -> Span:
    floats = np.array(
        [np.nan if n is None or not -1e300 < n < 1e300 else float(n) for n in numbers]
    )
    return _rounded(floats, floats, all(n is None or n.denominator == 1 for n in numbers))


def _rounded(low: Array, high: Array, whole: bool) -> Span:
    """Bounds that were just computed, moved outwards unless they are exact."""
    if whole and _within(low, high):
        return Span(low, high, True)
    slack, tiny = 2 / EXACT, 1e-300
    return Span(low - (abs(low) * slack + tiny), high + (abs(high) * slack + tiny), False)


def _within(low: Array, high: Array) -> bool:
    least, most = np.fmin.reduce(low, None, initial=0), np.fmax.reduce(high, None, initial=0)
    return float(least) > -EXACT and float(most) < EXACT


def _corners(operation: Callable[[Array, Array], Array], a: Span, b: Span) -> tuple[Array, Array]:
    lefts, rights = ([s.low] if s.is_point else [s.low, s.high] for s in (a, b))
    results = [operation(left, right) for left in lefts for right in rights]
    return reduce(np.minimum, results), reduce(np.maximum, results)


def add(a: Span, b: Span) -> Span:
    low = a.low + b.low
    return _rounded(low, low if a.is_point and b.is_point else a.high + b.high, a.whole and b.whole)


def negate(a: Span) -> Span:
    low = -a.high
    return Span(low, low if a.is_point else -a.low, a.whole)


def subtract(a: Span, b: Span) -> Span:
    low = a.low - b.high
    return _rounded(low, low if a.is_point and b.is_point else a.high - b.low, a.whole and b.whole)


def multiply(a: Span, b: Span) -> Span:
    return _rounded(*_corners(np.multiply, a, b), a.whole and b.whole)


def _divisor(b: Span) -> Span:
    safe = (b.low > 0) | (b.high < 0)
    return b if safe.all() else b.map(lambda bound: np.where(safe, bound, np.nan))


def divide(a: Span, b: Span) -> Span:
    return _rounded(*_corners(np.divide, a, _divisor(b)), False)


def floor_divide(a: Span, b: Span) -> Span:
    if a.whole and b.whole:
        return Span(*_corners(np.divide, a, _divisor(b)), True).map(np.floor)
    return to_whole(divide(a, b), np.floor)


def modulo(a: Span, b: Span) -> Span:
    rest = subtract(a, multiply(floor_divide(a, b), b))
    if rest.is_point:
        return rest
    positive, most = b.low > 0, b.high - 1 if a.whole and b.whole else b.high
    low = np.where(positive, np.fmax(rest.low, 0), rest.low)
    high = np.where(positive, np.fmin(rest.high, most), rest.high)
    return Span(low, high, rest.whole and b.whole)


def power(a: Span, exponent: int) -> Span:
    base = a if exponent % 2 else absolute(a)
    return reduce(multiply, [base] * exponent)


def absolute(a: Span) -> Span:
    if a.is_point:
        return a.map(np.abs)
    return Span(np.maximum(np.maximum(a.low, -a.high), 0), np.maximum(-a.low, a.high), a.whole)


def to_whole(a: Span, rounding: Callable[[Array], Array]) -> Span:
    rounded = a.map(rounding)
    return _rounded(rounded.low, rounded.high, True)


def nearest(a: Span) -> Span:
    """Rounded to a whole number, with a half going either way."""
    half = Span(np.array(-0.5), np.array(0.5), False)
    around = add(a, half)
    return a if a.whole else _rounded(np.ceil(around.low), np.floor(around.high), True)


def extreme(pick: Callable[[Array, Array], Array], a: Span, b: Span) -> Span:
    low = pick(a.low, b.low)
    return Span(
        low, low if a.is_point and b.is_point else pick(a.high, b.high), a.whole and b.whole
    )


def gcd(a: Span, b: Span) -> Span:
    known = (a.low == a.high) & (b.low == b.high) & (a.whole and b.whole)
    left, right = (np.where(known, s.low, 0).astype(np.int64) for s in (a, b))
    return point(np.where(known, np.gcd(left, right), np.nan))


def lcm(a: Span, b: Span) -> Span:
    return absolute(multiply(floor_divide(a, gcd(a, b)), b))


def choose(test: Truth, then: Span, otherwise: Span) -> Span:
    def bound(first: Array, second: Array, either: Callable[[Array, Array], Array]) -> Array:
        return np.where(test.yes, first, np.where(test.no, second, either(first, second)))

    low = bound(then.low, otherwise.low, np.minimum)
    return Span(low, bound(then.high, otherwise.high, np.maximum), then.whole and otherwise.whole)


def less(a: Span, b: Span) -> Truth:
    return Truth(a.high < b.low, a.low >= b.high)


def equal(a: Span, b: Span) -> Truth:
    return Truth((a.low == b.high) & (a.high == b.low), (a.high < b.low) | (a.low > b.high))


def nonzero(a: Span) -> Truth:
    return Truth((a.low > 0) | (a.high < 0), (a.low == 0) & (a.high == 0))


def opposite(a: Truth) -> Truth:
    return Truth(a.no, a.yes)


def both(a: Truth, b: Truth) -> Truth:
    return Truth(a.yes & b.yes, a.no | b.no)


def either(a: Truth, b: Truth) -> Truth:
    return Truth(a.yes | b.yes, a.no & b.no)


def as_number(a: Truth) -> Span:
    return Span(a.yes * 1.0, ~a.no * 1.0, True)
