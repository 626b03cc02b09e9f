"""`evalrefresh grade`, on rows as people save them."""

import json

import pytest

from evalrefresh.grading import sandbox

from .support import invoke

NUMBER = {"kind": "number", "answer": "18", "reply": "18"}
CHOICE = {"kind": "choice", "choices": ["Venus", "Mars"], "answer": "Mars", "reply": "Answer: B"}
CODE = {
    "kind": "code",
    "prompt": "def double(n):\n",
    "test": "def check(f):\n    assert f(2) == 4\n",
    "entry_point": "double",
    "reply": "    return 2 * n",
}


@pytest.fixture
def graded(tmp_path):
    def run(rows, *flags):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "r.jsonl").write_text("\ufeff" + "\r\n".join(lines))
        return invoke("grade", tmp_path / "r.jsonl", *flags)

    return run


def test_keys_and_replies_in_their_usual_spellings(graded):
    cases = [
        (NUMBER | {"answer": 18.0, "reply": 18, "model": {"name": "x"}}, "correct", "18"),
        (NUMBER | {"answer": 0, "reply": "It is 0.50"}, "wrong", "0.5"),
        (NUMBER | {"answer": "1,250", "reply": "$1250"}, "correct", "1250"),
        (NUMBER | {"answer": "9 * 2 = <<9*2=18>>18\n#### 18"}, "correct", "18"),
        (NUMBER | {"answer": "18 eggs"}, "correct", "18"),
        (NUMBER | {"answer": "1/3", "accept": [0.33], "reply": "0.33"}, "correct", "0.33"),
        (NUMBER | {"answer": "2/6", "reply": "1/3"}, "correct", "1/3"),
        (NUMBER | {"answer": r"2\pi", "reply": "Answer: 2π"}, "correct", "2π"),
        (NUMBER | {"reply": None}, "no_answer", None),
        (CHOICE | {"answer": "B"}, "correct", "Mars"),
        (CHOICE | {"answer": "(a)"}, "wrong", "Mars"),
        (CHOICE | {"choices": {"B": "Mars", "A": "Venus"}}, "correct", "Mars"),
        (CHOICE | {"choices": ["A) Venus", "B) Mars"], "answer": "B) Mars"}, "correct", "Mars"),
        (CHOICE | {"choices": [2, 1], "answer": 1}, "correct", "1"),
        ({"Kind": "Text", "Answer": "tea", "accept": "chai", "Reply": "Chai."}, "correct", "Chai"),
    ]
    result = json.loads(graded([row for row, *_ in cases], "--json").stdout)
    assert [(r["verdict"], r["extracted"]) for r in result["results"]] == [c[1:] for c in cases]
    assert result["counts"] == {"correct": 12, "wrong": 2, "no_answer": 1}


def test_results_keep_the_order_and_ids_of_rows(graded):
    wrong = CODE | {"reply": "    return n"}
    rows = [CODE | {"id": "a"}, "", NUMBER | {"id": 7}, wrong | {"id": "a"}, CODE]
    results = json.loads(graded(rows, "--json").stdout)["results"]
    expected = [("a", "correct"), (7, "correct"), ("a", "wrong"), (4, "correct")]
    assert [(result["id"], result["verdict"]) for result in results] == expected


def test_a_reply_cannot_act_on_the_terminal(graded):
    shown = graded([NUMBER, {"kind": "text", "answer": "tea", "reply": "\x1b[2Jmilk"}]).stdout
    assert "?[2Jmilk" in shown
    assert "1 of 2 correct (50.0%), 1 wrong, 0 with no answer." in shown


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"reply": "secret"', "not valid JSON"),
        ('["secret"]', "not an object"),
        ({"kind": "number", "answer": "secret"}, 'no "reply"'),
        (NUMBER | {"kind": "secret"}, '"kind" is missing or unknown'),
        (NUMBER | {"answer": None}, '"answer" is missing'),
        (NUMBER | {"reply": ["secret"]}, "Give each reply a row"),
        (NUMBER | {"kind": "text", "rubric": "secret"}, "needs a workspace's judge"),
        (CHOICE | {"answer": "secret"}, "not one of the 2 options"),
        (CHOICE | {"answer": 1}, "not one of the 2 options"),
        (CHOICE | {"choices": "secret"}, '"choices" is not a list'),
        (CODE | {"test": "assert secret"}, "does not define check"),
        (CODE | {"entry_point": "secret"}, "does not define the entry point"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(row, message, graded):
    result = graded([NUMBER, "", row])
    assert result.exit_code == 2
    assert "r.jsonl row 3: " in result.stderr and message in result.stderr
    assert "secret" not in result.stderr


def test_code_runs_without_isolation_only_when_asked(graded, monkeypatch):
    command = sandbox._command
    monkeypatch.setattr(sandbox, "_command", lambda how, s: how == "none" and command(how, s))
    refused = graded([CODE])
    assert refused.exit_code == 2 and "--no-isolation" in refused.stderr
    assert "1 of 1 correct" in graded([CODE], "--no-isolation").stdout
    assert "1 of 1 correct" in graded([NUMBER]).stdout
