"""A whole scan."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evalrefresh.core.errors import InputError
from evalrefresh.scan.results import Journal, Match, Scan
from evalrefresh.scan.types import Level, Target


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
    elif value is not None:
        yield str(value)


def scan_corpora(
    targets: Sequence[Target],
    corpora: Sequence[str],
    *,
    level: Level = "near",
    canaries: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    embedder: str | None = None,
    root: Path | None = None,
    journal: Journal | None = None,
) -> Scan:
    """Look for `targets` in JSON Lines files, in this process."""
    import pyarrow as pa

    from evalrefresh.scan.matching import open_matcher

    matcher = open_matcher(targets, level, canaries=canaries, seed=seed)
    matches, problems, files, documents, size = [], [], 0, 0, 0
    for corpus in corpora:
        top = (root or Path()) / corpus
        if not top.exists():
            raise InputError(f"{corpus} does not exist. Name a file or a folder.")
        for path in sorted(filter(Path.is_file, [top, *top.rglob("*")])):
            name, texts = str(corpus / path.relative_to(top)), []
            for row, line in enumerate(path.read_bytes().splitlines()):
                try:
                    texts.append("\n".join(_strings(json.loads(line.strip() or "null"))))
                except ValueError:
                    texts.append(line.decode(errors="replace"))
                    problems.append(f"{name}: row {row} is not valid JSON.")
            hits = matcher.match(pa.array(texts, pa.string()))
            for hit in sorted(hits, key=lambda hit: (hit.document, hit.item)):
                matches.append(
                    Match(hit.item, name, hit.document, hit.method, hit.coverage, hit.has_answer)
                )
            files, documents, size = files + 1, documents + len(texts), size + path.stat().st_size
    return Scan(matches, not problems, problems, files, documents, size)
