"""Short items, stock text, partial copies, answers and spans."""

import pytest

from evalrefresh.scan.types import Target

from .matching_support import AFTER, BEFORE, FERRY, cut, hits, method, methods

SUM = Target("a", "What is 12 + 3?", "15")
OPTIONS = ("Whales breathe with lungs", "Bats lay eggs", "Frogs have scales", "None of the above")
TRUE = Target("a", "Which of the following is true?", OPTIONS[0], OPTIONS)
LISTED = "".join(f"\n{label}. {option}" for label, option in zip("ABCD", OPTIONS, strict=True))
INSTRUCTION = "Read the problem carefully, reason step by step, and put your final result in a box."
TOPICS = ["glaciers", "volcanoes", "monsoons", "earthquakes", "tornadoes", "wildfires", "geysers"]
QUESTIONS = [f"{topic.title()} leave {topic[::-1]} traces near {topic}ville?" for topic in TOPICS]


@pytest.mark.parametrize(
    ("target", "text", "found"),
    [
        (SUM, "What is 12 + 3? The answer is 15.", True),
        (SUM, "WHAT IS 12+3?\n15", True),
        (SUM, "What is 12 + 3? Ask a friend.", False),
        (SUM, "What is 1 + 23? The answer is 15.", False),
        (SUM, "What is 12 - 3? The answer is 15.", False),
        (SUM, "What is 12 + 34? The answer is 15.", False),
        (SUM, "What is 12 + 3 + 0? The answer is 15.", False),
        (SUM, "Somewhat is 12 + 3? The answer is 15.", False),
        (Target("a", "-4 + (-3) =", "-7"), "-4 + (-3) = -7", True),
        (Target("a", "-4 + (-3) =", "-7"), "pairs = [(4, 3)] = -7", False),
        (Target("a", "What is 2 + 2?"), "What is 2 + 2? It is 4.", False),
        (TRUE, TRUE.question + LISTED, True),
        (TRUE, f"{TRUE.question} Answer: {OPTIONS[0]}", True),
        (TRUE, f"{TRUE.question}\nA. Ice sinks\nB. None of the above", False),
        (Target("a", "Who wrote Middlemarch?"), "Who wrote Middlemarch? Ask a friend.", True),
        (Target("a", "Social mobility is:"), "Social mobility is falling.", False),
        (Target("a", "水的沸点是多少摄氏度"), "问题\uff1a水的沸点是多少摄氏度\uff1f", True),
    ],
)
def test_short_items(target, text, found):
    assert method(target, BEFORE + text + "\n" + AFTER) == ("exact" if found else None)


def test_a_document_that_is_nothing_but_the_item():
    assert method("What is 12 + 3?", "What is 12 + 3?") == "exact"
    assert method(TRUE.question, TRUE.question) is None


def test_a_question_that_several_items_ask_needs_its_options():
    question = "Which sentence uses the apostrophe and the comma correctly throughout?"
    targets = [Target(t, question, t, (f"{t} melt", f"{t} freeze")) for t in TOPICS[:3]]
    assert methods(targets, question + AFTER) == {}
    assert methods(targets, f"{question} glaciers melt; glaciers freeze") == {"glaciers": "exact"}


@pytest.mark.parametrize("level", ["exact", "near"])
@pytest.mark.parametrize("layout", [INSTRUCTION + " {}", "{} " + INSTRUCTION])
def test_a_stock_instruction_flags_nothing(level, layout):
    targets = [layout.format(question) for question in QUESTIONS]
    assert methods(targets, layout.format("Glaciers are cold?"), level) == {}
    assert methods(targets, BEFORE + targets[1], level) == {"1": "exact"}
    assert methods(targets, BEFORE + QUESTIONS[1], level) == {"1": "exact"}


def test_sums_that_share_an_instruction_are_found_whole():
    targets = [f"{INSTRUCTION} What is {a} + {b}?" for a in range(10, 20) for b in range(3)]
    assert methods(targets, INSTRUCTION + " What is 31 + 7?") == {}
    assert methods(targets, BEFORE + targets[4] + AFTER) == {"4": "exact"}


def test_duplicates_variants_and_a_shared_passage_are_not_stock():
    excerpt = FERRY[:100]
    assert len(methods([FERRY] * 9, excerpt)) == 9
    variants = [Target(t, f"{FERRY} {t}?", template="ferry") for t in TOPICS]
    assert set(methods(variants, excerpt).values()) == {"exact"}
    assert len(methods([f"{FERRY} {question}" for question in QUESTIONS[:4]], excerpt)) == 4


@pytest.mark.parametrize(
    "stock",
    [
        "from typing import List, Optional, Tuple\nimport heapq\nfrom itertools import chain\n",
        '# Licensed under the Apache License, Version 2.0 (the "License");\n'
        "# you may not use this file except in compliance with the License.\n\n",
        ", ".join(map(str, range(1, 40))) + ". ",
        "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday and Sunday. ",
        "ha" * 40 + " ",
        "Which one of the following statements best describes the ",
    ],
)
def test_commonplace_text_flags_nothing(stock):
    assert method(stock + FERRY, stock + AFTER) is None
    assert method(stock + FERRY, stock + FERRY) == "exact"


def test_near_finds_a_short_excerpt_and_a_copy_with_words_changed():
    question = (
        "A beekeeper shares 48 jars of honey among her 6 cousins. How many jars does each get?"
    )
    for text in "shares 48 jars of honey among her 6", question.replace("among", "between"):
        assert method(question, BEFORE + text + AFTER, "exact") is None
        assert method(question, BEFORE + text + AFTER) == "near"
    assert method(question, "Jam is sold in jars. How many jars does each get?") is None


def test_a_short_question_about_something_else_is_no_near_copy():
    question = "What is the boiling point of pure water at sea level?"
    assert method(question, question.replace("water", "ethanol")) is None


def test_coverage_and_span_of_an_excerpt():
    excerpt = FERRY[: FERRY.index(" On a busy")]
    document = f"«Ça» {BEFORE}{excerpt}{AFTER}"
    [hit] = hits([FERRY], [document])
    assert hit.coverage == pytest.approx(sum(map(str.isalnum, excerpt)) / 187, abs=0.01)
    assert cut(document, hit) == [excerpt]


@pytest.mark.parametrize(
    ("answer", "tail", "expected"),
    [
        ("315", " She collects $315.00 in all.", True),
        ("315", " She collects $3150.", False),
        ("315", AFTER * 40 + " Answer: 315", False),
        ("Multiply.\n#### 315", "\n14 * 9 * 2.5 = 315", True),
        ("9", " Answer: 9", True),
        ("9", " The answer is nine.", True),
        ("9", "", False),
        ("9", " The shop opens at 9 and x = 9.", False),
        ("9", " Answer: 9.5", False),
        ("9", " Answer: -9", False),
    ],
)
def test_whether_the_answer_is_there(answer, tail, expected):
    [hit] = hits([Target("a", FERRY, answer)], [FERRY + tail])
    assert hit.has_answer == expected


@pytest.mark.parametrize(
    ("key", "expected"), [("", False), ("\nAnswer: A", True), ("\nAnswer: B", False)]
)
def test_an_option_in_a_list_is_not_the_answer(key, expected):
    document = f"{BEFORE}{TRUE.question}{LISTED}{key}\n{AFTER}"
    [hit] = hits([TRUE], [document])
    assert hit.has_answer == expected
    assert cut(document, hit) == [TRUE.question + LISTED + key * expected]
