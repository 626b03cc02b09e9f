"""The values that a quantity may take: of the same size, and plausible for its unit."""

import math
import re
from fractions import Fraction

from evalrefresh.importing.arithmetic.mentions import Mention
from evalrefresh.importing.arithmetic.quantities import Quantity
from evalrefresh.templates.spelling import words

# What a unit cannot pass without becoming the next one, where a question speaks of both.
_CEILINGS = {
    "second": ((60,), r"minute"),
    "minute": ((60,), r"hour"),
    "hour": ((8, 12, 16, 24, 40, 60, 168), r""),
    "day": ((5, 7, 28, 31, 365), r"week|month|year"),
    "night": ((7,), r"week"),
    "time": ((7,), r"week"),
    "week": ((4, 52), r"month|year"),
    "month": ((12,), r"year|annual"),
    "inch": ((12,), r"foot|feet"),
    "ounce": ((16,), r"pound"),
    "cent": ((100,), r""),
    "%": ((100,), r""),
}
_MEASURES = re.compile(
    r"\b(?:tall|height|weigh\w*|speed|mph|per hour|an hour|temperature|sleeps?|slept|scored?s?)\b"
)
_MEASURE_UNITS = re.compile(r"foot|inch|cm|centimeter|pound|kg|kilo\w+|mile|mph|km|hour|meter|")
AGES = re.compile(r"\b(?:years?[ -]old|how old|ages?|aged|older|younger|born|birthday)\b")
_GRAINS = [Fraction(digits, 1000) * 10**power for power in range(14) for digits in (1, 5)]


def ceiling(value: Fraction, unit: str, question: str) -> int | None:
    """The bound that `value` keeps within, such as 24 for the hours of a day."""
    bounds, cue = _CEILINGS.get(unit, ((), ""))
    if not re.search(cue, question):
        return 100 if value <= 100 and re.search(r"\b(?:test|exam|quiz|grade)", question) else None
    if not bounds and re.search(r"\b(?:test|exam|quiz|grade)", question) and unit in ("", "point"):
        bounds = (100,)
    return next((bound for bound in bounds if value <= bound), None)


def candidates(
    quantity: Quantity, question: str, *, wanted: int, stretch: int = 1
) -> list[Fraction]:
    """Values near the original and as round as it is; less round if that leaves too few."""
    value = quantity.value
    low, high = _bounds(quantity, question.lower(), stretch)
    grains = [grain for grain in _GRAINS if value % grain == 0]
    finest = _finest(quantity)
    grains = [grain for grain in grains if grain >= finest] or [finest]
    if value.denominator in (2, 4) and value < 10 and quantity.kind == "money":
        grains = sorted({*grains, Fraction(1, 4)})
    grain = next((g for g in reversed(grains) if (high - low) / g >= wanted), grains[0])
    below, above = min((value - low) // grain, 60), min((high - value) // grain, 60)
    values = (value + grain * steps for steps in range(-below, above + 1))
    return [other for other in values if other == value or _fits(other, quantity)]


def _finest(quantity: Quantity) -> Fraction:
    value = quantity.value
    if value.denominator == 1:
        return Fraction(1)
    if quantity.kind == "money" and (value * 100).denominator == 1:
        return Fraction(1, 100) if value * 20 % 1 or value < Fraction(1, 4) else Fraction(1, 20)
    if value.denominator == 2 and "hour" in quantity.units:
        return Fraction(1, 2)
    return next((Fraction(1, 10**n) for n in (1, 2, 3) if value * 10**n % 1 == 0), value)


def _bounds(quantity: Quantity, question: str, stretch: int) -> tuple[Fraction, Fraction]:
    value = quantity.value
    measured = _MEASURES.search(question) and any(map(_MEASURE_UNITS.fullmatch, quantity.units))
    if quantity.kind == "plain" and (measured or AGES.search(question)):
        reach = max(value / 4, Fraction(2 if value >= 2 else 0))
        low, high = value - reach, value + reach
    else:
        reach = max(value * 3 / 5, Fraction(4) if value >= 2 else value)
        low, high = value / 2, value + reach * stretch
    if value < 1:
        high = min(high, Fraction(999, 1000))
    for unit in quantity.units:
        if (bound := ceiling(value, unit, question)) is not None:
            high = min(high, max(value, bound - Fraction(1, 1000)))
    if any(mention.written[0].isalpha() for mention in quantity.mentions):
        high = min(high, Fraction(99))
    return max(low, Fraction(1)) if value > 1 else low, high


def _fits(value: Fraction, quantity: Quantity) -> bool:
    if value == 1 or (quantity.kind == "percent" and value == 100):
        return False
    return all(_suits_article(value, mention) for mention in quantity.mentions)


def _suits_article(value: Fraction, mention: Mention) -> bool:
    if not mention.before.rstrip("$£€ ").endswith(("a", "an")):
        return True
    if not (article := re.search(r"\b(an?) [$£€]?$", mention.before)):
        return True
    leading = math.floor(value)
    while leading >= 1000:
        leading //= 1000
    return words(leading).startswith("e") == (article[1] == "an")
