"""Second routes to the keys of the addition-subtraction templates."""

from itertools import zip_longest

from .counting import count_up, heap, pile, search, take


def unmatched(larger, smaller):
    """Pair two collections off and count the objects with no partner."""
    return sum(partner is None for _, partner in zip_longest(pile(larger), pile(smaller)))


def place_further_back(v):
    line = list(range(1, 41))
    return line[line.index(v.place) :][v.back]


def more_than_then_together(v):
    friend = search(lambda n: unmatched(n, v.base) == v.extra)
    return len(heap(v.base, friend))


ROUTES = {
    "marbles-won": lambda v: len(heap(v.had, v.won)),
    "birds-fly-away": lambda v: len(take(pile(v.start), v.gone)),
    "difference-between-collections": lambda v: unmatched(v.larger, v.smaller),
    "passengers-before-boarding": lambda v: search(lambda n: n + v.boarded == v.now),
    "plants-added-to-garden": lambda v: count_up(v.before, v.after),
    "two-colours-altogether": lambda v: len(heap(v.first, v.second)),
    "rest-of-the-group": lambda v: len(pile(v.whole)[v.part :]),
    "fewer-than-a-friend": lambda v: search(lambda n: unmatched(v.picked, n) == v.fewer),
    "snacks-eaten-from-plate": lambda v: search(lambda n: len(pile(v.before)[n:]) == v.left),
    "arrivals-and-departures": lambda v: len(take(heap(v.start, v.arrive), v.leave)),
    "total-over-three-days": lambda v: len(heap(v.first, v.second, v.third)),
    "more-than-then-together": more_than_then_together,
    "amount-before-giving-away": lambda v: search(lambda n: len(pile(n)[v.given :]) == v.left),
    "place-further-back-in-line": place_further_back,
    "stock-after-two-sales": lambda v: len(take(pile(v.stock), v.first, v.second)),
}
