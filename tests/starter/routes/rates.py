"""Second routes to the keys of the rates templates, mostly by stepping through time."""

from .counting import copies, count_up, deal, exact_bundles, heap, pile, search, take


def two_vehicles_meet(v):
    west, east = 0, len(copies(v.duration, v.a) + copies(v.duration, v.b))
    elapsed = 0
    while west < east:
        west, east, elapsed = west + v.a, east - v.b, elapsed + 1
    assert west == east
    return elapsed


def one_worker_alone(v):
    """List every day that anyone works; alone, each of them takes a day."""
    return len([(worker, day) for worker in range(v.workers) for day in range(v.days)])


def scale_a_recipe(v):
    used = len(copies(v.made, v.each))
    return search(lambda needed: needed * v.made == used * v.wanted)


def height_left_after_shrinking(v):
    column = pile(v.height)
    for _ in range(v.duration):
        column = take(column, v.rate)
    return len(column)


def lead_after_some_hours(v):
    return count_up(len(copies(v.hours, v.slow)), len(copies(v.hours, v.fast)))


ROUTES = {
    "two-vehicles-meet": two_vehicles_meet,
    "distance-at-steady-speed": lambda v: len(copies(v.hours, v.speed)),
    "time-to-fill": lambda v: exact_bundles(copies(v.minutes, v.flow), v.flow),
    "output-per-minute": lambda v: deal(copies(v.minutes, v.rate), v.minutes),
    "combined-work-rate": lambda v: len(heap(v.first, v.second)),
    "speed-against-current": lambda v: len(take(pile(v.still), v.current)),
    "distance-from-map-scale": lambda v: len(copies(v.drawn, v.scale)),
    "one-worker-alone": one_worker_alone,
    "adults-needed-by-ratio": lambda v: exact_bundles(copies(v.leaders, v.each), v.each),
    "faster-by-how-much": lambda v: count_up(v.slow, v.fast),
    "scale-a-recipe": scale_a_recipe,
    "height-left-after-shrinking": height_left_after_shrinking,
    "net-inflow-with-leak": lambda v: len(take(pile(v.inflow), v.leak)),
    "time-for-repeated-task": lambda v: len(copies(v.repeats, v.each)),
    "lead-after-some-hours": lead_after_some_hours,
}
