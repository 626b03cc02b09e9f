"""Whether forms, and one release and the next, are equally hard."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import optimize, stats

from evalrefresh.stats.estimates import Scores

Verdict = Literal["equivalent", "different", "inconclusive"]
Doubt = Literal["few-templates", "floor", "ceiling", "noise"]

MIN_TEMPLATES = 10
FLOOR = 0.05


@dataclass(frozen=True)
class Equivalence:
    """Whether parallel forms are interchangeable, and how sure that is. None is not measured."""

    verdict: Verdict
    form_sd: float | None = None
    form_sd_lower: float | None = None
    form_sd_upper: float | None = None
    doubt: Doubt | None = None
    """Why the verdict is inconclusive."""


@dataclass(frozen=True)
class Drift:
    """The change in the whole set's score from one release to the next, with its interval."""

    verdict: Verdict
    change: float | None = None
    low: float | None = None
    high: float | None = None


def compare_forms(scores: Scores, *, max_sd: float, alpha: float = 0.05) -> Equivalence:
    """Bound the standard deviation of the forms' true scores, pairing by template.

    In the two-way layout of templates by forms, the forms' F ratio follows a noncentral F whose
    noncentrality is proportional to that variance. Inverting it gives one-sided bounds. A panel
    that gets nearly everything right, or wrong, cannot tell forms apart, so it proves nothing.
    """
    templates, forms = scores.shape
    if templates < MIN_TEMPLATES or forms < 2:
        return Equivalence("inconclusive", doubt="few-templates")
    by_form, mean = scores.mean(axis=0), float(scores.mean())
    observed = float(by_form.std(ddof=1))
    residuals = scores - scores.mean(axis=1, keepdims=True) - by_form + mean
    freedom = (forms - 1, (templates - 1) * (forms - 1))
    noise = float(np.sqrt((residuals**2).sum() / freedom[1] / templates))
    lower, upper = (_bound(observed, noise, freedom, share) for share in (1 - alpha, alpha))
    # Forms that agree by luck drive the exact bound to 0. It may not fall below what was seen,
    # the noise in one form's score, or one form being off in 3/n of templates without showing it.
    upper = max(upper, observed, noise, 3 / templates / forms**0.5)
    figures = (observed, min(lower, observed), upper)
    if lower > max_sd:
        return Equivalence("different", *figures)
    if not FLOOR <= mean <= 1 - FLOOR:
        return Equivalence("inconclusive", *figures, "floor" if mean < FLOOR else "ceiling")
    if upper > max_sd:
        return Equivalence("inconclusive", *figures, "noise")
    return Equivalence("equivalent", *figures)


def _bound(observed: float, noise: float, freedom: tuple[int, int], share: float) -> float:
    """The true SD at which `share` of all draws would show a spread no larger than `observed`."""
    if noise <= observed / 1000:  # No noise to speak of, and beyond the range of scipy's series.
        return observed

    def excess(sd: float) -> float:
        noncentrality = max(freedom[0] * (sd / noise) ** 2, 1e-12)
        return float(stats.ncf.cdf((observed / noise) ** 2, *freedom, noncentrality)) - share

    return 0.0 if excess(0) <= 0 else float(optimize.brentq(excess, 0, 2 * observed + 5 * noise))


def compare_releases(
    before: Scores, after: Scores, *, kept: int, max_drift: float, alpha: float = 0.05
) -> Drift:
    """Two one-sided tests of the whole-set change, over the templates in both releases.

    `before` and `after` hold the templates whose items were replaced. The `kept` others have the
    same items and attempts in both, so they add to the set's size but not to its change or noise.
    """
    replaced = len(after)
    if replaced + kept < MIN_TEMPLATES:
        return Drift("inconclusive")
    if not replaced:
        return Drift("equivalent", 0.0, 0.0, 0.0)
    change = float((after.mean(axis=1) - before.mean(axis=1)).sum()) / (replaced + kept)
    variance = sum(side.var(axis=1, ddof=1).sum() / side.shape[1] for side in (before, after))
    freedom = replaced * (after.shape[1] - 1)
    # Where no item differs from its siblings, up to three still might have.
    reach = max(float(stats.t.ppf(1 - alpha, freedom) * np.sqrt(variance)), 3 / after.shape[1])
    reach /= replaced + kept
    low, high = change - reach, change + reach
    if -max_drift <= low and high <= max_drift:
        return Drift("equivalent", change, low, high)
    beyond = low > max_drift or high < -max_drift
    return Drift("different" if beyond else "inconclusive", change, low, high)
