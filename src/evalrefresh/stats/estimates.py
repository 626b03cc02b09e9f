"""Scores and gaps with 95% intervals, clustered by template."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def mean_score(scores: Scores) -> Estimate:
    """A Wilson interval on the number of independent items that the templates are worth.

    Variants of a template rise and fall together, so that number lies between the number of
    templates and the number of items. It keeps its width at a score of 0 or 1.
    """
    by_template = scores.mean(axis=1)
    count, mean = len(by_template), float(by_template.mean())
    worth = float(count)
    if count > 1 and (variance := by_template.var(ddof=1) / count) > 0:
        worth = float(np.clip(mean * (1 - mean) / variance, count, scores.size))
    z = float(stats.norm.ppf(0.975))
    scale = 1 + z**2 / worth
    centre = (mean + z**2 / (2 * worth)) / scale
    reach = z * (mean * (1 - mean) / worth + z**2 / (4 * worth**2)) ** 0.5 / scale
    return Estimate(mean, min(mean, max(centre - reach, 0.0)), max(mean, min(centre + reach, 1.0)))


def original_gap(originals: Scores, variants: Scores) -> Estimate | None:
    """Originals minus their variants, paired by template. None with fewer than two templates."""
    count = len(variants)
    if count < 2:
        return None
    gaps = originals.mean(axis=1) - variants.mean(axis=1)
    mean = float(gaps.mean())
    # Where no template shows a gap, up to 3/n of them still might.
    reach = float(max(stats.t.ppf(0.975, count - 1) * stats.sem(gaps), 3 / count))
    return Estimate(mean, max(mean - reach, -1.0), min(mean + reach, 1.0))
