"""Results as rows, so that a sparse table costs what its rows cost and no more."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Cells:
    """One row for each result. Rows with the same three codes are repeats."""

    model: Codes
    template: Codes
    form: Codes
    score: Scores
    shape: tuple[int, int, int]
    """How many models, templates and forms the codes stand for."""

    def where(self, rows: Mask | Codes) -> "Cells":
        return Cells(
            self.model[rows], self.template[rows], self.form[rows], self.score[rows], self.shape
        )

    def merged(self) -> "Cells":
        """With each set of repeats as one row, at its mean."""
        cell, first = group(self.model, self.template, self.form)
        rows = self.where(first)
        return Cells(rows.model, rows.template, rows.form, means(cell, self.score), self.shape)


def as_cells(scores: Scores | Cells) -> Cells:
    """From `[templates, forms]`, with models before them, or also with repeats after them."""
    if isinstance(scores, Cells):
        return scores
    dense = scores[None] if scores.ndim == 2 else scores
    found = np.nonzero(~np.isnan(dense))
    models, templates, forms = dense.shape[:3]
    return Cells(found[0], found[1], found[2], dense[found], (models, templates, forms))


def by_row(labels: NDArray[Any], scores: Scores | Cells) -> NDArray[Any]:
    """A label for each row of `as_cells(scores)`. Those of an array broadcast against it."""
    if isinstance(scores, Cells):
        return labels
    return np.asarray(np.broadcast_to(labels, scores.shape)[~np.isnan(scores)])


def group(*codes: NDArray[Any]) -> tuple[Codes, Codes]:
    """Number the distinct combinations in order: each row's number, and each number's first row."""
    key = codes[0].astype(np.int64)
    for more in codes[1:]:
        key = key * (int(more.max(initial=0)) + 1) + more
    _, first, number = np.unique(key, return_index=True, return_inverse=True)
    return number, first


def sums(codes: Codes, values: NDArray[Any] | None = None, size: int = 0) -> Scores:
    """By code. Without values, it counts."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def ratio(above: Any, below: Any, otherwise: float = 0.0) -> Scores:
    shape = np.broadcast_shapes(np.shape(above), np.shape(below))
    return np.asarray(np.divide(above, below, out=np.full(shape, otherwise), where=below > 1e-12))


def means(codes: Codes, values: NDArray[Any], size: int = 0, otherwise: float = 0.0) -> Scores:
    return ratio(sums(codes, values, size), sums(codes, None, size), otherwise)


def centred(codes: Codes, values: Scores) -> Scores:
    return values - means(codes, values)[codes]


def column_effects(row: Codes, column: Codes, values: Scores, size: int = 0) -> Scores:
    """The columns' terms in an additive fit, which compares columns only within rows."""
    effects = np.zeros(max(size, column.max(initial=-1) + 1))
    for _ in range(40):
        step = means(column, centred(row, values - effects[column]), size)
        effects += step
        if np.abs(step).max(initial=0) < 1e-5:
            break
    return effects
