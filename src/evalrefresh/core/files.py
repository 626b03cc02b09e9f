"""Writes that either happen whole or leave the old file as it was."""

import os
import tempfile
from pathlib import Path

from evalrefresh.core.errors import InputError


def check_writable(folder: Path, out: Path) -> None:
    """Refuse a `folder` that cannot be made or written to. `out` is what the user named."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write {out}: {nearest} is not a folder that you may write to.")


def write_durably(path: Path, data: bytes, *, mode: int = 0o644, overwrite: bool = True) -> None:
    """Temp file, fsync, rename. Without `overwrite`, an existing file is a `FileExistsError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    temporary = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(handle, mode)
            os.fsync(handle)
        if overwrite:
            temporary.replace(path)
        else:
            path.hardlink_to(temporary)
    finally:
        temporary.unlink(missing_ok=True)
    flush(path.parent)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def remove_unfinished(folder: Path) -> None:
    """What a process that was killed while writing left there. No other may be writing."""
    for file in folder.glob(".????????.tmp"):
        file.unlink()
