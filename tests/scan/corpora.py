"""Items, and small corpora that hold them."""

import json
import random

from evalrefresh.scan import Target, scan_corpora

FERRY = (
    "A ferry crosses the strait 14 times a day with 37 lorries on board. How many lorries cross?"
)
CAFE = "Zoë’s café on the Überseering sells 23 crêpes an hour for 9 hours. How many crêpes is that?"  # noqa: RUF001
TARGETS = [Target("ferry", FERRY, "518"), Target("cafe", CAFE, "207")]
_WORDS = "moss granite über lantern orchard 川 violet harbour pebble thistle meadow copper".split()  # noqa: SIM905


def filler(words, seed=0):
    return " ".join(random.Random(seed).choices(_WORDS, k=words))


def documents(count, plants):
    """`plants` gives the text to put in the middle of a row's document."""
    return [f"{filler(20, n)} {plants.get(n, '')} {filler(20, -n)}" for n in range(count)]


def lines(records, **options):
    rows = ({"text": record} if isinstance(record, str) else record for record in records)
    return "".join(json.dumps(row, **options) + "\n" for row in rows).encode()


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def scan(*corpora, **options):
    options = {"level": "exact", "workers": 1} | options
    return scan_corpora(TARGETS, [str(corpus) for corpus in corpora], **options)


def found(result):
    return [(match.row, match.item) for match in result.matches]


def write_items(folder):
    rows = [{"id": t.id, "question": t.question, "answer": t.answer} for t in TARGETS]
    return write(folder / "items.jsonl", lines(rows))
