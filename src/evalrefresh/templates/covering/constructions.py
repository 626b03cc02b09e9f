"""Known covering arrays in which every column has the same number of values."""

import math
from collections.abc import Iterator
from itertools import combinations, count, islice

import numpy as np

from evalrefresh.templates.covering.fields import field, next_order, prime_powers
from evalrefresh.templates.search.spans import Array


def constructions(values: int, columns: int, strength: int, most: int) -> Iterator[Array]:
    """Arrays of under `most` rows. One may have more values than asked, or fewer columns."""
    if values**strength >= most:
        return
    if values == 2 and strength == 2:
        yield binary(columns)
        return
    yield composite(values, strength)
    order = next_order(values)
    for size in (order, next_order(order + 1)):
        if size**strength < most:
            yield orthogonal(size, strength)
    if strength == 2:
        yield from products(order, columns, most)
    if strength == 3 and columns > order + 1:
        yield doubled(order, columns)


def zero_sum(sizes: list[int], strength: int) -> Array:
    """The smallest array for at most `strength + 1` columns, given from the largest down."""
    rows = np.indices(sizes[:strength]).reshape(strength, -1).T
    return np.column_stack([rows, *(rows.sum(axis=1) % size for size in sizes[strength:])])


def orthogonal(order: int, strength: int) -> Array:
    """Bush's array: each polynomial of degree below `strength`, at each element of a field.

    A last column holds the leading coefficient. The first `order` rows are the constants.
    """
    add, multiply = field(order)
    coefficients = np.indices([order] * strength).reshape(strength, -1)
    rows = np.zeros((order**strength, order), int)
    for coefficient in coefficients:
        rows = add[multiply[rows, np.arange(order)], coefficient[:, None]]
    # Where 1 + 1 = 0, no two elements have one square, so the middle coefficient serves too.
    extra = 2 if strength == 3 and order % 2 == 0 else 1
    return np.column_stack([rows, *coefficients[:extra]])


def composite(values: int, strength: int) -> Array:
    """MacNeish's product of the orthogonal arrays for the prime powers in `values`."""
    rows = np.zeros((1, values + 2), int)
    for prime, exponent in prime_powers(values):
        factor = orthogonal(prime**exponent, strength)
        width = min(rows.shape[1], factor.shape[1])
        rows = (rows[:, None, :width] * prime**exponent + factor[:, :width]).reshape(-1, width)
    return rows


def binary(columns: int) -> Array:
    """The smallest pairwise array for two values, by Kleitman and Spencer, and by Katona."""
    height = next(n for n in count(4) if math.comb(n - 1, (n + 1) // 2) >= columns)
    rows = np.zeros((height, columns), int)
    sets = combinations(range(1, height), (height + 1) // 2)
    for column, ones in enumerate(islice(sets, columns)):
        rows[list(ones), column] = 1
    return rows


def products(order: int, columns: int, most: int) -> Iterator[Array]:
    """Ever wider pairwise arrays, each with one more orthogonal array below the one before.

    In the first `order` rows, a `main` column counts up and a `side` column is zero. The rows
    that are added can therefore leave out those that would do the same.
    """
    main, side = np.hsplit(orthogonal(order, 2), [order])
    lines, slopes = main[order:], side[order:]

    def spread(part: Array) -> Array:
        return np.vstack([np.repeat(part, order, axis=1), np.tile(lines, part.shape[1])])

    while main.shape[1] + side.shape[1] < columns and len(main) + len(lines) < most:
        extra = np.vstack([0 * main[:order], main[order:], np.tile(slopes, main.shape[1])])
        main, side = spread(main), np.hstack([spread(side), extra])
        yield np.hstack([main, side])


def paley(prime: int) -> Array:
    """Paley's Hadamard matrix, which from 11 up is a binary array of strength 3."""
    squares = np.isin(np.arange(prime), np.arange(prime) ** 2 % prime).astype(int)
    return np.array([np.zeros(prime, int), *(np.roll(squares, by) for by in range(prime))])


def doubled(order: int, columns: int) -> Array:
    """Roux's array of strength 3: one of half the width twice, above shifted pairwise arrays."""
    if (base := orthogonal(order, 3)).shape[1] >= columns:
        return base
    if order == 2 and columns <= 11:
        return paley(11)
    half = (columns + 1) // 2
    wider = [orthogonal(order, 2), *products(order, half, order**3 * columns)]
    pairwise, top = (binary(half) if order == 2 else wider[-1])[:, :half], doubled(order, half)
    shifted = [np.hstack([pairwise, (pairwise + shift) % order]) for shift in range(1, order)]
    return np.vstack([np.tile(top[:, :half], 2), *shifted])
