"""From a reply to a verdict. The cases in replies.jsonl are model-labelled."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalrefresh.core.types import Problem
from evalrefresh.grading import grade
from evalrefresh.templates.values import show

from .support import read_rows

DOUBLE = Problem(
    "code",
    'def double(n):\n    """Return twice n."""\n',
    "    return 2 * n\n",
    test="def check(candidate):\n    assert candidate(2) == 4\n",
    entry_point="double",
)


@pytest.mark.parametrize(
    "case", read_rows(Path(__file__).with_name("replies.jsonl")), ids=lambda case: case["why"]
)
def test_known_cases(case, sandbox):
    problem = Problem(
        case["kind"],
        case.get("prompt", ""),
        case.get("answer", ""),
        tuple(case.get("choices", ())),
        test=case.get("test", ""),
        entry_point=case.get("entry_point", ""),
    )
    assert grade(problem, case["reply"], sandbox) == case["expected"]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (" 9 - 4 = 5", "5"),
        ("It takes 3-5", "5"),
        ("The answer is 3 + 4 = 7.", "7"),
        ("So \\boxed{\\frac{1}{2}}", "0.5"),
        ("She is left with -$12.50", "-12.5"),
        ("Working gives 8.\n#### 12\nThat took 3 steps.", "12"),
    ],
)
def test_the_number_that_a_reply_settles_on(reply, answer, sandbox):
    assert grade(Problem("number", "?", answer), reply, sandbox) == "correct"


@given(number=st.fractions(min_value=-(10**9), max_value=10**9, max_denominator=1000))
def test_any_key_is_right_as_written_and_its_neighbour_is_wrong(number, sandbox):
    problem = Problem("number", "?", show(number))
    assert grade(problem, f"The answer is {show(number)}.", sandbox) == "correct"
    assert grade(problem, f"The answer is {show(number + 1)}.", sandbox) == "wrong"


@pytest.mark.parametrize(
    ("choices", "reply", "picked"),
    [
        (("red", "dark red"), "It is dark red.", "dark red"),
        (("vitamin C", "iron", "zinc"), "It is vitamin C.", "vitamin C"),
        (("B", "A"), "A. B", "B"),
        (("tea", "milk"), "b", "milk"),
    ],
)
def test_the_option_that_a_reply_names(choices, reply, picked, sandbox):
    assert grade(Problem("choice", "?", picked, choices), reply, sandbox) == "correct"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("return n + n", "correct"),
        ("\n    import math\n    return int(math.prod([2, n]))", "correct"),
        ("def double(n):\n    return 2 * n\n\nassert double(1) == 3\n", "correct"),
        ("    print('noise' * 10**6)\n    return 2 * n", "correct"),
        ("    return n", "wrong"),
        ("    return (", "wrong"),
        (" \n", "no_answer"),
    ],
)
def test_the_function_in_a_reply(reply, verdict, sandbox):
    assert grade(DOUBLE, reply, sandbox) == verdict
