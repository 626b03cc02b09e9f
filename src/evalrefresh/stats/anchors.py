"""Kept items, and which of them are no longer as hard as they were."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalrefresh.stats.cells import Codes, Mask, Scores, group, means, sums
from evalrefresh.stats.sittings import Marks

MIN_ANCHORS = 10
_REPEATABLE = 0.98
_JUMP = 4.0
"""The logits by which a drifting item is taken to have moved."""
_EVIDENCE = 3.0
"""The gain in log likelihood at which some items are believed to drift."""
_SHIFTS = np.linspace(-1.5, 1.5, 31)
_SHARES = np.array(
    [[0, 0], *([e, h] for e in (0, 0.01, 0.04, 0.1, 0.2, 0.3, 0.4) for h in (0, 0.03, 0.15))]
)
"""The shares of items that may have become easier, and harder."""


class Anchors:
    """What two releases have in common. Each pair of arrays is for the earlier, then the later."""

    def __init__(self, before: Marks, after: Marks) -> None:
        self.sides = before, after
        self.labels, *self.items = np.intersect1d(before.items, after.items, True, True)
        self.names, *self.models = np.intersect1d(before.models, after.models, True, True)
        self.anchor = [
            _places(s.items, at)[s.item] for s, at in zip(self.sides, self.items, strict=True)
        ]
        common = [
            _places(s.models, at)[s.model] for s, at in zip(self.sides, self.models, strict=True)
        ]
        rows = [
            np.flatnonzero((a >= 0) & (c >= 0)) for a, c in zip(self.anchor, common, strict=True)
        ]
        keys = [common[s][rows[s]] * len(self.labels) + self.anchor[s][rows[s]] for s in (0, 1)]
        _, old, new = np.intersect1d(keys[0], keys[1], True, True)
        old, new = rows[0][old], rows[1][new]
        # A row for each kept item that one model tried in both releases.
        self.model, self.item = common[0][old], self.anchor[0][old]
        self.was, self.now = before.score[old], after.score[new]
        self.weight = self._steadiness() if len(self.labels) else np.zeros(0)
        """For each kept item, the chance that it has not drifted."""

    def _steadiness(self) -> Scores:
        size, changed = len(self.labels), self.was != self.now
        tried, right = [], []
        for side, anchor in zip(self.sides, self.anchor, strict=True):
            tried.append(sums(anchor[anchor >= 0], None, size))
            right.append(sums(anchor[anchor >= 0], side.score[anchor >= 0], size))
        # A model that repeats its answers wherever an item has not become trivial has not
        # changed, so where several such models answer differently, the item has.
        hard = (right[1] < tried[1])[self.item]
        models = len(self.names)
        repeatable = means(self.model[hard], ~changed[hard], models) >= _REPEATABLE
        repeatable &= sums(self.model[hard], self.was[hard] < 1, models) >= MIN_ANCHORS
        moved: Mask = sums(self.item, changed & repeatable[self.model], size) > 0
        weight: Scores = np.where(moved & (repeatable.sum() > 1), 0.0, 1.0)
        counts = np.rint([*tried, *right]).astype(np.intp)[:, weight > 0]
        if counts.shape[1] >= MIN_ANCHORS and counts[:2].sum(axis=0).max() > 3:
            weight[weight > 0] = _mixture(counts)
        return weight


def _places(labels: NDArray[Any], shared: Codes) -> Codes:
    places = np.full(len(labels), -1)
    places[shared] = np.arange(len(shared))
    return places


def _mixture(counts: Codes) -> Scores:
    """Fit items as a steady majority, which all shift with the models, and some that jumped.

    `counts` holds the results before and after, then the right ones. Given an item's total of
    rights, the later count is noncentral hypergeometric whatever its difficulty.
    """
    kind, first = group(group(counts[0], counts[1])[0], counts[2], counts[3])
    (old, new, was, now), times = counts[:, first, None], sums(kind)
    odds = (times @ (now * (old - was) / (old + new)) + 0.5) / (
        times @ (was * (new - now) / (old + new)) + 0.5
    )
    # Cohorts are not even, so with very many models the exact law would drop every item.
    shrink = np.minimum(60 / (old + new), 1)
    old, new, was, now = (np.rint(n * shrink) for n in (old, new, was, now))
    later = np.arange(new.max() + 1)
    ways = special.comb(new, later) * special.comb(old, was + now - later)
    shifts = np.log(odds) + _SHIFTS + np.array([[0], [_JUMP], [-_JUMP]])
    logs = np.log(ways, out=np.full(ways.shape, -np.inf), where=ways > 0)
    powers = np.exp(np.outer(later - later.mean(), shifts.ravel()))
    totals = np.exp(logs - logs.max(axis=1, keepdims=True)) @ powers
    chances = (powers[now[:, 0].astype(np.intp)] / totals).reshape(len(first), 3, -1)
    chances /= chances.max(axis=(1, 2), keepdims=True)
    mixes = np.column_stack([1 - _SHARES.sum(axis=1), _SHARES])
    mixed = mixes @ chances + 1e-300
    fits = np.tensordot(times, np.log(mixed), 1)
    mix, shift = np.unravel_index(fits.argmax(), fits.shape)
    if fits[mix, shift] - fits[0].max() < _EVIDENCE:
        return np.ones(len(kind))
    return np.asarray(mixes[mix, 0] * chances[:, 0, shift] / mixed[:, mix, shift])[kind]
