"""The gate and the intervals, by seeded simulation."""

import json
from collections import Counter
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from evalrefresh.stats import (
    compare_forms,
    compare_releases,
    holm,
    layout,
    mean_score,
    original_gap,
    paired_difference,
    pass_at_k,
    round_alpha,
)

RUNS = 200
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
    assert 0.91 * RUNS <= covered <= 0.99 * RUNS


def test_the_gap_is_paired_by_template():
    variants = np.tile([[0.0], [0.0], [1.0], [1.0]], (50, 5))
    originals = np.tile([[1.0], [0.0], [1.0], [1.0]], (50, 1))
    gap, reference = original_gap(originals, variants), stats.ttest_rel(originals, variants[:, :1])
    assert gap.value == 0.25
    assert (gap.low, gap.high) == pytest.approx(np.ravel(reference.confidence_interval()))
    assert original_gap(originals[:1], variants[:1]) is None


def by_model(rng, templates=100, models=4, forms=5):
    chances = (
        rng.uniform(0.3, 0.7, (templates, 1)) + np.linspace(-0.25, 0.25, models)[:, None, None]
    )
    return rng.binomial(1, chances + np.zeros(forms)).astype(float)


def test_a_full_panel_counts_as_its_mean():
    scores = by_model(np.random.default_rng(4))
    whole, mean = (compare_forms(s, max_sd=0.05) for s in (scores, scores.mean(axis=0)))
    assert whole.form_sd == pytest.approx(scores.mean(axis=(0, 1)).std(ddof=1))
    assert whole.form_sd_upper == pytest.approx(mean.form_sd_upper)


def test_a_form_that_only_weak_models_took_is_not_harder():
    scores = by_model(np.random.default_rng(5), templates=400)
    scores[2:, :, 0] = np.nan
    assert np.nanmean(scores, axis=(0, 1)).std(ddof=1) > 0.06
    assert compare_forms(scores, max_sd=0.05).verdict == "equivalent"


def test_models_at_the_floor_or_ceiling_do_not_dilute_a_difference():
    scores = by_model(np.random.default_rng(5), templates=200)
    scores[:, :100, 0] = 0
    idle = np.arange(12)[:, None, None] % 2 + np.zeros((200, 5))
    result = compare_forms(np.vstack([scores, idle]), max_sd=0.05)
    assert (result.verdict, result.idle_models) == ("different", 12)
    assert compare_forms(idle, max_sd=0.05).verdict == "inconclusive"


@pytest.mark.parametrize("level", [0.045, 0.955])
def test_a_model_that_clears_the_floor_or_ceiling_by_luck_proves_nothing(level):
    panels = np.random.default_rng(5).random((10, 4, 100, 5)) < level
    verdicts = {compare_forms(panel.astype(float), max_sd=0.05).verdict for panel in panels}
    assert verdicts == {"inconclusive"}


def test_forms_that_nothing_ties_together_are_not_compared():
    scores = by_model(np.random.default_rng(5), forms=4)
    scores[:, :50, :2] = scores[:, 50:, 2:] = np.nan
    assert compare_forms(scores, max_sd=0.05).doubt == "few-templates"


def test_very_many_forms_get_the_same_bounds_by_iteration(monkeypatch):
    rng = np.random.default_rng(6)
    scores = by_model(rng, forms=120)
    scores[rng.random(scores.shape) < 0.3] = np.nan
    exact = compare_forms(scores, max_sd=0.05)
    monkeypatch.setattr(layout, "_EXACT_FORMS", 10)
    iterated = compare_forms(scores, max_sd=0.05)
    assert iterated.form_sd == pytest.approx(exact.form_sd, rel=1e-3)
    assert iterated.form_sd_upper == pytest.approx(exact.form_sd_upper, rel=0.1)


def test_the_advised_number_of_templates_or_models_decides():
    rng, passed = np.random.default_rng(7), Counter()
    results = (compare_forms(by_model(rng, 50, 2), max_sd=0.05) for _ in range(60))
    advised = [result for result in results if result.more_models]
    for result in advised:
        for way, size in enumerate([(50 + result.more_templates, 2), (50, 2 + result.more_models)]):
            passed[way] += compare_forms(by_model(rng, *size), max_sd=0.05).verdict == "equivalent"
    assert len(advised) > 20
    assert min(passed[0], passed[1]) >= 0.7 * len(advised)


def test_more_models_that_all_agree_are_not_advised():
    result = compare_forms(
        np.tile(by_model(np.random.default_rng(1), 60, 1), (3, 1, 1)), max_sd=0.08
    )
    assert (result.doubt, result.more_models) == ("noise", None)
    assert result.more_templates > 0


@pytest.mark.parametrize("rounds", [0, 1, 2, 5])
def test_the_rounds_of_repair_share_one_error_rate(rounds):
    assert sum(round_alpha(n, rounds) for n in range(rounds + 1)) == pytest.approx(0.05)


def test_a_model_on_one_side_only_causes_no_drift():
    rng = np.random.default_rng(8)
    before, after = by_model(rng, 300), by_model(rng, 300)
    before[3] = np.nan
    after[:, :20] = np.nan
    assert compare_releases(before, after, kept=0, max_drift=0.05).verdict == "equivalent"


HOLEY = arrays(
    float,
    st.tuples(st.integers(1, 3), st.integers(0, 25), st.integers(1, 4)),
    elements=st.sampled_from([0, 0.5, 1, np.nan]),
)


@pytest.mark.filterwarnings("error")
@given(HOLEY)
def test_any_holes_give_plain_json(scores):
    drift = compare_releases(scores, scores[:, ::-1], kept=5, max_drift=0.05)
    for result in (compare_forms(scores, max_sd=0.05), drift):
        assert json.loads(json.dumps(asdict(result), allow_nan=False))["verdict"] == result.verdict


def test_a_score_weighs_templates_equally_whatever_is_missing():
    assert mean_score(np.array([[1, np.nan, np.nan], [0, 0, 0], [np.nan] * 3])).value == 0.5


def test_models_are_paired_although_they_had_other_forms():
    first, second = by_model(np.random.default_rng(9), models=2)
    first[:, 1:] = second[:, 0] = second[:7] = np.nan
    found, expected = (
        paired_difference(first, second),
        stats.ttest_rel(first[7:, 0], second[7:, 1:].mean(axis=1)),
    )
    assert (found.p, found.templates) == (pytest.approx(expected.pvalue), 93)


def test_pass_at_k_is_the_mean_over_all_choices_of_k_samples():
    counted = [
        np.mean([min(some) < right for some in combinations(range(6), 3)]) for right in range(7)
    ]
    assert pass_at_k(np.arange(7), 6, 3) == pytest.approx(counted)
    assert np.isnan(pass_at_k([1, 0], [2, 0], 3)).all()


def test_holm_counts_only_the_tests_that_were_made():
    assert holm([0.04, np.nan, 0.01, 0.03]) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )
