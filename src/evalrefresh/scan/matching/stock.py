"""Stock text: what an item shares with many others, or with much of the world."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from evalrefresh.scan.matching.folding import WORD
from evalrefresh.scan.matching.kernels import Array
from evalrefresh.scan.matching.screen import keys
from evalrefresh.scan.matching.words import COMMON

RUN = 32
"""Shorter than a window, so that a short instruction and a common opening make no window."""
MANY = 6
"""So many families share boilerplate. Fewer share a passage."""
_FAMILY_BITS = np.uint64(24)

_NAMES = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
    "zero one two three four five six seven eight nine ten eleven twelve",
    "a b c d e f g h i j k l m n o p q r s t u v w x y z",
)
_PLACE = {word.encode(): n for names in _NAMES for n, word in enumerate(names.split())}
_TERM = rb"(?:\d{1,9}|[a-z]|%b)\b" % b"|".join(word for word in _PLACE if len(word) > 1)
# Each pattern goes with words that it cannot match without, since looking for those is far quicker.
_PATTERNS = [
    (
        (b"import ", b"#include", b"using ", b"package "),
        rb"(?m)^[ \t]*(?:from [\w.]+ import (?:\([^)]*\)|.*)|#include.*|using [\w. ]+;"
        rb"|package [\w.]+;?$|import (?:static )?[\w.*]+(?: as \w+|, ?[\w.]+)*;?\s*$"
        rb"|import .* from ['\"].*)",
    ),
    (
        (b"of the following", b"of these"),
        rb"which (?:one )?of (?:the following|these)(?: (?:%b)\b)*"
        % "|".join(sorted(COMMON)).encode(),
    ),
    ((b"012345", b"123456", b"abcdef"), rb"(?:0?1234567890?|abcdefghijklmnopqrstuvwxyz|abcdef\b)+"),
]
_COMPILED = [(signs, re.compile(pattern)) for signs, pattern in _PATTERNS]
_LICENCE = (
    *(b"licensed under", b"hereby granted", b"free software", b"redistribution and use"),
    *(b"spdx-license", b"rights reserved", b"copyright (c)", b'"as is"', b"public license"),
)
_LEGAL = re.compile(rb"licen[sc]e|copyright|warrant|redistribut|permission|reserved|liable|as is")
_SENTENCE = re.compile(rb"(?:[^.\n]|\.(?!\s)|\n(?=[ \t]*(?:#|//|\*)? ?[^\s#/*])(?!def |class ))+")
_LIST = re.compile(rb"\b%b(?:\W{1,4}(?:and |or )?%b){4,}" % (_TERM, _TERM))
_REPEAT = re.compile(rb"(?s)(.{1,4}?)\1{11,}")


def commonplace(question: bytes) -> Iterator[tuple[int, int]]:
    """The byte ranges of imports, licences, exam stems, counting and repetition."""
    text = question.lower()
    for signs, pattern in _COMPILED:
        if any(sign in text for sign in signs):
            yield from (match.span() for match in pattern.finditer(text))
    if any(sign in text for sign in _LICENCE):
        yield from (match.span() for match in _SENTENCE.finditer(text) if _LEGAL.search(match[0]))
    yield from (match.span() for match in _REPEAT.finditer(text))
    for match in _LIST.finditer(text):
        terms = list(re.compile(rb"\b" + _TERM).finditer(text, *match.span()))
        places = [int(term[0]) if term[0].isdigit() else _PLACE[term[0]] for term in terms]
        first = 0
        for _, steps in groupby(after - before for before, after in pairwise(places)):
            last = first + len(list(steps))
            if last - first >= 4:
                yield terms[first].start(), terms[last].end()
            first = last


def shared(stream: Array, gaps: Array, bounds: Array, families: Array) -> Array:
    """Whether each character lies in a run that `MANY` families have, starting or ending a word."""
    size = len(gaps)
    edge = np.append(gaps & WORD > 0, np.ones(RUN, bool))
    starts = np.flatnonzero(edge[:size] | edge[RUN:]).astype(np.int32)
    owners = np.repeat(np.arange(len(families), dtype=np.int32), np.diff(bounds))[starts]
    inside = starts + RUN <= bounds[1:][owners]
    starts, owners = starts[inside], owners[inside]
    runs = keys(stream, starts, 16) * np.uint64(31) + keys(stream, starts + 16, 16) >> _FAMILY_BITS
    pairs = np.sort(runs << _FAMILY_BITS | families.astype(np.uint64)[owners])
    distinct = pairs[np.diff(pairs, append=pairs[-1:] + np.uint64(1)) != 0] >> _FAMILY_BITS
    later = distinct[MANY - 1 :]
    frequent = later[later == distinct[: len(later)]]
    # A table of their low bits spares most runs the search.
    sieve = np.zeros(1 << 24, bool)
    sieve[frequent & np.uint64(0xFFFFFF)] = True
    maybe = np.flatnonzero(sieve[runs & np.uint64(0xFFFFFF)])
    starts = starts[maybe[np.isin(runs[maybe], frequent)]]
    depth = np.zeros(size + 1, np.int8)
    depth[starts] += 1
    depth[starts + RUN] -= 1
    return np.cumsum(depth[:size], dtype=np.int8) > 0
