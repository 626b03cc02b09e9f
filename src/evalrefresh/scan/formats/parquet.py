"""Parquet. Workers share a file by row groups, and a damaged group spoils no other."""

from collections.abc import Iterator
from itertools import accumulate
from typing import IO, Any

import pyarrow.parquet as pq

from evalrefresh.scan.batch import Batch, Edits
from evalrefresh.scan.formats import columns
from evalrefresh.scan.stream import BLOCK, Range, Stream

_MOST_ROWS = 4096  # A group's size says little where a dictionary stands in for long values.


def split(stream: Stream, step: int) -> list[Range]:
    groups = _open(stream).num_row_groups
    each = max(1, groups * step // stream.source.size)
    return [(start, min(start + each, groups)) for start in range(0, groups, each)]


def read(stream: Stream) -> Iterator[Batch]:
    file = _open(stream)
    counts = (file.metadata.row_group(n).num_rows for n in range(file.num_row_groups))
    firsts = list(accumulate(counts, initial=0))
    for group in range(*stream.within or (0, file.num_row_groups)):
        row = firsts[group]
        with stream.noting_faults(f"its row group {group}"):
            for records in _records(file, group):
                yield from columns.batches(stream, records, row)
                row += len(records)
            if row != firsts[group + 1]:
                raise EOFError
        stream.done += stream.source.size // file.num_row_groups


def rewrite(stream: Stream, edits: Edits, out: IO[bytes]) -> None:
    file, row = _open(stream), 0
    codec = file.metadata.row_group(0).column(0).compression
    codec = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)
    with pq.ParquetWriter(out, file.schema_arrow, compression=codec) as writer:
        for group in range(file.num_row_groups):
            for records in _records(file, group, 32 * BLOCK):
                writer.write_batch(columns.edited(records, row, edits))
                row += len(records)


def _open(stream: Stream) -> Any:
    return pq.ParquetFile(
        stream.open(seek=True), buffer_size=BLOCK, pre_buffer=False, page_checksum_verification=True
    )


def _records(file: Any, group: int, size: int = BLOCK) -> Iterator[Any]:
    about = file.metadata.row_group(group)
    rows = min(about.num_rows * size // max(about.total_byte_size, 1), _MOST_ROWS * size // BLOCK)
    yield from file.iter_batches(max(rows, 1), [group], use_threads=False)
