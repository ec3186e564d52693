"""Takes apart the JSON objects in a file that each hold many articles, as saved responses do."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Raw

from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.records.escapes import mend_half_characters
from tdtstream.settings.input import InputSettings

#: A file with no response among this many first records is one of plain articles.
_RECORDS_EXAMINED = 20

_members = msgspec.json.Decoder(dict[str, Raw])
_elements = msgspec.json.Decoder(list[Raw])


def open_responses(
    batches: Iterable[RecordBatch], settings: InputSettings
) -> Iterator[RecordBatch]:
    """Each article of a response takes the line where the response starts."""
    examined, has_responses = 0, False
    for batch in batches:
        if examined >= _RECORDS_EXAMINED and not has_responses:
            yield batch
            continue
        opened = RecordBatch(batch.origin, [], [])
        for record, line in zip(batch.records, batch.positions, strict=True):
            articles = None
            if has_responses or examined < _RECORDS_EXAMINED:
                articles = _articles_in(mend_half_characters(record.value or b""), settings)
                has_responses |= articles is not None
            examined += 1
            records = [record] if articles is None else articles
            opened.records.extend(records)
            opened.positions.extend([line] * len(records))
        yield opened


def _articles_in(value: bytes, settings: InputSettings) -> list[InputRecord] | None:
    """``None`` if `value` is not a response, and so is for the parser to judge."""
    try:
        members = _members.decode(value)
        if "items" in members and b"jsonfeed.org" in bytes(members.get("version", b"")):
            return _feed_items(value, settings)
        paths = (settings.fields.title, settings.fields.text)
        own_keys = {*paths, *(path.partition(".")[0] for path in paths)} - {"articles"}
        # NewsAPI and GDELT. An article may have a list of related ones under the same key.
        if "articles" in members and own_keys.isdisjoint(members):
            return [InputRecord(bytes(each)) for each in _elements.decode(members["articles"])]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    return None


def _feed_items(value: bytes, settings: InputSettings) -> list[InputRecord]:
    from tdtstream.sources.feed_documents import FeedError, read_entries

    try:
        return [entry.record for entry in read_entries(value, settings)]
    except FeedError as error:
        return [InputRecord(value, defect=f"cannot read the JSON Feed: {error}")]
