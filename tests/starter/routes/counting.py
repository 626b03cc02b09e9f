"""Ways to act a story out with piles of objects, so that no route repeats a template's formula."""


def pile(size):
    return [object() for _ in range(size)]


def heap(*sizes):
    """Tip piles of these sizes into one."""
    return [thing for size in sizes for thing in pile(size)]


def copies(times, size):
    """Tip `times` piles of the same size into one."""
    return [thing for _ in range(times) for thing in pile(size)]


def take(things, *amounts):
    """What is left after removing each amount, one object at a time. Fails if it runs out."""
    left = list(things)
    for _ in heap(*amounts):
        left.pop()
    return left


def count_up(start, target):
    """The number of single steps from start up to target."""
    assert start <= target
    return len(range(start, target))


def deal(things, hands):
    """Deal like cards and return the size of a hand. Fails if the hands come out unequal."""
    (size,) = {len(things[seat::hands]) for seat in range(hands)}
    return size


def bundle(things, size):
    """Tie full bundles; return how many there are and how many objects stay loose."""
    bundles = 0
    while len(things) >= size:
        things = take(things, size)
        bundles += 1
    return bundles, len(things)


def exact_bundles(things, size):
    bundles, loose = bundle(things, size)
    assert not loose
    return bundles


def search(fits, limit=200):
    """The one whole number up to limit that fits the story. Fails on none or several."""
    (found,) = [number for number in range(limit + 1) if fits(number)]
    return found
