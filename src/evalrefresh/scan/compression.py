"""Compressed files, read so that damage is noticed and all that comes before it is kept."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import zstandard


@dataclass(frozen=True)
class Codec:
    suffixes: tuple[str, ...]
    magic: tuple[bytes, ...]
    unpack: Callable[[IO[bytes]], Iterator[bytes]]
    pack: Callable[[IO[bytes]], Any]


def _standard(module: Any, file: IO[bytes]) -> Iterator[bytes]:
    with module.open(file) as unpacked:
        yield from iter(partial(unpacked.read1, 1 << 18), b"")


def _unzstd(file: IO[bytes]) -> Iterator[bytes]:
    """The library's own stream reader takes a file that was cut short for a whole one."""
    context, frame = zstandard.ZstdDecompressor(max_window_size=1 << 31), None
    while data := file.read(2048):  # So little, because it may unpack to 30,000 times as much.
        while data:
            frame = frame or context.decompressobj()
            yield frame.decompress(data)
            data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError


CODECS = (
    Codec(
        (".gz", ".gzip"),
        (b"\x1f\x8b\x08",),
        partial(_standard, gzip),
        lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ),
    Codec(
        (".zst", ".zstd"),
        (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"),
        _unzstd,
        lambda file: zstandard.ZstdCompressor(write_checksum=True).stream_writer(file),
    ),
    Codec((".bz2",), (b"BZh91AY",), partial(_standard, bz2), partial(bz2.open, mode="wb")),
    Codec((".xz",), (b"\xfd7zXZ",), partial(_standard, lzma), partial(lzma.open, mode="wb")),
)


def codec_of(path: str, start: bytes = b"") -> Codec | None:
    """By a file's first bytes, or else by its name."""
    by_content = (codec for codec in CODECS if start.startswith(codec.magic))
    by_name = (codec for codec in CODECS if path.lower().endswith(codec.suffixes))
    return next(by_content, None) or next(by_name, None)
