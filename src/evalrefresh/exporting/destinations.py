"""Whether a path can take an export. Only an earlier export is ever replaced."""

import re
from pathlib import Path

from evalrefresh.core.errors import InputError
from evalrefresh.core.files import check_writable
from evalrefresh.exporting.folders import foreign_files

_FILE_SUFFIXES = (
    *(".arrow", ".csv", ".eval", ".gz", ".json", ".jsonl", ".ndjson", ".parquet", ".py"),
    *(".tsv", ".xlsx", ".yaml", ".yml", ".zip"),
)
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def check_destination(out: Path) -> Path:
    """The file that `out` stands for, if it can be written."""
    path = out.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{out} is not a plain file. Name a file, such as items.jsonl.")
    check_writable(path.parent, out)
    return path


def check_jsonl_destination(out: Path) -> Path:
    """The same, for item rows. Only earlier item rows may be overwritten."""
    path = check_destination(out)
    if path.suffix.lower() in set(_FILE_SUFFIXES) - set(_JSON_SUFFIXES):
        raise InputError(f"Items are written as JSON Lines, so {out} would mislead. Use .jsonl.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(2000)
        if start.strip() and not re.match(rb'\{"id": "[0-9a-f]{16}", "template": ', start):
            raise _taken(out)
    return path


def check_parquet_destination(out: Path) -> Path:
    import pyarrow
    from pyarrow import parquet

    path = check_destination(out)
    if path.suffix.lower() in set(_FILE_SUFFIXES) - {".parquet"}:
        raise InputError(f"Items are written as Parquet, so {out} would mislead. Use .parquet.")
    if path.exists() and path.stat().st_size:
        try:
            columns = parquet.read_schema(path).names
        except pyarrow.ArrowException:
            raise _taken(out) from None
        # Columns after the canary are someone's additions, such as replies.
        if columns[:2] != ["id", "template"] or columns[-1] != "canary":
            raise _taken(out)
    return path


def check_folder_destination(out: Path) -> Path:
    """A folder that is new, is empty, or holds an earlier export and nothing else."""
    path = out.expanduser().resolve()
    if path.exists() and not path.is_dir():
        raise InputError(f"{out} is a file, and this format is a folder. Name a new folder.")
    if path.suffix.lower() in _FILE_SUFFIXES:
        raise InputError(f"This format is a folder, so {out} would mislead. Drop {path.suffix}.")
    if path == Path.cwd().resolve() or path.is_mount():
        raise InputError(f"An export takes the place of its folder. Name a new one inside {out}.")
    check_writable(path.parent, out)
    if path.exists() and (foreign := foreign_files(path)):
        raise InputError(
            f"{out} holds {foreign[0]}, which is not as an export wrote it. Name another folder."
        )
    return path


def check_datasets_destination(out: Path) -> Path:
    path = check_folder_destination(out)
    if "::" in str(path):  # The library would take it for a chain of URLs, and write elsewhere.
        raise InputError(f'`datasets` cannot use a path with "::", such as {path}. Name another.')
    return path


def _taken(out: Path) -> InputError:
    return InputError(f"{out} exists and holds something else. Name another file.")
