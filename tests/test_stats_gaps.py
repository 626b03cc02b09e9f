"""Contamination, net of reference models."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from evalrefresh.stats import exposure_gaps, gradient, leakage_gaps, subset_effect

RUNS = 60


def answers(rng, abilities=(0, -0.5, 0, 0.5), easier=0.0, trivial=0.0, memorised=(), size=200):
    """Column 0 holds the originals."""
    logits = np.array(abilities)[:, None, None] + rng.normal(size=(size, 1)) + easier * np.eye(6)[0]
    right = (rng.random(logits.shape) < expit(logits)).astype(float)
    right[:, rng.random(size) < trivial, 0] = 1
    for model in memorised:
        right[model, rng.permutation(size) < 0.3 * size, 0] = 1
    return right


def leakage(scores, **options):
    return leakage_gaps(scores[:, :, 0], scores[:, :, 1:], **options)


def flags(**setup):
    rng = np.random.default_rng(0)
    return np.array([[gap.flagged for gap in leakage(answers(rng, **setup))] for _ in range(RUNS)])


def test_memorising_three_in_ten_is_found():
    assert flags(memorised=[0])[:, 0].mean() >= 0.85


@pytest.mark.parametrize(
    "setup",
    [
        {"easier": 1},
        {"easier": 1, "abilities": (0, -3, -6, 3)},
        {"trivial": 0.3, "abilities": (-2, 1, 1, 1.5)},
    ],
)
def test_originals_that_are_merely_easier_accuse_nobody(setup):
    assert flags(**setup).any(axis=1).mean() <= 0.1


def test_two_contaminated_models_neither_hide_nor_accuse():
    found = flags(abilities=(0,) * 5, memorised=[0, 1]).mean(axis=0)
    assert found[:2].min() >= 0.8
    assert found[2:].max() <= 0.05


def test_a_named_reference_has_a_row_and_is_never_flagged():
    scores = answers(np.random.default_rng(1), (0, 0), memorised=[0], size=600)
    suspect, reference = leakage(scores, references=[1])
    assert suspect.flagged
    assert suspect.gap == pytest.approx(suspect.raw.value - reference.raw.value, abs=0.01)
    assert reference.gap < 0
    assert not any(gap.flagged for gap in leakage(scores, references=[0]))


@pytest.mark.parametrize("abilities", [(0,), (0, -8, 8)])
def test_without_a_usable_reference_the_raw_gap_accuses_nobody(abilities):
    gap = leakage(answers(np.random.default_rng(2), abilities, memorised=[0]))[0]
    assert (gap.gap, gap.flagged, gap.references) == (None, False, 0)
    assert gap.raw.low > 0
    assert "accuses nobody" in gap.note


def test_exposure_is_net_of_models_whose_providers_saw_nothing():
    scores = answers(np.random.default_rng(3), easier=0.5, memorised=[0], size=600)
    exposed = np.zeros(scores.shape, dtype=bool)
    exposed[:2, :, 0] = True
    learned, honest, unexposed, _ = exposure_gaps(scores, exposed)
    assert (learned.flagged, learned.references) == (True, 2)
    assert honest.low < 0 < honest.raw.low
    assert unexposed.raw is None


def test_the_gradient_compares_within_templates():
    """Only easy templates were reframed, so plain means would rise at the last step."""
    scores = np.repeat([0.4, 1.0], 50)[:, None] - 0.1 * np.arange(4)
    scores[:50, 3] = np.nan
    [found] = gradient(scores, np.arange(4))
    assert [one.value for one in found.scores.values()] == pytest.approx(
        [0.7, 0.6, 0.5, 0.4], abs=1e-3
    )
    assert found.slope.value == pytest.approx(-0.1)
    assert found.p < 0.001


def test_solved_in_every_form_needs_two_forms():
    scores = np.array([[1, 1, 1], [1, np.nan, 1], [1, 1, 0], [1, np.nan, np.nan]])
    assert gradient(scores, [0, 2, 2])[0].solved_in_every_form.value == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("items", "found", "right_clean", "right_found", "percents"),
    [
        (100, 39, 51, 25, (76.00, 83.61, 64.10, 10.01)),
        (55, 45, 6, 34, (72.73, 60.00, 75.56, -17.50)),
        (40, 14, 23, 10, (82.50, 88.46, 71.43, 7.23)),
        (25, 1, 10, 0, (40.00, 41.67, 0.00, 4.17)),
    ],
)
def test_table_10_of_the_gpt4_report(items, found, right_clean, right_found, percents):
    right = np.r_[np.arange(found) < right_found, np.arange(items - found) < right_clean]
    [row] = subset_effect(right[None].astype(float), np.arange(items) < found)
    figures = (row.all.value, row.clean.value, row.contaminated.value, row.degradation)
    assert 100 * np.array(figures) == pytest.approx(percents, abs=0.005)
    assert any("too small" in warning for warning in row.warnings) == (items < 100)


def test_an_easier_subset_accuses_only_the_model_that_learned_it():
    scores = answers(np.random.default_rng(4), easier=0.7, memorised=[0], size=1000)
    items, found = np.hstack([scores[:, :, 0], scores[:, :, 1]]), np.arange(2000) < 1000
    rows = subset_effect(items, found, skills=np.arange(2000) % 4)
    assert [row.effect.flagged for row in rows] == [True, False, False, False]
    assert all(row.degradation < 0 and not row.warnings for row in rows)
    [warning] = subset_effect(items, found, skills=np.arange(2000) // 500)[0].warnings
    assert "mix of skills" in warning


SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 25), st.integers(2, 4))


@pytest.mark.filterwarnings("error")
@given(arrays(float, SHAPES, elements=st.sampled_from([0, 0.5, 1, np.nan])))
def test_any_holes_give_plain_json(scores):
    exposed = np.indices(scores.shape).prod(axis=0) % 2 > 0
    subsets = subset_effect(scores[:, :, 0], np.arange(scores.shape[1]) % 2)
    gaps = [*leakage(scores), *exposure_gaps(scores, exposed), *(one.effect for one in subsets)]
    for result in (*gaps, *subsets, *gradient(scores, np.arange(scores.shape[2]))):
        json.dumps(asdict(result), allow_nan=False)
    assert all(gap.gap is None or gap.low <= gap.gap <= gap.high for gap in gaps)
