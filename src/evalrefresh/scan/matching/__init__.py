"""Deciding which items a document holds. docs/matching.md gives the rules."""

from collections.abc import Sequence
from typing import Any

from evalrefresh.scan.types import Hit, Level, Matcher, Target

MATCHER_VERSION = 1
"""Raised whenever the same documents could give other hits."""

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"


class _Verbatim:
    def __init__(self, targets: Sequence[Target], canaries: Sequence[str]) -> None:
        self._sought = [(t.id, t.question.encode(), "exact") for t in targets]
        self._sought += [(canary, canary.encode(), "canary") for canary in canaries]

    def match(self, documents: Any) -> list[Hit]:
        return [
            Hit(row, item, method, 1.0, False, ((at, at + len(text)),))
            for row, document in enumerate(documents.cast("large_binary").to_pylist())
            for item, text, method in self._sought
            if (at := document.find(text)) >= 0
        ]


def open_matcher(
    targets: Sequence[Target],
    level: Level,
    *,
    canaries: Sequence[str] = (),
    seed: int = 0,
    embedder: str = DEFAULT_EMBEDDER,
) -> Matcher:
    """Index `targets` for `level`. Only `gpt4` uses `seed`, and only `paraphrase` `embedder`."""
    return _Verbatim(targets, canaries)
