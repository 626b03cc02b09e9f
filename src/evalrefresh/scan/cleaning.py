"""Writing a corpus again, in its own formats and layout, without what a scan found."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from evalrefresh.core.errors import Error, InputError
from evalrefresh.core.progress import progress
from evalrefresh.scan import formats
from evalrefresh.scan.batch import Edits
from evalrefresh.scan.compression import codec_of
from evalrefresh.scan.job import Job
from evalrefresh.scan.results import Match, Place
from evalrefresh.scan.running import run_scan
from evalrefresh.scan.sources import STREAMED, Source, list_sources
from evalrefresh.scan.stream import Stream

Cut = Literal["documents", "spans"]

_CUTTING_ROUNDS = 2
"""A cut can leave, or bring together, enough to match again. After so many, the document goes."""


@dataclass(frozen=True)
class Destination:
    """Where the clean corpus goes: a folder, or one file for a corpus of one."""

    path: Path
    names: dict[Source, PurePosixPath]
    is_file: bool

    @property
    def draft(self) -> Path:
        """The folder that holds the work until all is written and checked."""
        return self.path.with_name(f".{self.path.name}.unfinished")


def plan_destination(out: Path, corpora: Sequence[str], sources: Sequence[Source]) -> Destination:
    """Refuses, before any scanning, a place that holds something or that lies in the corpus."""
    path = out.expanduser().resolve()
    folders = [Path(c).expanduser().resolve() for c in corpora if os.path.isdir(c)]  # noqa: PTH112
    if any(map(path.is_relative_to, folders)):
        raise InputError(f"--clean {out} is inside the corpus. Name a new folder outside it.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"--clean {out} exists, and is never overwritten. Name a new folder.")
    existing = next(folder for folder in path.parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write {out}: {existing} is not a folder that you may write to.")
    paths = {source: _as_path(source) for source in sources}
    known = (".txt", *(suffix for suffixes in formats.FORMATS.values() for suffix in suffixes))
    if not path.exists() and (path.suffix.lower() in known or codec_of(path.name)):
        if len(paths) > 1 or _kind(paths[sources[0]]) != _kind(PurePosixPath(path)):
            raise InputError(
                f"--clean keeps each file and its format, so name a folder, not {out}."
            )
        return Destination(path, {sources[0]: PurePosixPath(path.name)}, True)
    given = [Path(c).absolute() for c in corpora if os.path.isdir(c) and ".." not in Path(c).parts]  # noqa: PTH112
    top = os.path.commonpath([*given, *(path.parent for path in paths.values())])
    return Destination(path, {s: path.relative_to(top) for s, path in paths.items()}, False)


def _as_path(source: Source) -> PurePosixPath:
    if source.is_local:
        return PurePosixPath(source.address)
    name = f"{source.name.removeprefix(STREAMED)}.parquet" if source.is_streamed else source.name
    steps = name.replace("::", "/").replace(":", "/").split("/")
    if "::" in name:  # The archive is the folder, though its name comes last.
        steps = "/".join(reversed(name.split("::"))).replace(":", "/").split("/")
    return PurePosixPath("/", *(step for step in steps if step != ".."))


def _kind(path: PurePosixPath) -> list[str]:
    return [suffix.lower() for suffix in path.suffixes[-2 if codec_of(path.name) else -1 :]]


def write_clean(
    job: Job, matches: Iterable[Match], to: Destination, cut: Cut, workers: int | None
) -> None:
    """`matches` are those of a complete scan. Nothing appears at `to` unless all of it does."""
    shutil.rmtree(to.draft, ignore_errors=True)
    try:
        edits = _edits(matches, cut)
        files = {source: to.draft / name for source, name in to.names.items()}
        with progress("Cleaning", sum(source.size for source in files), in_bytes=True) as advance:
            for source, file in files.items():
                _write(source, edits.get(source.name, {}), file)
                advance(source.size)
        changed = [str(file) for s, file in files.items() if s.name in edits and file.exists()]
        for round in range(1, _CUTTING_ROUNDS + 1) if cut == "spans" else ():
            changed = _cut_again(
                job, changed, cut if round < _CUTTING_ROUNDS else "documents", workers
            )
        if to.is_file:
            (to.draft / to.path.name).touch()  # A text file that matched is not there.
        (to.draft / to.path.name if to.is_file else to.draft).replace(to.path)
    finally:
        shutil.rmtree(to.draft, ignore_errors=True)


def _edits(matches: Iterable[Match], cut: Cut) -> dict[str, dict[int, list[Place]]]:
    edits: dict[str, dict[int, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for match in matches:
        edits[match.file][match.row] += match.places if cut == "spans" else ()
    return {file: dict(rows) for file, rows in edits.items()}


def _cut_again(job: Job, files: list[str], cut: Cut, workers: int | None) -> list[str]:
    """Scan what was written, and mend it. Returns the files that needed it."""
    sources, matches = list_sources(files), list[Match]()
    scan = run_scan(job, sources, matches.append, workers=workers)
    if not scan.complete:
        raise Error(
            f"The clean corpus could not be read back, so it is not kept. {scan.problems[0]}"
        )
    edits = _edits(matches, cut)
    for source in (source for source in sources if source.name in edits):
        file = Path(source.address)
        mended = file.with_name(f".again.{file.name}")
        _write(source, edits[source.name], mended)
        file.unlink()
        if mended.exists():
            mended.replace(file)
    return [file for file in edits if Path(file).exists()]


def _write(source: Source, edits: Edits, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as out, Stream(source) as stream:
        form = formats.format_of(stream) if edits or source.is_streamed else None
        if form is None:
            shutil.copyfileobj(stream.open(), out)
        elif form is formats.text and not edits[0]:
            file.unlink()
        else:
            if not source.is_streamed:
                _ = stream.head  # Its first bytes may show a compression that its name does not.
            form.rewrite(
                stream, edits, stream.enter_context(stream.codec.pack(out)) if stream.codec else out
            )
    now = list_sources([source.address])[0] if source.is_local else source
    if stream.tally.faults or (now.size, now.version) != (source.size, source.version):
        raise Error(f"{source.name} has changed since it was scanned. Run the command again.")
