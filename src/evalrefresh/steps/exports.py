"""Letting items out of the vault. The ledger records the exposure before the text leaves."""

from pathlib import Path
from typing import Any

from evalrefresh.core.errors import InputError
from evalrefresh.core.names import ORIGINAL
from evalrefresh.core.types import Item, Json
from evalrefresh.exporting import check_destination, dataset_dict, write_jsonl
from evalrefresh.steps.workspace import Workspace
from evalrefresh.vault.keys import home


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
    path = check_destination(out)
    ours = [workspace.root / part for part in ("evalsets", ".git", ".dvc")] + [home() / "keys"]
    if any(path.is_relative_to(folder) for folder in ours) or workspace.git.tracks(path):
        raise InputError(f"{out} belongs to the workspace. Export to a file outside it.")
    data, items = _expose(workspace, name, form, "jsonl")
    write_jsonl(path, items)
    return data | {"out": str(path), "in_work_tree": path.is_relative_to(workspace.root)}


def open_dataset(workspace: Workspace, name: str | None, form: str | None) -> Any:
    data, items = _expose(workspace, name, form, "python")
    return dataset_dict(items, data["forms"])
