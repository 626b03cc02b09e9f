"""Finite fields, as tables of sums and products."""

from functools import cache
from itertools import count, product

import numpy as np

from evalrefresh.templates.search.spans import Array


def prime_powers(number: int) -> list[tuple[int, int]]:
    """The primes of `number`, each with its exponent."""
    factors = []
    for prime in range(2, number + 1):
        exponent = 0
        while number % prime == 0:
            number, exponent = number // prime, exponent + 1
        if exponent:
            factors.append((prime, exponent))
    return factors


def next_order(least: int) -> int:
    """The size of the smallest field with at least `least` elements."""
    return next(order for order in count(least) if len(prime_powers(order)) == 1)


@cache
def field(order: int) -> tuple[Array, Array]:
    """Elements are polynomials whose coefficients are their digits in the base of the prime."""
    [(prime, degree)] = prime_powers(order)
    weights = prime ** np.arange(degree)
    digits = np.arange(order)[:, None] // weights % prime

    def products(modulus: tuple[int, ...]) -> Array:
        total, shifted = np.zeros((order, order, degree), int), digits
        for place in range(degree):
            total += digits[:, None, place, None] * shifted
            shifted = np.pad(shifted[:, :-1], ((0, 0), (1, 0))) + shifted[:, -1:] * modulus
        return np.asarray(total % prime @ weights)

    # The modulus is irreducible exactly when no two other elements multiply to zero.
    tables = map(products, product(range(prime), repeat=degree))
    return (digits[:, None] + digits) % prime @ weights, next(t for t in tables if t[1:, 1:].all())
