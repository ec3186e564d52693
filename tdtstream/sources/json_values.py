"""Finds where each JSON record starts and ends, and leaves the parsing to the workers.

A record past the size limit is cut just past it, so memory stays bounded and the parser refuses it.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.records.limits import MAX_RECORD_BYTES

_KEPT_BYTES = MAX_RECORD_BYTES + 1

_VALUE_START = re.compile(rb"[^\s,]")
_STRUCTURE = re.compile(rb'["{}\[\]]')
_SCALAR_END = re.compile(rb'[\n,\]{"]')
#: A string's content. It cannot hold a line break, so a lost quote spoils only one line.
_STRING_CONTENT = re.compile(rb'(?:[^"\\\n]++|\\.)*+', re.DOTALL)


def split_lines(origin: str, chunks: Iterable[bytes]) -> Iterator[RecordBatch]:
    """JSON Lines: one batch for each chunk."""
    unfinished = bytearray()
    first = 1
    for chunk in itertools.chain(chunks, [b"\n"]):
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0] = bytes(unfinished) + lines[0]
            unfinished.clear()
            numbers = [
                number
                for number, line in enumerate(lines, first)
                if line and (not line.isspace() or len(line) >= _KEPT_BYTES)
            ]
            records = [InputRecord(lines[number - first]) for number in numbers]
            yield RecordBatch(origin, records, numbers)
            first += len(lines)
        unfinished += rest[: _KEPT_BYTES - len(unfinished)]


def split_values(origin: str, chunks: Iterable[bytes]) -> Iterator[RecordBatch]:
    """The elements of arrays, and objects that follow one another, however they are laid out."""
    scanner = _Scanner(origin)
    for chunk in chunks:
        yield scanner.feed(chunk)
    yield scanner.finish()


class _Scanner:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._line = 1
        self._in_array = False
        #: The value being read, the line where it starts, and how far into it the scan is.
        self._value: bytearray | None = None
        self._value_line = 0
        self._depth = 0
        self._in_string = False
        #: A backslash that ended the last chunk, held back to meet the character it escapes.
        self._held = b""

    def feed(self, chunk: bytes) -> RecordBatch:
        batch = RecordBatch(self._origin, [], [])
        data, self._held = self._held + chunk, b""
        position = 0
        while position < len(data):
            start = position
            if self._value is None:
                position = self._seek_value(data, start)
            else:
                position, ended = self._scan_value(data, start)
                piece = data[start : position - len(self._held)]
                self._value += piece[: _KEPT_BYTES - len(self._value)]
                if ended:
                    batch.records.append(InputRecord(bytes(self._value)))
                    batch.positions.append(self._value_line)
                    self._value = None
            self._line += data.count(b"\n", start, position)
            if self._value is not None and not self._value:
                self._value_line = self._line
        return batch

    def finish(self) -> RecordBatch:
        if self._value is not None:
            return RecordBatch(self._origin, [InputRecord(bytes(self._value))], [self._value_line])
        if self._in_array:
            cut = InputRecord(b"", defect="the file ends before its JSON array does")
            return RecordBatch(self._origin, [cut], [self._line])
        return RecordBatch(self._origin, [], [])

    def _seek_value(self, data: bytes, position: int) -> int:
        found = _VALUE_START.search(data, position)
        if found is None:
            return len(data)
        if found[0] == b"]" or (found[0] == b"[" and not self._in_array):
            self._in_array = found[0] == b"["
            return found.end()
        self._value = bytearray()
        return found.start()

    def _scan_value(self, data: bytes, position: int) -> tuple[int, bool]:
        """Return how far the value reaches in `data`, and whether it ends there."""
        if (
            not self._depth
            and not self._in_string
            and (self._value or data[position] not in b'{["')
        ):
            end = _SCALAR_END.search(data, position)
            return (end.start(), True) if end else (len(data), False)
        while True:
            if self._in_string:
                content = _STRING_CONTENT.match(data, position)
                assert content  # It can match nothing.
                position = content.end()
                if data[position : position + 1] in (b"", b"\\"):
                    self._held = data[position:]
                    return len(data), False
                position += 1
                self._in_string = False
            elif found := _STRUCTURE.search(data, position):
                position = found.end()
                self._in_string = found[0] == b'"'
                self._depth += (found[0] in b"{[") - (found[0] in b"}]")
            else:
                return len(data), False
            if not self._depth and not self._in_string:
                return position, True
