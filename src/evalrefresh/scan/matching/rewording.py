"""Rewordings: a passage with many of an item's rarer words, and then with its meaning."""

from functools import lru_cache

from evalrefresh.scan.matching.answers import sequel
from evalrefresh.scan.matching.copies import Copy, other_options
from evalrefresh.scan.matching.embedding import Embedder
from evalrefresh.scan.matching.folding import Text
from evalrefresh.scan.matching.needles import Needles, Sought
from evalrefresh.scan.matching.siblings import names
from evalrefresh.scan.matching.terms import FEWEST, TermIndex, terms
from evalrefresh.scan.matching.words import is_number, numbers

SURE = 1.4
"""What the model's similarity and the evidence of the words must add up to."""
_SHARE = 0.35
"""The share of an item's terms, by weight, that passes the filter."""
_SIMILAR = 0.7
_BEST = 0.95
"""The model is spared a passage that would fall short even with this similarity."""
_PER_NUMBER = 0.06
_PER_LENGTH = 0.25
"""What a passage pays for being as long as the item, as a share of the item's terms."""
_SENTENCE = 160


class Rewordings:
    def __init__(self, needles: Needles, embedder: Embedder) -> None:
        self._index = TermIndex(map(needles.sought, range(len(needles.families))), _SHARE)
        self._embed = lru_cache(4096)(embedder)
        self.places = self._index.places

    def copies(
        self, item: int, sought: Sought, document: memoryview, part: slice, known: list[Copy]
    ) -> list[Copy]:
        """The best rewording in a part of a document, unless a known copy explains it."""
        text, weights = Text(bytes(document[part])), self._index.weights(item)
        theirs = terms(text)
        first, last = _passage(sought, text, theirs, weights)
        low, high = text.span(first, last)
        start, end = part.start + low, part.start + high
        for copy in known:
            settled = copy.coverage > 0.9 or copy.method in ("sibling", "paraphrase")
            if settled and copy.span[0] < end and start < copy.span[1]:
                return []
        pair = _Pair(sought, weights, text, text.around(first, last), theirs)
        other = pair.has_other_values()
        evidence = pair.wording() if other else pair.evidence()
        if evidence + _BEST < SURE:
            return []
        passage = text.raw[low:high].decode(errors="replace")
        similarity = float(self._embed(sought.text.raw.decode()) @ self._embed(passage))
        if similarity < _SIMILAR or similarity + evidence < SURE:
            return []
        after = sequel(sought, document, end)
        other = other or (bool(sought.target.values) and other_options(sought, after))
        method = "sibling" if other else "paraphrase"
        return [Copy(sought, method, (start, end + after.size), pair.covered(), after)]


class _Pair:
    """The words of an item, and of a passage that may reword it."""

    def __init__(
        self, sought: Sought, weights: dict[int, float], text: Text, part: range, every: list[int]
    ) -> None:
        self._sought, self._weights = sought, weights
        self._ours, self._theirs = terms(sought.text), every[part.start : part.stop]
        self._words = [text.word(index) for index in part]
        self._shared = weights.keys() & set(self._theirs)
        # "One" comes and goes, as in "each one".
        ours, theirs = (set(numbers(words)) - {"1"} for words in (sought.words, self._words))
        self._kept, self._lost, self._new = map(len, (ours & theirs, ours - theirs, theirs - ours))
        self._names = set(names(sought.text, range(len(self._ours))))
        self._new_names = set(names(text, part)) - set(sought.words)
        pairs = zip(self._theirs, self._words, strict=True)
        self._plain = len({t for t, word in pairs if t in self._shared and not is_number(word)})

    def has_other_values(self) -> bool:
        sought = self._sought
        if not sought.target.values:
            renamed = self._names and self._new_names and self._names.isdisjoint(self._words)
            return bool(renamed or (self._lost and self._new))
        # Siblings may have the same values in other roles, which only their order can show.
        slots = [index for index in sorted(sought.slots) if not is_number(sought.words[index])]
        ours = list(dict.fromkeys(self._ours[index] for index in slots if self._ours[index]))
        theirs = [term for term in dict.fromkeys(self._theirs) if term in ours]
        our_numbers, found = (list(dict.fromkeys(numbers(w))) for w in (sought.words, self._words))
        found = [number for number in found if number != "1" or number in our_numbers]
        return ours != theirs or our_numbers != found or not sought.telling

    def evidence(self) -> float:
        """The share of the item's terms, and more for each number that is kept."""
        if self._plain < FEWEST - 1 or len(self._shared) < FEWEST:
            return 0
        balance = min(self._kept, 4) - min(self._lost, 3) - min(self._new, 3)
        return sum(self._weights[term] for term in sorted(self._shared)) + _PER_NUMBER * balance

    def wording(self) -> float:
        """The evidence for a sibling, which is in all but the values, and in the passage's shape."""
        if self._plain <= FEWEST:
            return 0
        sought = self._sought
        values = {
            term
            for index, (term, word) in enumerate(zip(self._ours, sought.words, strict=True))
            if is_number(word) or word in self._names or index in sought.slots
        }
        rest = {term: weight for term, weight in self._weights.items() if term not in values}
        share = sum(rest[term] for term in rest if term in self._shared) / (sum(rest.values()) or 1)
        purity = sum(term in self._shared for term in self._theirs) / sum(map(bool, self._theirs))
        unlike = 0.04 * abs(self._lost - self._new) + 0.2 * abs(
            len(self._words) / len(self._ours) - 1.05
        )
        same_names = bool(self._names) and self._names <= set(self._words)
        return (share + purity) / 2 - unlike + 0.1 * same_names

    def covered(self) -> tuple[tuple[int, int], ...]:
        """The item's words but for the terms that the passage lacks."""
        starts, lacking = self._sought.text.starts, self._weights.keys() - self._shared
        return tuple(
            (starts[n], starts[n + 1]) for n, t in enumerate(self._ours) if t not in lacking
        )


def _passage(
    sought: Sought, text: Text, theirs: list[int], weights: dict[int, float]
) -> tuple[int, int]:
    """The sentences that have the most of an item's terms for their length."""
    places, length = [(at, t) for at, t in enumerate(theirs) if t in weights], len(sought.words)
    best = 0.0, 0, 1
    for index, (start, _) in enumerate(places):
        seen, share = set(), 0.0
        for at, term in places[index:]:
            if at - start > 2 * length:
                break
            if term not in seen:
                seen.add(term)
                share += weights[term]
                best = max(best, (share - _PER_LENGTH * (at - start) / length, start, at + 1))
    first, last = text.sentences(text.starts[best[1]], text.starts[best[2]], _SENTENCE)
    # A sentence that only repeats terms, as the closing question often does, belongs to it too.
    while True:
        wider = text.sentences(max(first - 1, 0), min(last + 1, text.size), _SENTENCE)
        options = []
        for start, end in (wider[0], first), (last, wider[1]):
            words = text.around(start, end)
            held = [term in weights for term in theirs[words.start : words.stop] if term]
            fits = last - first + end - start <= 1.5 * sought.text.size + 20
            if end - start > 1 and fits and any(held):
                options.append((sum(held) / len(held), min(start, first), max(end, last)))
        if not options or max(options)[0] < 0.2:
            return first, last
        _, first, last = max(options)
