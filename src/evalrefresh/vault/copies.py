"""Checking every copy of the files that the ledger signs. It needs no key, and writes nothing."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from evalrefresh.core.errors import TransientError
from evalrefresh.core.types import Json
from evalrefresh.vault.dvc import Dvc


def copy_problems(root: Path, files: Sequence[Json], *, remote: bool) -> list[str]:
    """Faults in the work tree, the DVC cache and, with `remote`, the DVC remote.

    A clone fetches files as it needs them, so only the remote has to have them all.
    """
    if not files:
        return []
    names = {file["path"]: object_name(root, file["path"]) for file in files}
    stored, problems = dict[str, dict[str, str]](), list[str]()
    for place in ("cache", "remote")[: 1 + remote]:
        try:
            stored[place] = Dvc(root).digests(set(filter(None, names.values())), place)
        except TransientError as error:
            problems.append(f"The DVC {place} was not checked. {error}")
    for file in files:
        problems += _problems(root, file["path"], file["sha256"], names[file["path"]], stored)
    return problems


def object_name(root: Path, path: str) -> str | None:
    """What DVC stores the file under, as its pointer says."""
    with suppress(
        OSError, yaml.YAMLError, TypeError, KeyError, AttributeError, ValueError, RecursionError
    ):
        [out] = yaml.load((root / f"{path}.dvc").read_bytes(), yaml.BaseLoader)["outs"]
        plain = out.keys() <= {"md5", "size", "hash", "path"} and out["path"] == Path(path).name
        if plain and re.fullmatch(r"[0-9a-f]{32}", out["md5"]):
            return str(out["md5"])
    return None


def _problems(
    root: Path, path: str, signed: str, name: str | None, stored: dict[str, dict[str, str]]
) -> Iterator[str]:
    if (root / path).is_file():
        with (root / path).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != signed:
                yield f"{path} is not the file that the ledger signed. Delete it to fetch it again."
    if name is None:
        yield f"{path}.dvc is missing or damaged, so no clone can fetch it. Restore it from git."
        return
    for place, digests in stored.items():
        if digests.get(name, signed) != signed:
            yield (
                f"The DVC {place} does not hold the {path} that the ledger signed. Either "
                f"{path}.dvc was changed, or the object {name} there was."
            )
    if "remote" in stored and name not in stored["remote"]:
        yield f"{path} is missing from the DVC remote. Run `dvc push` in a clone that has it."
