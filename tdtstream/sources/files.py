"""Files of articles: tells JSON, CSV, saved feeds and Parquet apart, and reads them."""

import gzip
import io
import itertools
import os
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import webencodings
from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.records.limits import MAX_FEED_BYTES
from tdtstream.settings.input import InputSettings, find_encoding
from tdtstream.sources.csv_rows import split_rows
from tdtstream.sources.json_values import split_lines, split_values
from tdtstream.sources.parquet import read_parquet
from tdtstream.sources.responses import open_responses

STDIN = "-"

#: A batch of this size makes the cost of handing it to a worker negligible.
_CHUNK_BYTES = 128 * 1024
_GZIP_FIRST_BYTE = b"\x1f"
_TABLE_NAME = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
_PARQUET = b"PAR1"
#: The first bytes of formats that are refused by name.
_OTHER_FORMATS = {
    rb"PK\x03\x04": "an Excel workbook or another ZIP archive",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook or another Office document",
    rb"PAR1[\x00-\x1f]": "Parquet in a pipe or in gzip",
    rb"Obj\x01": "an Avro container",
    rb"ARROW1\x00": "an Arrow or Feather file",
    rb"ORC[\x00-\x1f]": "an ORC file",
    rb"SQLite format 3\x00": "an SQLite database",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"%PDF-": "a PDF document",
    rb"WARC/\d": "a WARC archive",
    rb"(?s).{257}ustar[ \x00]{2}|.{257}ustar\x0000": "a tar archive",
    rb"BZh\d1AY": "compressed with bzip2",
    rb"\xfd7zXZ": "compressed with xz",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"(?i)\s*<(!doctype html|html)": "an HTML page",
}
_XML = re.compile(rb"\s*<(\?xml|!--|!DOCTYPE|rss|feed|\w+:(RDF|feed))")
#: An array of objects, an object spread over lines, or a response whose first line leaves it open.
_SPANS_LINES = re.compile(
    rb'\s*(\[\s*[{\]]|\{\s*\n\s*"|\{(?>.*?"(articles|items)"\s*:\s*\[).*+(?<!\})\n)'
)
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
    path: str | Path,
    on_bytes: Callable[[int], object] = lambda _: None,
    settings: InputSettings | None = None,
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
            for batch in _read(origin, file, on_bytes, settings or InputSettings()):
                if batch.records:
                    last_line = batch.positions[-1]
                    yield batch
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        fault = "truncated" if isinstance(error, EOFError) else "damaged"
        raise TdtstreamError(
            f"{origin}: the gzip data is {fault} after line {last_line}"
        ) from error
    except UnicodeError as error:
        raise TdtstreamError(
            f"{origin}: bad encoding: after line {last_line} it is not in that of input.encoding"
        ) from error
    except OSError as error:
        raise TdtstreamError(f"cannot read {origin}: {error.strerror}") from error


def _read(
    origin: str, file: io.BufferedReader, on_bytes: Callable[[int], object], settings: InputSettings
) -> Iterator[RecordBatch]:
    if file.seekable() and file.peek(len(_PARQUET)).startswith(_PARQUET):
        yield from read_parquet(origin, file)
        on_bytes(os.fstat(file.fileno()).st_size)
        return
    chunks = _chunks(file, on_bytes)
    first = next(chunks)
    for start, name in _OTHER_FORMATS.items():
        if re.match(start, first):
            raise TdtstreamError(f"{origin} is {name}: give the articles as JSON Lines or CSV")
    chunks = itertools.chain([first], chunks)
    if settings.encoding:
        chunks = _as_utf8(chunks, settings.encoding)
    yield from _split(origin, _with_unix_line_ends(chunks), settings)


def _as_utf8(chunks: Iterable[bytes], label: str) -> Iterator[bytes]:
    """Bytes that the encoding lacks are carried through, so that only their record is rejected."""
    texts, _ = webencodings.iter_decode(chunks, find_encoding(label), errors="surrogateescape")
    return (text.encode(errors="surrogatepass") for text in texts)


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


def _split(origin: str, chunks: Iterator[bytes], settings: InputSettings) -> Iterator[RecordBatch]:
    """Tell the file's shape from its name or its start."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) > _CHUNK_BYTES or not _UNDECIDED.fullmatch(head):
            break
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise TdtstreamError(
            f"{origin}: bad encoding: the file is UTF-16: set input.encoding to utf-16"
        )
    head = head.removeprefix(BOM_UTF8)
    chunks = itertools.chain([head], chunks)
    if _XML.match(head):
        return _read_feed(origin, chunks, settings)
    if _TABLE_NAME.search(origin) or _TABLE.match(head):
        return split_rows(origin, chunks)
    split = split_values if _SPANS_LINES.match(head) else split_lines
    return open_responses(split(origin, chunks), settings)


def _read_feed(
    origin: str, chunks: Iterable[bytes], settings: InputSettings
) -> Iterator[RecordBatch]:
    from tdtstream.sources.feed_documents import FeedError, read_entries

    body = bytearray()
    try:
        for chunk in chunks:
            body += chunk
            if len(body) > MAX_FEED_BYTES:
                raise FeedError(f"it is over {MAX_FEED_BYTES:,} bytes")
        entries = read_entries(bytes(body), settings, charset=settings.encoding and "utf-8")
    except FeedError as error:
        raise TdtstreamError(f"cannot read the XML file {origin}: {error}") from error
    yield RecordBatch(origin, [each.record for each in entries], [each.number for each in entries])
