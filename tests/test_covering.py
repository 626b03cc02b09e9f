"""Covering arrays, checked by brute force, and coverage across quarters."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evalrefresh.core.errors import InputError
from evalrefresh.core.names import form_names
from evalrefresh.templates import FormFiller, coverage
from evalrefresh.templates.covering import build, constructions, smallest, starter, witness

from .support import choice_template, invoke, number_template, read_rows, template, write_yaml


def parsed(slots, **more):
    text = " ".join(f"{{{{ {name} }}}}" for name in slots) or "?"
    spec = {"id": "t", "kind": "number", "text": text, "slots": slots, "answer": "1"}
    return template(yaml.safe_dump(spec | more, sort_keys=False))


def of_sizes(sizes, **more):
    return parsed({f"s{n}": list(range(size)) for n, size in enumerate(sizes)}, **more)


def covering(problem, strength, secret=b"secret"):
    return FormFiller((), secret, born=None).covering(problem, strength)


def held(rows, strength):
    return {cells for row in rows for cells in combinations(enumerate(row), strength)}


def every_tuple(sizes, strength):
    return {
        tuple(zip(columns, indexes, strict=True))
        for columns in combinations(range(len(sizes)), strength)
        for indexes in product(*(range(sizes[column]) for column in columns))
    }


def valid(problem):
    return [row for row in product(*map(range, problem.sizes)) if problem.render(row)]


def assert_covers(problem, strength, secret=b"secret"):
    rows, expected = [item.row for item in covering(problem, strength, secret)], valid(problem)
    assert len(set(rows)) == len(rows)
    assert set(rows) <= set(expected)
    size = min(strength, len(problem.sizes))
    assert held(rows, size) == held(expected, size)
    return rows


@st.composite
def constrained(draw):
    """Every rule allows the row of zeros, which is the original."""
    sizes = draw(st.lists(st.integers(1, 4), min_size=1, max_size=5))
    patterns = [
        "s{0} <= s{1}",
        "(s{0} + s{1} + s{2}) % 2 == 0",
        "s{0} + s{1} == s{2}",
        "not (s{0} == 1 and s{1} == 0)",
        "s{0} != 1 or s{1} == s{2}",
        "s{0} * s{1} < 3",
    ]
    slots = [st.integers(0, len(sizes) - 1)] * 3
    require = draw(st.lists(st.builds(str.format, st.sampled_from(patterns), *slots), max_size=3))
    answer = draw(st.builds(str.format, st.sampled_from(["1", "1 / (s{} + s{} - 2)"]), *slots))
    return of_sizes(sizes, require=require, answer=answer)


@settings(max_examples=60)
@given(constrained(), st.integers(1, 3), st.binary(max_size=4), st.booleans())
def test_an_array_holds_every_tuple_that_a_valid_row_does(problem, strength, secret, few):
    with pytest.MonkeyPatch.context() as patch:
        # As in a large space, where valid rows have to be sought tuple by tuple.
        patch.setattr(build, "POOL", 1 if few else build.POOL)
        assert_covers(problem, strength, secret)


@settings(max_examples=25)
@given(st.lists(st.integers(2, 7), min_size=3, max_size=9), st.integers(1, 3))
def test_an_array_of_mixed_sizes_holds_every_tuple(sizes, strength):
    sizes = sorted(sizes[: 12 - 2 * strength], reverse=True)
    rows = smallest.unconstrained(tuple(sizes), strength, 100).tolist()
    assert held(rows, strength) == every_tuple(sizes, strength)


@pytest.mark.parametrize(
    ("array", "values", "strength", "shape"),
    [
        (lambda: constructions.orthogonal(9, 2), 9, 2, (81, 10)),
        (lambda: constructions.orthogonal(16, 2), 16, 2, (256, 17)),
        (lambda: constructions.orthogonal(4, 3), 4, 3, (64, 6)),
        (lambda: constructions.orthogonal(2, 3), 2, 3, (8, 4)),
        (lambda: constructions.composite(12, 2), 12, 2, (144, 4)),
        (lambda: constructions.binary(35), 2, 2, (8, 35)),
        (lambda: list(constructions.products(3, 50, 99))[-1], 3, 2, (21, 54)),
        (lambda: list(constructions.products(4, 20, 99))[-1], 4, 2, (28, 24)),
        (lambda: constructions.doubled(2, 22), 2, 3, (19, 22)),
        (lambda: constructions.doubled(3, 14), 3, 3, (75, 14)),
    ],
)
def test_constructions_cover(array, values, strength, shape):
    assert array().shape == shape
    assert held(array().tolist(), strength) == every_tuple([values] * shape[1], strength)


def test_a_starter_gives_every_pair_but_those_of_two_fixed_values():
    row = starter.find_starter(7, 14, 2, 500, np.random.default_rng(0))
    missing = every_tuple([7] * 14, 2) - held(starter.develop(row, 7, 2).tolist(), 2)
    assert all(first >= 5 and second >= 5 for (_, first), (_, second) in missing)


@pytest.mark.parametrize(
    ("sizes", "most"),
    [
        ([3] * 4, 9),
        ([3] * 13, 15),
        ([4] * 15 + [3] * 17 + [2] * 29, 29),
        ([4] + [3] * 39 + [2] * 35, 21),
        ([2] * 100, 10),
        ([10] * 20, 180),
    ],
)
def test_the_published_cases_take_no_more_rows_than_the_best_tool(sizes, most):
    rows = [item.row[1:] for item in covering(of_sizes(sizes), 2)]
    assert len(rows) <= most
    assert held(rows, 2) == every_tuple(sizes, 2)


def test_tuples_that_only_a_chain_of_constraints_forbids_are_left_out():
    """The 3 ** 12 rows are too many to list, but the valid ones are those that never fall."""
    problem = of_sizes([3] * 12 + [2], require=[f"s{n} <= s{n + 1}" for n in range(11)])
    rows = [item.row[1:] for item in covering(problem, 2)]
    assert held(rows, 2) == {
        ((i, x), (j, y)) for (i, x), (j, y) in every_tuple(problem.sizes[1:], 2) if j > 11 or x <= y
    }


def test_wordings_and_families_are_covered():
    slots = {"a": ["x", "y", "z"], "b": {"like": "a"}, "c": [1, 2]}
    problem = parsed(slots, text=["{{ a }} {{ b }} {{ c }}", "{{ b }}, {{ a }}: {{ 1 / (c - 2) }}"])
    assert len(assert_covers(problem, 2)) <= 8


def test_rows_with_equal_options_are_left_out_and_keys_are_spread():
    slots = {name: {"from": 1, "to": 6} for name in "abc"}
    options = {"choices": ["{{ a + 1 }}", "{{ b * 3 }}", "{{ c + 4 }}"], "slots": slots}
    problem = template(yaml.safe_dump(choice_template("t") | options))
    assert_covers(problem, 2)
    keys = Counter(i.problem.choices.index(i.problem.answer) for i in covering(problem, 2))
    assert len(keys) == 3
    assert max(keys.values()) - min(keys.values()) <= 1


def test_a_tight_constraint_makes_huge_ranges_small():
    slots = {"a": {"from": 1, "to": 10**6}, "b": {"from": 1, "to": 10**6, "original": 5040}}
    items = covering(parsed(slots | {"c": [1, 2]}, require="a * b == 5040"), 2)
    assert sorted((item.values["a"], item.values["c"]) for item in items) == [
        (a, c) for a in range(1, 5041) if 5040 % a == 0 for c in (1, 2)
    ]


def test_generate_writes_the_array(tmp_path):
    slots = {name: [1, 2, 3] for name in "abcd"}
    spec = number_template("t", text="{{ a }} {{ b }} {{ c }} {{ d }}", slots=slots)
    out = tmp_path / "items.jsonl"
    invoke("generate", write_yaml(tmp_path / "t.yaml", spec), "--out", out, "--cover", 2)
    rows = [[row["values"][name] - 1 for name in slots] for row in read_rows(out)]
    assert (len(rows), held(rows, 2)) == (9, every_tuple([3] * 4, 2))


def test_a_template_without_slots_gives_its_one_row():
    [item] = covering(parsed({}), 3)
    assert (item.form, item.problem.question) == ("A", "?")


def test_the_secret_decides_the_rows_but_not_how_many():
    problem = of_sizes([4, 3, 3, 3, 2])
    first, other = covering(problem, 2), covering(problem, 2, b"other")
    assert first == covering(problem, 2)
    assert {item.row for item in first} != {item.row for item in other}
    assert tuple(item.form for item in other) == form_names(len(first))


@pytest.mark.parametrize("require", [[], ["a <= b"]])
@pytest.mark.parametrize("most", [200, 10**9])
def test_a_huge_array_is_refused(most, require):
    problem = parsed({name: {"from": 1, "to": most} for name in "ab"}, require=require)
    with pytest.raises(InputError, match=r"t\.yaml line \d+.*the limit is [12]"):
        covering(problem, 2)


def test_an_array_that_cannot_be_proved_complete_is_refused(monkeypatch):
    monkeypatch.setattr(build, "POOL", 1)
    monkeypatch.setattr(witness, "MAX_WORK", 0)
    with pytest.raises(InputError, match="join too many values"):
        covering(of_sizes([4] * 3, require=["s0 + s1 == s2"]), 2)


@given(constrained(), st.integers(1, 3), st.randoms(use_true_random=False))
def test_coverage_counts_the_tuples_that_can_be_held(problem, strength, rng):
    varying = [column for column, size in enumerate(problem.sizes) if size > 1]
    rows = [r for r in product(*map(range, problem.sizes)) if isinstance(problem.scope(r), dict)]
    some = rng.sample(rows, rng.randint(0, len(rows)))

    def count(rows):
        return len(held([[row[c] for c in varying] for row in rows], min(strength, len(varying))))

    assert coverage(problem, some, strength) == (count(some), count(rows))


def test_in_a_large_space_the_total_leaves_out_what_one_rule_forbids():
    slots = {"a": {"from": 1, "to": 50}, "b": {"like": "a"}, "c": {"like": "a"}}
    assert coverage(parsed(slots), [(0, 0, 1, 2)], 2) == (3, 3 * 50 * 49)
    wide = parsed({name: {"from": 1, "to": 10**6} for name in "ab"}, require="a <= b")
    assert coverage(wide, [], 2) == (0, 10**12)


def test_at_strength_three_the_quarters_go_for_triples():
    problem, totals = of_sizes([3] * 6), Counter()
    for strength, secret in product((2, 3), (b"a", b"b", b"c")):
        rows = [problem.original_row]
        for quarter in range(8):
            fresh = secret + bytes([quarter])
            making = FormFiller(form_names(5), fresh, born=None, strength=strength)
            rows += [item.row for item in making.variants(problem, rows)]
        totals[strength] += coverage(problem, rows, 3)[0]
    assert totals[3] > totals[2]
    assert totals[3] > 0.9 * 3 * 540  # As many random rows would hold 79% of the 540.
