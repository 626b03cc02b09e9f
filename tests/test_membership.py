"""Membership: which texts are scored, and who is flagged."""

import json
from dataclasses import asdict, replace
from random import Random

import pytest

from evalrefresh.core.types import Likelihoods
from evalrefresh.probes import membership, membership_texts
from evalrefresh.templates import FormFiller

from .support import choice_template, number_template
from .test_probes import parsed


def passages_of(specs, most=100):
    filler, templates = FormFiller("ABC", b"secret", born=None), list(map(parsed, specs))
    variants = [item for t in templates for item in filler.variants(t) or filler.static(t)]
    return membership_texts(list(map(filler.original, templates)), variants, most=most)


@pytest.fixture(scope="module")
def passages():
    return passages_of([number_template(f"sum-{n}") for n in range(60)])


def read(passages, seed, *, level=-6.0, rarer=3.0, memorised=0):
    """A model that finds variants `rarer` nats less likely, and knows some originals by heart."""
    rng, found = Random(seed), []
    for at, passage in enumerate(passages):
        known = passage.original and at < 3 * memorised
        mean = -0.1 if known else level - rarer * (not passage.original) + rng.gauss(0, 0.5)
        tokens = (-30.0 * rng.random(), *[mean] * rng.randint(8, 30))
        found.append(Likelihoods(tokens, tuple(token / 2 for token in tokens)))
    return found


def test_each_original_comes_before_two_of_its_variants():
    specs = [number_template("static", values=1), *map(choice_template, "abc")]
    passages = passages_of(specs, most=3)
    assert [passage.original for passage in passages] == [True, False, False] * 3
    assert {passage.item.template for passage in passages} == set("abc")
    assert len({passage.text for passage in passages}) == 9
    assert all(passage.text == passage.item.problem.question for passage in passages)
    assert passages_of(specs, most=1) == passages[:3]


def test_a_reworded_choice_item_is_compared_by_the_order_of_its_options_alone():
    spec = {"id": "t", "kind": "choice", "text": ["Why?", "Pick one. Why?"], "answer": "w"}
    first, *others = passages_of([spec | {"choices": list("wxyz")}])
    assert first.text == "Why?\nA. w\nB. x\nC. y\nD. z"
    assert others and all(sorted(other.text) == sorted(first.text) for other in others)


@pytest.mark.parametrize(("level", "rarer"), [(-6, 3), (-9, 1), (-3, 3.3)])
def test_a_clean_model_is_not_flagged_for_variants_rarer_words(passages, level, rarer):
    found = membership(passages, read(passages, 1, level=level, rarer=rarer), [read(passages, 2)])
    assert set(found) == {"min_k", "min_k_plus"}
    assert all(result.raw_auc > 0.8 and not result.flagged for result in found.values())


def test_a_model_that_knows_half_the_originals_is_flagged_and_accuses_no_other(passages):
    guilty, clean = read(passages, 1, memorised=30), [read(passages, seed) for seed in (2, 3)]
    for result in membership(passages, guilty, clean).values():
        assert result.flagged and result.low < 0.75 < result.high
        assert json.loads(json.dumps(asdict(result), allow_nan=False))["templates"] == 60
    assert not any(result.flagged for result in membership(passages, clean[0], [guilty]).values())


def test_what_did_not_come_back_is_not_measured(passages):
    full = read(passages, 1)
    plain = [replace(text, standardised=None) for text in full]
    assert set(membership(passages, plain, [full])) == {"min_k"}
    assert set(membership(passages, full, [plain, None])) == {"min_k"}
    gaps = [Likelihoods(()), *full[1:3], Likelihoods((float("-inf"),)), *full[4:]]
    assert membership(passages, gaps, [full])["min_k"].templates == 58
    for model, references in [(full, []), (full, [None]), (None, [full])]:
        assert membership(passages, model, references) is None
    assert membership(passages[:3], full[:3], [full[:3]]) is None
    assert membership([], [], [[]]) is None
