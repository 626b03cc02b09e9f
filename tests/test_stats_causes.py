"""Uneven templates, and the slot values behind them."""

import numpy as np
import pytest

from evalrefresh.stats import slot_effects, uneven_templates
from evalrefresh.stats.cells import as_cells, by_row


def answers(rng, chances):
    return (rng.random(chances.shape) < chances).astype(float)


def chances(rng, models, templates=30, items=5):
    level = rng.uniform(0.55, 0.75, (templates, 1)) + np.linspace(-0.2, 0.2, models)[:, None, None]
    return level + np.zeros(items)


@pytest.mark.parametrize("shape", [(25,), (3, 10)])
def test_many_models_or_repeats_find_the_broken_variants(shape):
    rng = np.random.default_rng(0)
    truth = chances(rng, shape[0])
    truth[:, [4, 9], 2] = 0
    scores = answers(rng, np.add.outer(truth, np.zeros(shape[1:])))
    scores[rng.random(scores.shape) < 0.1] = np.nan
    assert {(one.template, one.hardest_form) for one in uneven_templates(scores)} == {
        (4, 2),
        (9, 2),
    }


def test_even_templates_are_rarely_flagged_although_models_differ_and_miss_forms():
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(40):
        scores = answers(rng, chances(rng, 10))
        scores[5:, :, 0] = np.nan
        alarms += bool(uneven_templates(scores))
    assert alarms <= 4


def test_small_counts_get_the_exact_chance():
    """Three models solve the same one of 8 variants: 1 in 64, where chi-squared says 1 in 265."""
    [found] = uneven_templates(np.tile(np.eye(8)[0], (3, 1, 1)))
    assert found.p == pytest.approx(1 / 64, rel=0.5)


def test_copies_of_a_deterministic_model_are_no_evidence():
    rng = np.random.default_rng(2)
    assert uneven_templates(np.repeat(answers(rng, chances(rng, 3))[..., None], 20, axis=3)) == []


def effects(scores, **slots):
    cells = as_cells(scores)
    coded = {name: np.unique_inverse(by_row(values, scores)) for name, values in slots.items()}
    names = [f"t{n}" for n in range(cells.shape[1])]
    return slot_effects(cells, names, {k: (v.tolist(), codes) for k, (v, codes) in coded.items()})


def test_a_value_is_pooled_over_templates_and_its_follower_is_not_blamed():
    rng = np.random.default_rng(3)
    miles = rng.random((150, 5)) < 0.4
    follower = np.where(rng.random(miles.shape) < 0.85, miles, ~miles).astype(int)
    scores = answers(rng, chances(rng, 4, 150) - 0.2 * miles)
    [found] = effects(scores, unit=np.where(miles, "miles", "km"), name=follower)
    assert (found.template, found.slot, found.value) == (None, "unit", "miles")
    assert found.low < -0.2 < found.high < -0.1


def test_a_value_is_found_within_its_template():
    rng = np.random.default_rng(4)
    wording = rng.integers(3, size=(5, 40))
    truth = chances(rng, 10, 5, 40)
    truth[:, 3] -= 0.35 * (wording[3] == 1)
    [found] = [one for one in effects(answers(rng, truth), wording=wording) if one.template]
    assert (found.template, found.value) == ("t3", 1)
    assert found.low < -0.35 < found.high


def test_slots_that_always_go_together_name_each_other():
    rng = np.random.default_rng(5)
    miles = rng.integers(2, size=(80, 5))
    found = effects(answers(rng, chances(rng, 4, 80) - 0.3 * miles), unit=miles, speed=miles)
    assert {(one.slot, one.confounded_with) for one in found} == {
        ("unit", "speed"),
        ("speed", "unit"),
    }


def test_one_odd_item_blames_none_of_its_values():
    rng = np.random.default_rng(6)
    truth = chances(rng, 200, 1, 6)
    truth[:, 0, 0] = 0
    assert effects(answers(rng, truth), a=np.arange(6) % 2, b=np.arange(6) % 3) == []
