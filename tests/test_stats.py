"""The gate and the intervals, by seeded simulation."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from evalrefresh.stats import compare_forms, compare_releases, mean_score, original_gap

RUNS = 400
AT_THE_MARGIN = np.array([-2, -1, 0, 1, 2]) * 0.05 / np.sqrt(2.5)


def panel(rng, shifts=(0,) * 5, templates=144, models=3):
    """Panel means, where each form's true score is off by its shift."""
    chances = rng.uniform(0.25, 0.75, (templates, 1)) + np.array(shifts)
    return rng.binomial(models, chances) / models


def verdicts(**setup):
    rng = np.random.default_rng(1)
    return Counter(compare_forms(panel(rng, **setup), max_sd=0.05).verdict for _ in range(RUNS))


def test_equal_forms_pass():
    assert verdicts()["equivalent"] >= 0.9 * RUNS


def test_forms_at_the_margin_pass_no_more_than_chance_allows():
    assert verdicts(shifts=AT_THE_MARGIN)["equivalent"] <= stats.binom.ppf(0.99, RUNS, 0.05)


def test_one_much_harder_form_is_different():
    assert verdicts(shifts=(0, 0, -0.2, 0, 0))["different"] >= 0.9 * RUNS


def test_a_small_suite_never_passes_by_luck():
    assert verdicts(templates=15)["equivalent"] == 0


@pytest.mark.parametrize(
    ("scores", "doubt"),
    [
        (np.zeros((200, 5)), "floor"),
        (np.ones((200, 5)), "ceiling"),
        (np.full((9, 5), 0.5), "few-templates"),
        (np.empty((0, 5)), "few-templates"),
        (np.tile([[0.0], [1.0]], (6, 5)), "noise"),
    ],
)
def test_what_cannot_tell_forms_apart_is_inconclusive(scores, doubt):
    result = compare_forms(scores, max_sd=0.05)
    assert (result.verdict, result.doubt) == ("inconclusive", doubt)


def test_forms_that_differ_without_noise_are_different():
    assert compare_forms(np.tile([1.0, 1.0, 0.0], (50, 1)), max_sd=0.05).verdict == "different"


SHAPES = st.tuples(st.integers(10, 40), st.integers(2, 6))


@given(arrays(float, SHAPES, elements=st.sampled_from([0, 0.5, 1])))
def test_bounds_enclose_their_estimates(scores):
    result, score = compare_forms(scores, max_sd=0.05), mean_score(scores)
    assert 0 <= result.form_sd_lower <= result.form_sd <= result.form_sd_upper
    assert 0 <= score.low <= score.value <= score.high <= 1
    assert score.low < score.high


@pytest.mark.parametrize(
    ("shift", "verdict"), [(0, "equivalent"), (-0.2, "inconclusive"), (-0.45, "different")]
)
def test_drift_is_on_the_scale_of_the_whole_set(shift, verdict):
    """A quarter of the set is replaced, so 20 points on the new items is 5 on the whole."""
    rng, found = np.random.default_rng(2), Counter()
    for _ in range(RUNS):
        chances = rng.uniform(0.5, 0.9, (36, 1)) + np.zeros(5)
        before, after = (rng.binomial(3, chances + by) / 3 for by in (0, shift))
        found[compare_releases(before, after, kept=108, max_drift=0.05).verdict] += 1
    assert found[verdict] >= 0.85 * RUNS


def test_score_intervals_cover_although_variants_move_together():
    rng = np.random.default_rng(3)
    drawn = (rng.binomial(1, rng.beta(0.3, 0.3, (60, 1)) + np.zeros(5)) for _ in range(RUNS))
    covered = sum(score.low <= 0.5 <= score.high for score in map(mean_score, drawn))
    assert 0.92 * RUNS <= covered <= 0.98 * RUNS


def test_the_gap_is_paired_by_template():
    variants = np.tile([[0.0], [0.0], [1.0], [1.0]], (50, 5))
    originals = np.tile([[1.0], [0.0], [1.0], [1.0]], (50, 1))
    gap, reference = original_gap(originals, variants), stats.ttest_rel(originals, variants[:, :1])
    assert gap.value == 0.25
    assert (gap.low, gap.high) == pytest.approx(np.ravel(reference.confidence_interval()))
    assert original_gap(originals[:1], variants[:1]) is None
