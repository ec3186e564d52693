"""CSV with a header row. Each row becomes a JSON object, so one parser serves every format."""

import csv
import functools
import itertools
import json
import re
from collections.abc import Iterable, Iterator

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.records.limits import MAX_RECORD_BYTES
from tdtstream.settings.input import FieldPaths

_BATCH_BYTES = 128 * 1024
_DELIMITERS = ",;\t|"
_CELL = re.compile(f'"[^"]*"|[^{_DELIMITERS}]+')
_MAX_TITLE_ROWS = 10
#: Carries bytes that are not UTF-8 through to the parser, which rejects just their row.
_KEEP_BAD_BYTES = "surrogateescape"


def split_rows(origin: str, chunks: Iterator[bytes]) -> Iterator[RecordBatch]:
    head = _without_title_rows(next(chunks, b""))
    lines = _Lines(origin, itertools.chain([head], chunks))
    batch, size = RecordBatch(origin, [], []), 0
    try:
        for line, record in _records(lines):
            if record:
                batch.records.append(record)
                batch.positions.append(line)
                size += len(record.value or b"") + 1
            # A pipe may be slow to give more lines, and these rows must not wait for them.
            if size >= _BATCH_BYTES or not lines.waiting:
                yield batch
                batch, size = RecordBatch(origin, [], []), 0
    except Exception:
        yield batch  # What came before the damage is not lost.
        raise
    yield batch


def _without_title_rows(head: bytes) -> bytes:
    """Blank the rows of one cell that people put above a header, if that is plainly the header."""
    lines = head.split(b"\n", _MAX_TITLE_ROWS + 1)
    for number, line in enumerate(lines[:-1]):
        cells = (cell.strip('" ') for cell in _CELL.findall(line.decode(errors=_KEEP_BAD_BYTES)))
        names = [_standard_name(cell) for cell in cells if cell]
        is_header = "title" in names or "text" in names
        if is_header and len(names) > 1:
            return b"\n" * number + b"\n".join(lines[number:])
        if is_header or len(names) > 1:
            break
    return head


class _Lines:
    """Counts the lines that the CSV reader takes, and stops a row that never ends."""

    def __init__(self, origin: str, chunks: Iterable[bytes]) -> None:
        self.origin = origin
        self._chunks = chunks
        self._taken = 0
        self._row_bytes = 0
        #: The first line of the row being read.
        self.row_line = 1
        #: How many whole lines have arrived and not been taken.
        self.waiting = 0

    def start_row(self) -> None:
        self.row_line, self._row_bytes = self._taken + 1, 0

    def __iter__(self) -> Iterator[str]:
        last = b""
        for chunk in self._chunks:
            *lines, last = (last + chunk).split(b"\n")
            self.waiting = len(lines)
            for line in lines:
                self.waiting -= 1
                yield self._take(line + b"\n")
            self._check(len(last))
        yield self._take(last)

    def _take(self, line: bytes) -> str:
        self._check(len(line))
        self._taken += 1
        self._row_bytes += len(line)
        return line.decode(errors=_KEEP_BAD_BYTES)

    def _check(self, more: int) -> None:
        # Inside quotes there is no telling where the next row starts, so the file ends here.
        if self._row_bytes + more > MAX_RECORD_BYTES:
            raise TdtstreamError(
                f"{self.origin}:{self.row_line}: the row is over {MAX_RECORD_BYTES:,} bytes, "
                "or has a quote that is never closed"
            )


def _records(lines: _Lines) -> Iterator[tuple[int, InputRecord | None]]:
    """Each row's line and record. A blank row has none."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    texts = itertools.dropwhile(lambda text: not text.strip(_DELIMITERS + " \n"), lines)
    first = next(texts, "")
    delimiter = max(_DELIMITERS, key=first.count)
    if first.strip("\n") == f"sep={delimiter}":  # Excel's way to name the delimiter.
        first = next(texts, "")
    rows = csv.reader(
        itertools.chain([first], texts), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    header: list[str] = []
    while True:
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if not header:
                raise TdtstreamError(f"{lines.origin}: the header is not CSV: {error}") from error
            yield lines.row_line, InputRecord(b"", defect=f"the row is not valid CSV: {error}")
        else:
            if not header:
                header = _read_header(lines.origin, cells)
            else:
                yield lines.row_line, _record(header, cells) if "".join(cells).strip() else None
        lines.start_row()


def _read_header(origin: str, cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise TdtstreamError(f"{origin}: the header has two columns named {name[:60]!r}")
        seen.add(name)
    return names


def _record(header: list[str], cells: list[str]) -> InputRecord:
    if any(cell.strip() for cell in cells[len(header) :]):
        defect = f"the row has {len(cells)} cells, but the header (the first row) has {len(header)}"
        return InputRecord(_encode(cells), defect=defect)
    row = dict(zip(header, cells, strict=False))
    for column in header:
        # People head columns "Title" and "Published At". Settings may still name the original.
        if column in row and (field := _standard_name(column)):
            row.setdefault(field, row[column])
    return InputRecord(_encode(row))


@functools.lru_cache(maxsize=1024)
def _standard_name(column: str) -> str | None:
    letters = re.sub(r"[ _-]", "", column.lower())
    return next(
        (name for name in FieldPaths.model_fields if name.replace("_", "") == letters), None
    )


def _encode(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors=_KEEP_BAD_BYTES)
