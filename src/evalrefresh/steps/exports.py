"""Letting items out of the vault. The ledger records the exposure before the text leaves."""

from pathlib import Path
from typing import Any

from evalrefresh.core.errors import InputError
from evalrefresh.core.names import ORIGINAL
from evalrefresh.core.types import Item, Json
from evalrefresh.exporting import check_jsonl_destination, dataset_dict, write_jsonl
from evalrefresh.steps.workspace import Workspace


def _expose(
    workspace: Workspace, name: str | None, form: str | None, format: str
) -> tuple[Json, list[Item]]:
    release = workspace.open_release(workspace.published(name))
    forms = list(release.forms)
    if form is not None:
        forms = [known for known in (*forms, ORIGINAL) if known.lower() == form.strip().lower()]
        if not forms:
            known = ", ".join(release.forms)
            raise InputError(f'{release.name} has no form "{form}". It has {known} and {ORIGINAL}.')
    items = [item for f in forms for item in (*release.items, *release.originals) if item.form == f]
    data = {"release": release.name, "forms": forms, "format": format, "items": len(items)}
    workspace.record("export", data)
    workspace.settle()
    return data, items


def export_jsonl(workspace: Workspace, name: str, out: Path, form: str | None) -> Json:
    path = check_jsonl_destination(out)
    workspace.check_clear_place(path)
    data, items = _expose(workspace, name, form, "jsonl")
    workspace.git.exclude(path)
    write_jsonl(path, items)
    return data | {"out": str(path)}


def open_dataset(workspace: Workspace, name: str | None, form: str | None) -> Any:
    data, items = _expose(workspace, name, form, "python")
    return dataset_dict(items, data["forms"])
