"""Second routes to the keys of the time-and-measures templates."""

from datetime import datetime, timedelta
from itertools import count, islice, product

from .counting import copies, deal, exact_bundles, heap, search

# Each unit in days, millimetres or pints, so a wrong scale in a template is caught.
SIZES = {
    "days": 1,
    "weeks": 7,
    "years": 365,
    "decades": 3650,
    "millimetres": 1,
    "centimetres": 10,
    "feet": 304.8,
    "yards": 914.4,
    "fathoms": 1828.8,
    "pints": 1,
    "quarts": 2,
    "gallons": 8,
}


def scale(unit):
    return round(SIZES[unit.large] / SIZES[unit.small])


def between(start, end, layout):
    return datetime.strptime(end, layout) - datetime.strptime(start, layout)


def minutes_between_times(v):
    span = between(f"{v.hour}:{v.start} pm", f"{v.hour}:{v.end} pm", "%I:%M %p")
    return span // timedelta(minutes=1)


def nights_between_dates(v):
    return between(f"2027 {v.month} {v.arrive}", f"2027 {v.month} {v.leave}", "%Y %B %d").days


def age_some_years_ago(v):
    birthdays = range(2027, 1900, -1)
    born, then = birthdays[v.age], birthdays[v.ago]
    return sum(born < year <= then for year in birthdays)


def perimeter_of_rectangle(v):
    """Count the edges of unit squares that face out of the rectangle."""
    cells = set(product(range(v.long), range(v.wide)))
    return sum(
        neighbour not in cells
        for x, y in cells
        for neighbour in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
    )


def first_post_to_last(v):
    return list(islice(count(0, v.gap), v.posts))[-1]


def minutes_with_a_delay(v):
    start = datetime(2027, 1, 1, 9)
    arrival = start + timedelta(minutes=v.usual) + timedelta(minutes=v.delay)
    return (arrival - start) // timedelta(minutes=1)


def hours_across_noon(v):
    return between(f"{v.opens} am", f"{v.closes} pm", "%I %p") // timedelta(hours=1)


ROUTES = {
    "minutes-between-times": minutes_between_times,
    "large-units-to-small": lambda v: len(copies(v.amount, scale(v.unit))),
    "small-units-to-large": lambda v: exact_bundles(copies(v.amount, v.unit.scale), scale(v.unit)),
    "perimeter-of-equal-sides": lambda v: len(copies(v.sides, v.side)),
    "temperature-after-rise": lambda v: len(heap(v.start, v.rise)),
    "age-some-years-ago": age_some_years_ago,
    "weight-of-contents": lambda v: search(lambda n: n + v.tare == v.gross),
    "length-of-equal-pieces": lambda v: deal(copies(v.pieces, v.each), v.pieces),
    "nights-between-dates": nights_between_dates,
    "perimeter-of-rectangle": perimeter_of_rectangle,
    "weeks-and-days": lambda v: timedelta(weeks=v.weeks, days=v.days).days,
    "first-post-to-last": first_post_to_last,
    "side-of-square-from-perimeter": lambda v: deal(copies(4, v.side), 4),
    "minutes-with-a-delay": minutes_with_a_delay,
    "hours-across-noon": hours_across_noon,
}
