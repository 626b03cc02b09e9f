"""The ways in which items leave the vault. Internal."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from evalrefresh.core.types import Item, Json


def item_row(item: Item) -> Json:
    """The public shape of an item. Fields may be added, but never renamed or removed."""
    problem = item.problem
    row = {
        "id": item.id,
        "template": item.template,
        "form": item.form,
        "kind": problem.kind,
        "skill": item.skill,
        "question": problem.question,
        "choices": list(problem.choices) or None,
        "answer": problem.answer,
        "values": item.values,
    }
    if problem.test:
        row |= {"test": problem.test, "entry_point": problem.entry_point}
    return row | ({"born": item.born} if item.born else {})


def jsonl(rows: Iterable[Json]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def dataset_dict(items: Sequence[Item], forms: Sequence[str]) -> Any:
    """A `DatasetDict` with one split per form, built in memory so that no cache holds it."""
    from datasets import Dataset, DatasetDict, Features, Json, List, Value

    text = ["id", "template", "form", "kind", "skill", "question", "answer", "born"]
    features = Features(
        dict.fromkeys([*text, "test", "entry_point"], Value("string"))
        | {"choices": List(Value("string")), "values": Json()}
    )
    rows = [dict.fromkeys(features) | item_row(item) for item in items]
    return DatasetDict(
        {
            form: Dataset.from_list([row for row in rows if row["form"] == form], features=features)
            for form in forms
        }
    )
