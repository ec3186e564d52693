"""From a raw record to an article."""

import logging
import re
import time
from functools import partial
from typing import Any

import msgspec
import xxhash

from tdtstream.errors import RejectedError
from tdtstream.records.addresses import without_tracking
from tdtstream.records.articles import DEFAULT_STREAM, Article, InputRecord, Rejection
from tdtstream.records.dates import DateReader, read_arrival
from tdtstream.records.limits import MAX_LENGTHS, MAX_PASS_THROUGH_BYTES
from tdtstream.settings.input import InputSettings
from tdtstream.steps.parsing.decoding import decode_key, decode_record
from tdtstream.steps.parsing.fields import (
    UnmappedError,
    as_label,
    as_name,
    as_prose,
    find,
)
from tdtstream.steps.parsing.key_names import (
    correct_key,
    describe_many,
    guess_key,
    is_table,
    list_keys,
)
from tdtstream.steps.parsing.shapes import WITHDRAWN, Paths, paths_in
from tdtstream.steps.parsing.vectors import VectorReader

logger = logging.getLogger(__name__)

#: How far a date may lie past its record's arrival. A day allows for any mistaken zone.
_FUTURE_SECONDS = 86_400
_REMOVED = (True, "true", "True", "TRUE", "1", *WITHDRAWN)
#: An id that a spreadsheet has rounded, such as 1.23E+17, so that other articles may share it.
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?\d\d|\d{15}0+")
_KEYS_SHOWN = 30
#: The fields that a feed gives for every article, if it gives them at all.
_STEADY_FIELDS = ("id", "title", "text", "published_at", "lang", "source", "url")


class Parser:
    """Warns once of each likely mistake in the settings, so use one for a whole input."""

    def __init__(self, settings: InputSettings) -> None:
        self._paths: Paths = settings.fields.model_dump()
        self._has_dotted_paths = any("." in path for _, path in settings.fields)
        self._pass_through = settings.pass_through
        self._dates = DateReader(settings.timezone, settings.date_order)
        self._vectors = VectorReader(settings.fields.vector)
        self._warned_of_date = False
        self._checked_keys = False

    def parse(self, record: InputRecord) -> Article:
        """Raises `RejectedError`, and nothing else, whatever the record holds."""
        article = self._read_tombstone(record) if record.value is None else self._read(record)
        for name, limit in MAX_LENGTHS.items():
            if (value := getattr(article, name)) and len(value) > limit:
                raise RejectedError("too_large", f"the {name} is over {limit:,} characters")
        return article

    def read_fields(self, record: InputRecord) -> dict[str, Any]:
        """The record's own JSON object, with its tags under ``tags`` if it has any."""
        if record.value is None:
            return {}
        fields = decode_record(record)
        tags = find(fields, self._paths["tags"])
        fields.pop("tags", None)
        if tags is not None:
            fields["tags"] = tags
        return fields

    def _read_tombstone(self, record: InputRecord) -> Article:
        if not record.key:
            raise RejectedError("no_id", "a tombstone has no key to say which article to remove")
        return Article(
            id=self._key_as_id(record.key),
            stream=_header_stream(record),
            published_at=read_arrival(record.timestamp),
            deleted=True,
            found_by_key=not record.stream,
        )

    def _read(self, record: InputRecord) -> Article:
        fields = decode_record(record)
        paths = paths_in(fields, self._paths)
        # Most feeds are flat, and then a field is found without a call into Python.
        flat = paths is self._paths and not self._has_dotted_paths
        get = fields.get if flat else partial(find, fields)
        if type(fields.get(paths["title"])) is list and is_table(fields):
            raise UnmappedError("bad_field", f"{paths['title']!r} is a list, not text")
        title, text = (
            as_prose(get(paths["title"]), paths["title"]),
            as_prose(get(paths["text"]), paths["text"]),
        )
        url, source = as_label(get(paths["url"])), as_label(get(paths["source"]))
        deleted = get(paths["deleted"]) in _REMOVED
        own_id = as_name(get(paths["id"]), paths["id"], record)
        article_id = own_id or self._key_as_id(record.key or b"") or (url and without_tracking(url))
        if title is None and text is None:
            if not deleted:
                raise UnmappedError(
                    "no_content", f"the record has neither {paths['title']!r} nor {paths['text']!r}"
                )
            if not article_id:
                raise RejectedError("no_id", "a removal has no id, key or url")
        elif not self._checked_keys:
            self._check_keys(fields, paths)
        arrival = read_arrival(record.timestamp)
        date = self._date(get(paths["published_at"]), arrival)
        return Article(
            id=article_id or xxhash.xxh3_128_hexdigest(msgspec.json.encode((source, title, text))),
            title=" ".join(title.split()) if title else "",
            text=text or "",
            published_at=date,
            lang=as_label(get(paths["lang"])),
            source=source,
            url=url,
            stream=as_name(get(paths["stream"]), paths["stream"], record) or _header_stream(record),
            deleted=deleted,
            known_topic=as_name(get(paths["known_topic"]), paths["known_topic"], record),
            extra=self._extra(fields) if self._pass_through else None,
            id_is_borrowed=not own_id or bool(_ROUNDED.fullmatch(own_id)),
            date_is_arrival=date is not None and date is arrival,
            found_by_key=not (record.stream or deleted),
            vector=None if (vector := get(paths["vector"])) is None else self._vectors.read(vector),
        )

    def _key_as_id(self, key: bytes) -> str:
        """A key that is an object gives its id field, or its only member."""
        value = decode_key(key)
        if isinstance(value, dict):
            only = next(iter(value.values())) if len(value) == 1 else None
            value = find(value, self._paths["id"]) or value.get("id") or only
        if type(value) in (str, int):
            return str(value)
        try:
            return key.decode()
        except UnicodeDecodeError:
            return key.hex()

    def _check_keys(self, fields: dict[str, Any], paths: Paths) -> None:
        """Warn of an unmapped body or date, which would spoil the topics without any rejection."""
        self._checked_keys = True
        keys = list_keys(fields)
        unused = [key for key in keys if key not in paths.values()]
        for field in _STEADY_FIELDS:
            path = paths[field]
            if path in keys or find(fields, path) is not None:
                continue
            misspelt = correct_key(path, unused) if path != field else None
            if key := misspelt or guess_key(field, unused):
                logger.warning(
                    "a record has no %r, but has %r: to use it, set input.fields.%s",
                    path,
                    key,
                    field,
                )

    def _date(self, value: object, arrival: float | None) -> float | None:
        if value is None or value == "":
            return arrival
        date = self._dates.read(value)
        if date is None:
            if not self._warned_of_date:
                self._warned_of_date = True
                logger.warning(
                    "dates such as %.80r are unreadable or ambiguous, and count as missing: "
                    "write them as 2025-03-31T09:00:00Z, or for 31/03/2025 set input.date_order",
                    value,
                )
            return arrival
        latest = (time.time() if arrival is None else arrival) + _FUTURE_SECONDS
        return date if date <= latest else None

    def _extra(self, fields: dict[str, Any]) -> dict[str, Any] | None:
        found = ((path, find(fields, path)) for path in self._pass_through)
        extra = {path: value for path, value in found if value is not None}
        if len(msgspec.json.encode(extra)) > MAX_PASS_THROUGH_BYTES:
            raise RejectedError(
                "too_large", f"the pass-through fields are over {MAX_PASS_THROUGH_BYTES:,} bytes"
            )
        return _with_huge_integers_as_text(extra) or None


def describe_rejection(record: InputRecord, error: RejectedError) -> Rejection:
    """If its title and text are unmapped, add the keys that the record does have."""
    if not isinstance(error, UnmappedError):
        return Rejection(error.cause, error.message)
    fields = decode_record(record)
    if fields and (advice := describe_many(fields)):
        return Rejection(error.cause, advice)
    return Rejection(error.cause, error.message, tuple(list_keys(fields)[:_KEYS_SHOWN]))


def _header_stream(record: InputRecord) -> str:
    try:
        return record.stream.decode() if record.stream else DEFAULT_STREAM
    except UnicodeDecodeError:
        raise RejectedError(
            "bad_encoding", "bad encoding: the stream header is not UTF-8"
        ) from None


def _with_huge_integers_as_text(value: Any) -> Any:
    """Analysed records travel as MessagePack, whose integers have 64 bits."""
    if isinstance(value, dict):
        return {key: _with_huge_integers_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_huge_integers_as_text(item) for item in value]
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**64 else value
