"""A file of watches: JSON Lines of ``{"name", "query"}``, or the same as an array or as CSV."""

from pathlib import Path

import msgspec

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord
from tdtstream.records.limits import MAX_WATCHES
from tdtstream.settings.input import InputSettings
from tdtstream.sources.files import read_file
from tdtstream.watching import WatchError, check_watch

_MISTAKES_SHOWN = 10


class _Line(msgspec.Struct, gc=False):
    name: str | int
    query: str | None


_decode = msgspec.json.Decoder(dict[str, object]).decode


def read_watches(path: str | Path) -> dict[str, str | None]:
    """Each query by its name. A query of ``null`` stands for removing the watch.

    If any line is bad, it raises `TdtstreamError`, which names the first few.
    """
    queries: dict[str, str | None] = {}
    mistakes: list[str] = []
    # A byte order mark overrides this, so UTF-16 is read too.
    for batch in read_file(path, settings=InputSettings(encoding="utf-8")):
        for index, record in enumerate(batch.records):
            try:
                name, query = _watch_in(record)
                if queries.setdefault(name, query) != query:
                    raise WatchError(f"an earlier watch is named {name!r} too")
            except WatchError as error:
                mistakes.append(f"{batch.where(index)}: {error}")
            if len(mistakes) == _MISTAKES_SHOWN:
                raise TdtstreamError("\n".join([*mistakes, "the rest of the file was not read"]))
            if len(queries) > MAX_WATCHES:
                raise TdtstreamError(f"{batch.origin} has over {MAX_WATCHES:,} watches, the limit")
    if mistakes:
        raise TdtstreamError("\n".join(mistakes))
    return queries


def _watch_in(record: InputRecord) -> tuple[str, str | None]:
    if record.defect:
        raise WatchError(record.defect)
    try:
        # A spreadsheet's columns may be headed Name and Query.
        fields = {key.lower(): value for key, value in _decode(record.value or b"").items()}
        line = msgspec.convert(fields, _Line)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise WatchError(f'a watch is {{"name": …, "query": …}} in UTF-8 ({error})') from None
    name = str(line.name).strip()
    if line.query is not None:
        check_watch(name, line.query)
    return name, line.query
