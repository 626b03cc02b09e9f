"""Arrow files, and the Arrow streams that a `datasets` folder holds."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa

from evalrefresh.scan.batch import Batch, Edits
from evalrefresh.scan.formats import columns
from evalrefresh.scan.formats.text import split
from evalrefresh.scan.stream import Stream

__all__ = ["read", "rewrite", "split"]

_FILE_MARK = b"ARROW1\0\0"


def read(stream: Stream) -> Iterator[Batch]:
    row = 0
    for records in _open(stream)[1]:
        yield from columns.batches(stream, records, row)
        row += len(records)


def rewrite(stream: Stream, edits: Edits, out: IO[bytes]) -> None:
    new_writer, batches = _open(stream)
    row = 0
    with new_writer(out) as writer:
        for records in batches:
            if len(kept := columns.edited(records, row, edits)):
                writer.write_batch(kept)
            row += len(records)


def _open(stream: Stream) -> tuple[Any, Iterator[Any]]:
    """How to start a file of the same kind, and this one's record batches."""
    file = stream.open(seek=True)
    is_file = file.read(len(_FILE_MARK)) == _FILE_MARK
    file.seek(0)
    reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(file)

    def batches() -> Iterator[Any]:
        stream.done = file.tell()
        indexed = map(reader.get_batch, range(reader.num_record_batches)) if is_file else None
        for records in indexed or reader:
            stream.done = file.tell()
            yield records
        if not is_file and file.tell() == stream.done:  # No end mark: its writer was stopped.
            raise EOFError

    new = pa.ipc.new_file if is_file else pa.ipc.new_stream
    return lambda out: new(out, reader.schema), batches()
