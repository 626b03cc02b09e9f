"""The ways in which items leave the vault. Internal."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evalrefresh.core.errors import InputError
from evalrefresh.core.files import write_durably
from evalrefresh.core.types import Item, Json

_OTHER_FORMATS = (".arrow", ".csv", ".gz", ".parquet", ".tsv", ".xlsx", ".yaml", ".yml")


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
    if problem.accept:
        row["accept"] = list(problem.accept)
    if problem.test:
        row |= {"test": problem.test, "entry_point": problem.entry_point}
    return row | ({"born": item.born} if item.born else {})


def check_destination(out: Path) -> Path:
    """The file that `out` stands for, if it can be written."""
    path = out.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{out} is not a plain file. Name a file, such as items.jsonl.")
    existing = next(folder for folder in path.parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write {out}: {existing} is not a folder that you may write to.")
    return path


def check_jsonl_destination(out: Path) -> Path:
    """The same, for item rows. Only earlier item rows may be overwritten."""
    path = check_destination(out)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"Items are written as JSON Lines, so {out} would mislead. Use .jsonl.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(2000)
        if start.strip() and not re.match(rb'\{"id": "[0-9a-f]{16}", "template": ', start):
            raise InputError(f"{out} exists and holds something else. Name another file.")
    return path


def write_jsonl(path: Path, items: Iterable[Item]) -> None:
    lines = "".join(json.dumps(item_row(item)) + "\n" for item in items)
    write_durably(path, lines.encode(), mode=0o600)


def dataset_dict(items: Sequence[Item], forms: Sequence[str]) -> Any:
    """A `DatasetDict` with one split per form, built in memory so that no cache holds it."""
    from datasets import Dataset, DatasetDict, Features, Json, List, Value

    text = ["id", "template", "form", "kind", "skill", "question", "answer", "born"]
    features = Features(
        dict.fromkeys([*text, "test", "entry_point"], Value("string"))
        | {"choices": List(Value("string")), "accept": List(Value("string")), "values": Json()}
    )
    rows = [dict.fromkeys(features) | item_row(item) for item in items]
    return DatasetDict(
        {
            form: Dataset.from_list([row for row in rows if row["form"] == form], features=features)
            for form in forms
        }
    )
