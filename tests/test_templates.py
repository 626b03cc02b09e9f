"""Reading and rendering templates."""

import re
from contextlib import suppress
from fractions import Fraction

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evalrefresh import InputError
from evalrefresh.core import yamlfile
from evalrefresh.templates import load_templates, read_sources
from evalrefresh.templates.expression import Expression
from evalrefresh.templates.text import Text
from evalrefresh.templates.values import FUNCTIONS, OPERATORS, Fault, show

from .support import choice_template, code_template, number_template, template

MEET = """\
id: meet
kind: number
skill: relative-motion
text: >-
  Two {{ vehicles }} are {{ distance }} km apart and close at {{ a }} and {{ b }} km/h.
slots:
  vehicles: [trains, cars, boats]
  distance: {from: 200, to: 900, step: 10, original: 280}
  a: {from: 40, to: 90, step: 5, original: 60}
  b: {from: 40, to: 90, step: 5, original: 80}
require: ["distance % (a + b) == 0"]
answer: distance / (a + b)
"""


def test_the_original_takes_each_slots_first_or_named_value():
    original = template(MEET).original()
    assert original.question == "Two trains are 280 km apart and close at 60 and 80 km/h."
    assert original.answer == "2"


def test_linked_slots_move_together_and_like_slots_differ():
    parsed = template("""
        id: t
        kind: number
        text:
          - "{{ who.name }} and {{ who.items }} {{ n }}, {{ other.name }}"
          - "{{ who.name }} {{ n }}"
        slots:
          who: [{name: Ada, items: her pens}, {name: Tom, items: his caps}]
          other: {like: who}
          n: [2, 3]
        let: {twice: 2 * n}
        answer: twice
    """)
    assert parsed.original().question == "Ada and her pens 2, Tom"
    assert parsed.render((1, 1, 0, 1)).question == "Tom 3"
    assert parsed.render((1, 1, 0, 1)).answer == "6"
    assert parsed.render((0, 1, 1, 0)) is None


def test_words_and_codes_that_yaml_would_convert_stay_text():
    parsed = template("""
        id: 007
        kind: Choice
        text: "{{ word }}?"
        slots: {word: [no, 010, 12:30, None]}
        choices: [yes, no, 1.50, True]
        answer: no
    """)
    assert parsed.id == "007"
    assert parsed.original().choices == ("yes", "no", "1.50", "True")
    assert [parsed.render((0, n)).question for n in range(4)] == ["no?", "010?", "12:30?", "None?"]


def test_a_slots_value_is_never_read_as_a_template():
    spec = number_template("t", text="{{ s }} {{ a }}", slots={"s": ["{{ 7 * 7 }}"], "a": [1]})
    assert template(yaml.safe_dump(spec)).original().question == "{{ 7 * 7 }} 1"


def test_a_row_that_divides_by_zero_is_not_a_variant():
    parsed = template(yaml.safe_dump(number_template("t", answer="6 / (a - 2)")))
    assert parsed.render((0, 1)) is None
    assert parsed.render((0, 5)).answer == "1.5"


def test_a_constraint_guards_the_derived_values_after_it():
    spec = number_template("t", let={"b": "[5, 6][a]"}, require=["a < 2"], answer="b")
    assert template(yaml.safe_dump(spec)).render((0, 9)) is None


def test_the_version_follows_content_and_not_layout():
    version = template(MEET).version
    assert template(f"# A remark.\n{MEET}reserve: true\n".replace("\n", "\r\n")).version == version
    assert template(MEET.replace("boats", "ships")).version != version


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("require:", "requires:", 'line 11: unknown key "requires". Did you mean "require"?'),
        ("kind: number", "kind: essay", 'line 2: "kind" must be one of number, choice, text, code'),
        ("answer: distance / (a + b)", "", 'line 1: "answer" is missing'),
        ("{{ vehicles }}", "{{ vehicle }}", 'line 4: template "meet", text 1: "vehicle" is not'),
        ("{{ vehicles }}", "{vehicles}", 'line 7: template "meet", slots vehicles: nothing uses'),
        ("{{ vehicles }}", "{{ vehicles }", "line 4: .* not valid Jinja"),
        ("{{ vehicles }}", "{{ vehicles.name }}", "line 4: .* wrong type"),
        ("{{ b }}", "80", 'line 4: .* depends on the slot "b"'),
        ("original: 280", "original: 285", 'line 8: .* "original" is not one of'),
        ("original: 280", "original: 290", "line 11: .* the original breaks this rule"),
        ("step: 10", "step: 0", "line 8: .* above 0"),
        ("answer: distance /", "answer: distance ^", 'line 12: .* "\\*\\*"'),
        ("answer: distance / (a + b)", "answer: vehicles", "line 12: .* must be a number"),
        ("relative-motion", "café issue #42", 'line 3: YAML drops the text from "#"'),
        ("skill:", "id:", 'line 3: the key "id" appears twice'),
        ("  a: {", "\ta: {", "line 9: not valid YAML"),
        ("[trains, cars, boats]", "!!python/object:os.system []", "line 7: YAML tags"),
    ],
)
def test_a_broken_template_is_named_by_file_and_line(old, new, message):
    with pytest.raises(InputError, match=f"^t.yaml {message}"):
        template(MEET.replace(old, new))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (choice_template("t") | {"answer": "B"}, "not one of the 4 options"),
        (choice_template("t") | {"choices": ["{{ a + 1 }}", "2"]}, "two equal options"),
        (code_template("t") | {"entry_point": "g"}, "no function of this name"),
    ],
)
def test_each_kind_checks_its_own_keys(spec, message):
    with pytest.raises(InputError, match=message):
        template(yaml.safe_dump(spec))


def test_an_id_may_be_used_once():
    with pytest.raises(InputError, match=r"b\.yaml line 1: .* a\.yaml line 1 has this id too"):
        load_templates({"a.yaml": MEET, "b.yaml": MEET})


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        "".join(f"{' ' * depth}a:\n" for depth in range(1000)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(15)),
        "a: &a [*a]",
    ],
    ids=["deep", "indented", "aliases", "circular"],
)
def test_yaml_that_would_blow_up_is_refused(text):
    with pytest.raises(InputError, match=r"nest|too large|no finished anchor"):
        template(text)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.yaml").open("wb") as file:
        file.truncate(yamlfile.MAX_BYTES + 1)
    with pytest.raises(InputError, match=r"t\.yaml is larger than 20 MB"):
        read_sources(tmp_path)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3", "1/3"),
        ("-7 / 2", "-3.5"),
        ("1 / 8000000", "0.000000125"),
        ("10 ** 21", "1" + "0" * 21),
        ("round(2.5)", "3"),
        ("round(1.005, 2)", "1.01"),
        ("200 / 2.0", "100"),
        ("max(2, 3) if 1 < 2 <= 2 and not 3 in [1, 2] else 0", "3"),
    ],
)
def test_arithmetic_is_exact_and_the_same_in_text(source, shown):
    assert show(Expression(source)({})) == shown
    assert Text(f"{{{{ {source} }}}}")({}) == shown


def test_text_has_conditions_loops_and_filters():
    text = Text(
        "{% for x in xs %}{{ x | money }}{{ ', ' if not loop.last }}{% endfor %} {{ 'a' ~ xs[0] }}"
    )
    assert text.names == {"xs"}
    assert text({"xs": [Fraction(5, 2), 3]}) == "2.50, 3.00 a2.5"


@pytest.mark.parametrize(
    "source",
    [
        "__import__('os')",
        "open('x')",
        "().__class__",
        "[x for x in [1]]",
        "(lambda: 1)()",
        "9 ** 9 ** 9",
        "(10 ** 300) ** 1000",
        "'x' * 10 ** 10",
        "'%999999999d' % 1",
        "factorial(10 ** 9)",
        "round(1, 10 ** 9)",
        "1 << 10 ** 9",
        "-" * 1500 + "1",
        "[" + "len(long + long), " * 100 + "]",
        "[" + "max(long), " * 100 + "]",
        "sum(fractions)",
    ],
    ids=lambda source: source[:30],
)
def test_an_expression_cannot_reach_out_or_run_away(source):
    scope = {"long": ["x" * 40_000], "fractions": [Fraction(1, 2**999 + n) for n in range(9999)]}
    with pytest.raises(Fault):
        Expression(source)(scope)


@pytest.mark.parametrize(
    "source",
    [
        "{{ ''.__class__ }}",
        "{{ 'a'.ljust(10 ** 9) }}",
        "{{ 'a' | center(10 ** 9) }}",
        "{{ 'a' * 10 ** 9 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ range(10 ** 12) }}",
        "{% include 'x' %}",
        "{% set a = 1 %}",
        "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}",
        "{{ range(9999) | join(range(999) | join) }}",
        "{{ " + "(" * 5000 + " }}",
        "{% for a in range(9999) %}{% if range(99999) %}{% endif %}{% endfor %}",
        "{% for a in range(9999) %}" + "{% if a < 0 %}{% endif %}" * 100 + "{% endfor %}",
        "{% for a in range(9999) %}{% if '" + "a " * 9999 + "' | upper %}{% endif %}{% endfor %}",
    ],
    ids=lambda source: source[:50],
)
def test_text_cannot_reach_out_or_run_away(source):
    with pytest.raises(Fault):
        Text(source)({})


ARITHMETIC = st.recursive(
    st.integers(0, 99).map(str),
    lambda inner: st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "//", "%"]), inner).map(
        lambda parts: f"({' '.join(parts)})"
    ),
    max_leaves=8,
)


@given(ARITHMETIC)
def test_expressions_agree_with_python_on_fractions(source):
    def outcome(work):
        try:
            return work()
        except ZeroDivisionError:
            return None

    # Python's // gives an int, and / of two ints a float.
    exact = re.sub(r"\d+", r"Fraction(\g<0>)", source.replace(" / ", " * 1 / "))
    expected = outcome(lambda: eval(exact))
    assert outcome(lambda: Expression(source)({})) == expected


LEAVES = ["n", "half", "word", "pair", "who", "who.name", "0", "-1", "2.5", "'a'", "True", "[]"]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in (*OPERATORS, "<", "==", "in", "and", "or")),
    *(f"{name}({arguments})" for name in FUNCTIONS for arguments in ("{}", "{}, {}")),
    *("[{}, {}]", "({})[{}]", "({}).name", "(-{})", "(not {})", "({} if {} else n)"),
]
SCOPE = {"n": 7, "half": Fraction(1, 2), "word": "ab", "pair": [2, 3], "who": {"name": "ada"}}
ANY_EXPRESSION = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


def is_exact(value):
    if isinstance(value, list):
        return all(map(is_exact, value))
    return isinstance(value, int | Fraction | str | dict)


@given(ANY_EXPRESSION)
def test_any_expression_gives_an_exact_value_or_a_fault(source):
    with suppress(Fault, ZeroDivisionError):
        assert is_exact(Expression(source)(SCOPE))


def rendered(source):
    try:
        text = Text(source)
        return text.names, text(SCOPE)
    except Fault:
        return None


TAGS = st.builds(
    "{{{{{0}{1}{2}{0}}}}}".format,
    st.sampled_from(["", " "]),
    st.sampled_from([*SCOPE, "who.name", "who.items", "n.real", "None", "true", "not", "other"]),
    st.sampled_from(["", "", " | money", "|title", "|sum", "|join", "| length", "|words", "|safe"]),
)


@given(st.lists(TAGS | st.text("a {}\r\n", max_size=2), min_size=1, max_size=3).map("".join))
def test_a_text_reads_the_same_whether_or_not_it_needs_jinja(source):
    assert rendered(f"{{{{ n }}}}{source}") == rendered(f"{{# a comment #}}{{{{ n }}}}{source}")


@given(st.fractions(max_denominator=10_000))
def test_a_shown_number_reads_back_exactly(number):
    assert Fraction(show(number)) == number


@given(st.integers(0, len(MEET)), st.integers(0, 6), st.text("{}[]:,-*&#'\"%|\n a1.", max_size=4))
def test_a_mangled_template_loads_or_gives_an_input_error(start, length, insert):
    try:
        parsed = load_templates({"t.yaml": MEET[:start] + insert + MEET[start + length :]})
    except InputError as error:
        assert str(error).startswith("t.yaml line ")
    else:
        assert all(one.original().question for one in parsed)
