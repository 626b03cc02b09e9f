"""Choosing variants, and the commands that try templates without a workspace."""

import json
from collections import Counter
from itertools import combinations

import yaml
from hypothesis import given
from hypothesis import strategies as st

from evalrefresh.core.names import form_names
from evalrefresh.templates import FormFiller

from .support import (
    choice_template,
    code_template,
    invoke,
    number_template,
    read_rows,
    template,
    write_yaml,
)


def parsed(spec):
    return template(yaml.safe_dump(spec))


def filler(forms=5, secret=b"secret", **more):
    return FormFiller(form_names(forms), secret, born="2027Q1", **more)


def pairs(rows):
    return {pair for row in rows for pair in combinations(enumerate(row[1:]), 2)}


def four_slots_of_three():
    slots = {name: [1, 2, 3] for name in "abcd"}
    return parsed(number_template("t", text="{{ a }} {{ b }} {{ c }} {{ d }}", slots=slots))


@given(st.binary(max_size=8))
def test_three_quarters_of_five_forms_cover_every_pair(secret):
    """Fifteen random rows of the 81 would leave about seven of the 54 pairs out."""
    problem, used = four_slots_of_three(), set()
    rows = [problem.original_row]
    for quarter in range(3):
        making = filler(secret=secret + bytes([quarter]), used=used)
        rows += [item.row for item in making.variants(problem, rows)]
        used = making.used
    assert len(pairs(rows)) == 54


@given(st.integers(1, 30), st.integers(2, 6), st.binary(max_size=8))
def test_every_valid_variant_is_used_once_and_then_the_template_is_spent(values, forms, secret):
    problem = parsed(number_template("t", values=values, require=["a % 3 != 0"]))
    making, seen = filler(forms, secret), []
    while items := making.variants(problem):
        seen += [item.values["a"] for item in items]
    unused = [a for a in range(2, values + 1) if a % 3]
    assert len(set(seen)) == len(seen) == len(unused) // forms * forms
    assert set(seen) <= set(unused)


def test_rows_that_read_the_same_are_one_variant():
    spec = number_template("t", text="{{ a + b }}?", slots={"a": [1, 2, 3], "b": [1, 2, 3]})
    assert filler(5).variants(parsed(spec | {"answer": "a + b"})) is None
    assert len(filler(4).variants(parsed(spec | {"answer": "a + b"}))) == 4


def test_keys_are_spread_evenly_over_each_forms_positions():
    making = filler()
    items = [i for n in range(20) for i in making.variants(parsed(choice_template(f"t{n}")))]
    positions = Counter((i.form, i.problem.choices.index(i.problem.answer)) for i in items)
    assert set(positions.values()) == {5}


def test_new_questions_come_before_new_orders_of_options():
    problem = parsed(choice_template("t") | {"slots": {"a": [1, 2, 3, 4, 5, 6]}})
    making = filler()
    first, second = making.variants(problem), making.variants(problem)
    assert sorted(item.values["a"] for item in first) == [2, 3, 4, 5, 6]
    assert len({item.problem.identity for item in first + second}) == 10


def test_the_secret_decides_items_and_ids():
    problem = parsed(number_template("t"))
    assert filler().variants(problem) == filler().variants(problem)
    assert filler().variants(problem) != filler(secret=b"other").variants(problem)
    assert filler().original(problem).id != filler(secret=b"other").original(problem).id


def test_generate_writes_item_rows(tmp_path):
    static = {"id": "fixed", "kind": "number", "text": "What is 2 + 2?", "answer": "4"}
    write_yaml(tmp_path / "in" / "a.yml", [number_template("t"), static])
    out = tmp_path / "out" / "items.jsonl"
    command = ["generate", tmp_path / "in", "--out", out, "--forms", 2, "--seed", 1]
    assert invoke(*command, "--with-original").exit_code == 0
    rows = read_rows(out)
    assert [row["form"] for row in rows] == ["original", "A", "B"] * 2
    assert all(int(row["answer"]) == row["values"]["a"] + 2 for row in rows[:3])
    assert {row["question"] for row in rows[3:]} == {"What is 2 + 2?"}
    invoke(*command)
    assert read_rows(out) == [row for row in rows if row["form"] != "original"]


def test_check_reports_every_broken_template(tmp_path):
    wrong_for_most = code_template("wrong") | {"answer": "return x + 1"}
    tests_nothing = code_template("idle") | {"test": "def check(candidate):\n    pass\n"}
    specs = [
        number_template("fine"),
        number_template("b", answer="z"),
        wrong_for_most,
        tests_nothing,
    ]
    result = invoke("check", write_yaml(tmp_path / "t.yaml", specs), "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (1, False)
    assert [problem.split('"')[1] for problem in report["problems"]] == ["b", "wrong", "idle"]
