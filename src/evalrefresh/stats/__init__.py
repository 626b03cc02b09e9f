"""Statistics: arrays in, results out, no I/O. Internal.

Every array has a row for each template and a column for each form, and holds shares from 0 to 1.
"""

from evalrefresh.stats.equivalence import Drift, Equivalence, compare_forms, compare_releases
from evalrefresh.stats.estimates import Estimate, Scores, mean_score, original_gap

__all__ = [
    "Drift",
    "Equivalence",
    "Estimate",
    "Scores",
    "compare_forms",
    "compare_releases",
    "mean_score",
    "original_gap",
]
