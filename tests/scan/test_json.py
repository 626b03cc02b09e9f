"""The JSON kernel, held equal to the standard library's parser."""

import json
import os
import subprocess
import sys
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalrefresh.scan import stream as streams
from evalrefresh.scan.formats import jsons
from evalrefresh.scan.formats.json_kernel import SHORTEST_KEY
from evalrefresh.scan.sources import list_sources

from .corpora import lines, write

TEXT = st.text(max_size=8) | st.text('ab"\\\n/é川😀\x7f', max_size=90)
VALUES = st.recursive(
    TEXT | st.integers() | st.floats() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("json")

    def read(data, name="x.jsonl", block=streams.BLOCK):
        """Each row's text, put together again from its pieces, and the tally."""
        [source] = list_sources([str(write(folder / name, data))])
        texts = {}
        with patch.object(streams, "BLOCK", block), streams.Stream(source) as stream:
            for batch in jsons.read(stream):
                for n, text in enumerate(batch.texts.to_pylist()):
                    before = texts.get(batch.row + n, "")[: batch.offset]
                    texts[batch.row + n] = before + text
        return list(texts.values()), stream.tally

    return read


def text_of(line):
    def pairs(pairs):
        return [[key if len(key.encode()) >= SHORTEST_KEY else None, v] for key, v in pairs]

    def walk(value):
        if isinstance(value, list):
            return "".join(map(walk, value))
        return f"{value}\n" if isinstance(value, str) else ""

    options = {"parse_int": str, "parse_float": str, "parse_constant": lambda word: None}
    return walk(json.loads(line, object_pairs_hook=pairs, **options))


@settings(max_examples=40)
@given(st.lists(VALUES, min_size=1, max_size=8), st.booleans(), st.sampled_from([7, 300, 10**6]))
def test_text_is_the_parsers_whatever_the_blocks(read, values, escaped, block):
    spelled = [json.dumps([value], ensure_ascii=escaped) for value in values]
    expected = [text_of(line) for line in spelled]
    for name, data in [("x.jsonl", "\r\n".join(spelled)), ("x.json", f"[\n{', '.join(spelled)}]")]:
        texts, tally = read(data, name, block)
        assert texts[: len(values)] == expected and not any(texts[len(values) :])
        assert (tally.documents, tally.bad_rows) == (len(values), 0)


@settings(max_examples=150)
@given(VALUES, st.integers(0), st.integers(0, 2), st.text('{}[]",:\\u01e.-+ \tnN\0', max_size=2))
def test_a_line_is_bad_exactly_if_the_parser_says_so(read, value, at, removed, added):
    line = json.dumps({"a": value})
    at %= len(line)
    line = line[:at] + added + line[at + removed :]
    try:
        json.loads(line)
        bad = 0
    except ValueError:
        bad = 1
    _, tally = read(f"{{}}\n{line}\n{{}}")
    assert (tally.bad_rows, tally.rows) == (bad, 3)


@pytest.mark.parametrize(
    "line", ["01", "1.", "-", "1e", "1.e5", "[1,]", '{"a":1,}', "{} {}", "tru", "[}", "[" * 5000]
)
def test_near_misses_are_bad(read, line):
    assert read(f"{{}}\n{line}\n")[1].bad_rows == 1


def test_half_a_surrogate_pair_is_no_fault_and_bytes_that_are_not_utf8_are(read):
    texts, tally = read(lines(["a\ud83db"]) + b'{"text": "caf\xe9 au lait"}\n')
    assert texts == ["a\ufffdb\n", "caf\ufffd au lait\n"]
    assert (tally.bad_rows, tally.first_bad_row) == (1, 1)


def test_a_bad_line_still_gives_its_text(read):
    assert "after\nthe fault" in read('{}\n{"a": oops, "b": "after\\nthe fault')[0][1]


def test_the_kernel_loads_where_no_cache_can_be_written():
    """This locator serves only notebooks, so numba finds no folder, as in a read-only container."""
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    command = [sys.executable, "-c", "import evalrefresh.scan.formats.json_kernel"]
    done = subprocess.run(command, env=nowhere, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
