"""Second routes to the keys of the multiplication-division templates."""

from itertools import product

from .counting import bundle, copies, deal, exact_bundles, pile, search, take

# Read from the word that the question shows, so a wrong number beside it in the template is caught.
WORDS = {"doubles": 2, "triples": 3, "third": 3, "quarter": 4, "fifth": 5}


def grid(rows, columns):
    return list(product(range(rows), range(columns)))


def level_out(v):
    """Move points from the higher score to the lower until they match."""
    low, high = sorted([v.first, v.second])
    while low < high:
        low, high = low + 1, high - 1
    assert low == high
    return low


def missing_factor(v):
    result = len(copies(v.factor, v.secret))
    return search(lambda n: n * v.factor == result)


def keep_some_share_the_rest(v):
    things = pile(v.kept) + copies(v.friends, v.each)
    return deal(take(things, v.kept), v.friends)


ROUTES = {
    "equal-groups-total": lambda v: len(copies(v.groups, v.each)),
    "area-of-rectangle": lambda v: len(grid(v.long, v.wide)),
    "share-equally": lambda v: deal(copies(v.sharers, v.each), v.sharers),
    "number-of-teams": lambda v: exact_bundles(copies(v.formed, v.size), v.size),
    "times-as-many": lambda v: len(copies(v.times, v.base)),
    "left-over-after-packing": lambda v: bundle(copies(v.full, v.size) + pile(v.spare), v.size)[1],
    "unit-fraction-of-a-set": lambda v: deal(copies(v.part.parts, v.each), WORDS[v.part.word]),
    "outfit-combinations": lambda v: len(grid(v.tops, v.hats)),
    "doubled-or-tripled": lambda v: len(copies(WORDS[v.bonus.does], v.start)),
    "packs-plus-loose": lambda v: len(copies(v.packs, v.each) + pile(v.loose)),
    "average-of-two-scores": level_out,
    "empty-seats-in-rows": lambda v: len(take(grid(v.rows, v.each), v.taken)),
    "missing-factor-riddle": missing_factor,
    "pieces-after-cutting": lambda v: len(copies(v.wholes, v.each)),
    "keep-some-share-the-rest": keep_some_share_the_rest,
}
