"""A corpus that holds no eval item, made from the code and prose of the installed libraries.

Usage: python benchmarks/scan_corpus.py OUT.jsonl [MEGABYTES]
"""

import json
import random
import sys
import sysconfig
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

PROSE = (".md", ".rst", ".txt", ".pod", "METADATA")


def documents(rng: random.Random) -> Iterator[str]:
    """Pieces of files, cut at line ends: 2 KB at the median, and a few of 100 KB."""
    folders = [Path(sysconfig.get_path(name)) for name in ("purelib", "stdlib")]
    found = sorted(chain.from_iterable(f.rglob("*") for f in [*folders, Path("/usr/share")]))
    prose = [path for path in found if path.name.endswith(PROSE)]
    code = [path for path in found if path.suffix == ".py"]
    rng.shuffle(code)
    files = prose + code[: 4 * len(prose)]
    rng.shuffle(files)
    for path in files + code[4 * len(prose) :]:
        try:
            text = path.read_text(encoding="utf-8")[:300_000]
        except (OSError, UnicodeError):
            continue
        while text.strip():
            end = text.find("\n", int(rng.lognormvariate(7.6, 1.1))) + 1 or len(text)
            yield text[:end]
            text = text[end:]


def build(out: Path, megabytes: int = 100) -> None:
    """Half of the lines spell what is not ASCII as escapes, and half as UTF-8."""
    with out.open("wb") as file:
        for number, text in enumerate(documents(random.Random(0))):
            line = json.dumps({"id": f"doc-{number}", "text": text}, ensure_ascii=number % 2 == 0)
            file.write(line.encode() + b"\n")
            if file.tell() >= megabytes * 10**6:
                return


if __name__ == "__main__":
    build(Path(sys.argv[1]), *map(int, sys.argv[2:]))
