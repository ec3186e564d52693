"""From what a Python program holds to records: frames, dicts, strings and paths."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from datetime import date
from typing import Any, TypeAlias

import msgspec
import narwhals.stable.v2 as nw
import numpy as np

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.settings.input import FieldPaths, InputSettings
from tdtstream.sources.files import read_file

#: A pandas or Polars frame or column, an iterable of dicts or strings, or the path of a file.
Data: TypeAlias = Any

#: A string of one line and up to this many characters is a title, and any other is a text.
_LONGEST_TITLE = 300
_BATCH_BYTES = 128 * 1024
#: A float holds every integer up to here.
_EXACT = 2**53


class Input:
    """Reads `data` once."""

    def __init__(self, data: Data, settings: InputSettings) -> None:
        self._data, self._settings = data, settings
        #: The data as a frame, if it came as one.
        self.frame = _as_frame(data)
        self._path = os.path.expanduser(data) if isinstance(data, str | os.PathLike) else None  # noqa: PTH111
        # `Path.exists` would raise if the string is a whole article, too long for a file's name.
        if isinstance(data, str) and not os.path.exists(self._path or ""):  # noqa: PTH110
            raise TdtstreamError(f"there is no file {data[:200]!r}: to give texts, use a list")
        if self.frame is None and not self._path and not _is_collection(data):
            raise TdtstreamError(
                f"articles cannot be read from one {type(data).__name__}: "
                "give a data frame, a list of dicts or of strings, or a path"
            )
        sized = data if self.frame is None else self.frame
        #: How many records there are, if that is known beforehand.
        self.length = len(sized) if isinstance(sized, Sized) and not self._path else None

    def batches(self) -> Iterator[RecordBatch]:
        if self._path:
            return read_file(self._path, settings=self._settings)
        return _in_batches(self.records())

    def records(self) -> Iterator[InputRecord]:
        """An iterator is read no further than the record that is asked for."""
        if self._path:
            return (record for batch in self.batches() for record in batch.records)
        rows = self._data if self.frame is None else self._rows(self.frame)
        return (to_record(row, self._settings) for row in rows)

    def _rows(self, frame: nw.DataFrame[Any]) -> Iterator[dict[str, Any]]:
        rows = frame.iter_rows(named=True)
        index = nw.maybe_get_index(frame)
        if index is None or not any(index.names):
            return rows
        # pandas users often keep the id or the date there.
        labels = index.to_frame().loc[:, [name for name in index.names if name]].to_dict("records")
        return (label | row for label, row in zip(labels, rows, strict=True))


def to_record(article: object, settings: InputSettings) -> InputRecord:
    """If it cannot be one, the record has a defect, which the parser reports."""
    paths = settings.fields
    fields = _fields_of(article, paths)
    if fields is None:
        return InputRecord(b"", defect=f"an article is a dict or a string, not {article!r:.60}")
    for key, value in fields.items():
        if isinstance(value, bytes):
            fields[key] = value.decode(errors="replace")
    # One missing value turns a pandas column of integers into floats.
    for key in (paths.id, paths.stream, paths.known_topic, paths.source):
        if isinstance(value := fields.get(key), float) and value.is_integer() and value < _EXACT:
            fields[key] = int(value)
    for key in (paths.title, paths.text):
        if not _has_a_spelling(value := fields.get(key)):
            return InputRecord(b"", defect=f"{key!r} is not plain data: {value!r:.60}")
    try:
        return InputRecord(_encoder.encode(fields))
    except (TypeError, ValueError, RecursionError) as error:
        return InputRecord(b"", defect=f"the article is not plain data: {error}")


def report_rejections(reasons: Sequence[str], total: int) -> None:
    """A warning, or an error if no article was usable."""
    message = f"{len(reasons):,} of {total:,} articles were rejected"
    if reasons and len(reasons) == total:
        raise TdtstreamError(f"{message}. {reasons[0]}")
    if reasons:
        warnings.warn(f"{message}. {reasons[0]}", stacklevel=3)


def _fields_of(article: Any, paths: FieldPaths) -> dict[str, Any] | None:
    if isinstance(article, str):
        # The lines of an open JSON Lines file would otherwise be grouped by their keys.
        if article.startswith("{"):
            with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                return _decode_object(article)
        is_title = len(article) <= _LONGEST_TITLE and "\n" not in article.strip()
        return {paths.title if is_title else paths.text: article}
    if hasattr(article, "_asdict"):  # A row from `itertuples`.
        return dict(article._asdict())
    return dict(article) if hasattr(article, "keys") else None


def _as_frame(data: Data) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise TdtstreamError(f"the frame has two columns of one name: {error}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _is_collection(data: Data) -> bool:
    return isinstance(data, Iterable) and not isinstance(data, Mapping | bytes)


def _in_batches(records: Iterable[InputRecord]) -> Iterator[RecordBatch]:
    batch, size = RecordBatch("row", [], []), 0
    for position, record in enumerate(records):
        batch.records.append(record)
        batch.positions.append(position)
        size += len(record.value or b"")
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = RecordBatch("row", [], []), 0
    if batch.records:
        yield batch


def _has_a_spelling(value: object) -> bool:
    """Whether `str` gives more than the object's address."""
    return type(value).__str__ is not object.__str__ or type(value).__repr__ is not object.__repr__


def _plain(value: Any) -> Any:
    """What JSON can hold of a value from NumPy, pandas or the like."""
    if type(value).__name__ in ("NaTType", "NAType"):
        return None
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist") and not isinstance(value, np.longdouble):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return str(value) if _has_a_spelling(value) else None


_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_encoder = msgspec.json.Encoder(enc_hook=_plain)
