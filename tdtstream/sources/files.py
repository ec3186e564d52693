"""Files of articles: JSON Lines, a JSON array or CSV, plain or gzipped, read as a stream."""

import gzip
import io
import itertools
import os
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.sources.csv_rows import split_rows
from tdtstream.sources.json_values import split_lines, split_values

STDIN = "-"

#: A batch of this size makes the cost of handing it to a worker negligible.
_CHUNK_BYTES = 128 * 1024
_GZIP_FIRST_BYTE = b"\x1f"
_TABLE_NAME = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
#: An array of objects, or an object spread over lines.
_SPANS_LINES = re.compile(rb'\s*(\[\s*[{\]]|\{\s*\n\s*")')
#: A line of names with a delimiter among them, which no JSON object follows.
_HEADER = rb"[^\n{}\[\]:,;\t|]*+[,;\t|][^\n{}\[\]:]*+\n"
_TABLE = re.compile(rb"\s*+" + _HEADER + rb"(?!\s*+\{)")
#: The start of a file, so far too short to tell which of those it is.
_UNDECIDED = re.compile(
    rb"(\xef\xbb?|\xef\xbb\xbf)?\s*+([\[{]\s*+|[^\n{}\[\]:]*+|" + _HEADER + rb"\s*+)"
)


class Located(Struct, frozen=True):
    """A record, and where it came from."""

    record: InputRecord
    #: Such as ``news.jsonl:17``.
    where: str


def locate(batches: Iterable[RecordBatch]) -> Iterator[Located]:
    """Take batches apart, for callers that want one record at a time."""
    for batch in batches:
        for index, record in enumerate(batch.records):
            yield Located(record, batch.where(index))


def read_file(
    path: str | Path, on_bytes: Callable[[int], object] = lambda _: None
) -> Iterator[RecordBatch]:
    """Yield records as soon as they can be read. `on_bytes` is told of progress through a file.

    If the file is damaged, every whole record before the damage comes before the error.
    """
    from_stdin = str(path) == STDIN
    origin = "stdin" if from_stdin else str(path)
    last_line = 0
    try:
        # Not sys.stdin: Python aborts at exit if another thread is still waiting on that.
        with open(0 if from_stdin else path, "rb", closefd=not from_stdin) as file:
            for batch in _split(origin, _with_unix_line_ends(_chunks(file, on_bytes))):
                if batch.records:
                    last_line = batch.positions[-1]
                    yield batch
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        fault = "truncated" if isinstance(error, EOFError) else "damaged"
        raise TdtstreamError(
            f"{origin}: the gzip data is {fault} after line {last_line}"
        ) from error
    except OSError as error:
        raise TdtstreamError(f"cannot read {origin}: {error.strerror}") from error


def _chunks(file: io.BufferedReader, on_bytes: Callable[[int], object]) -> Iterator[bytes]:
    """A pipe's data comes as it arrives, and a file's in full chunks."""
    stream = gzip.GzipFile(fileobj=file) if file.peek(1)[:1] == _GZIP_FIRST_BYTE else file
    on_disk = file.seekable()
    chunk, reported = b"", 0
    try:
        # Unlike read, read1 loses nothing that came before an error.
        while piece := stream.read1(_CHUNK_BYTES):
            chunk += piece
            if on_disk:
                position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                on_bytes(position - reported)
                reported = position
            if len(chunk) >= _CHUNK_BYTES or not on_disk:
                yield chunk
                chunk = b""
    except (EOFError, OSError, zlib.error):
        yield chunk
        raise
    yield chunk


def _with_unix_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def _split(origin: str, chunks: Iterator[bytes]) -> Iterator[RecordBatch]:
    """Tell the file's shape from its name or its start."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) > _CHUNK_BYTES or not _UNDECIDED.fullmatch(head):
            break
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise TdtstreamError(f"{origin}: bad encoding: the file is UTF-16, so save it as UTF-8")
    head = head.removeprefix(BOM_UTF8)
    chunks = itertools.chain([head], chunks)
    if _TABLE_NAME.search(origin) or _TABLE.match(head):
        return split_rows(origin, chunks)
    return split_values(origin, chunks) if _SPANS_LINES.match(head) else split_lines(origin, chunks)
