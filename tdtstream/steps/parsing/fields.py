"""Finds a field in a record's JSON object, and reads it as the kind of value that it should be."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from tdtstream.errors import RejectedError
from tdtstream.records.articles import InputRecord
from tdtstream.steps.parsing.decoding import decode_record
from tdtstream.steps.parsing.markup import strip_markup

_KEY_LENGTH_SHOWN = 60


def find(fields: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path. A key that itself holds the dots, as in CSV, comes first."""
    value = fields.get(path)
    if value is not None or "." not in path:
        return value
    value = fields
    for step in path.split("."):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def as_prose(value: object, path: str) -> str | None:
    """A title or a text, without its markup."""
    if isinstance(value, str):
        return strip_markup(value)
    if value is None:
        return None
    if isinstance(value, list) and all(isinstance(part, str | None) for part in value):
        return strip_markup("\n\n".join(filter(None, value)))
    if type(value) in (int, float):
        return str(value)
    raise _wrong_type(value, path)


def as_name(value: object, path: str, record: InputRecord) -> str | None:
    """A field that identifies something, exactly as the record spells it."""
    if value is None or isinstance(value, str):
        return value or None
    if type(value) is int:
        return str(value)
    if type(value) is float:
        # 2403.1 and 2403.10 are one number, but two ids.
        return str(find(decode_record(record, fractions_as_text=True), path))
    raise _wrong_type(value, path)


def as_label(value: object) -> str | None:
    """An optional field, which is not worth losing the article for if it has another shape."""
    if isinstance(value, str):
        return value.strip() or None
    return str(value) if type(value) is int else None


def split_tags(cell: str) -> list[str]:
    """Read `a|b`, `a; b`, `a, b`, or a list as JSON or pandas writes it."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return msgspec.json.decode(cell, type=list[str])
        except msgspec.DecodeError:
            cell = cell[1:-1]
            if quoted := re.findall(r"""'([^']+)'|"([^"]+)\"""", cell):
                return [single or double for single, double in quoted]
    separator = next((mark for mark in "|;" if mark in cell), ",")
    return [tag.strip() for tag in cell.split(separator) if tag.strip()]


def _wrong_type(value: object, path: str) -> RejectedError:
    if isinstance(value, dict):
        inner = f"{path}.{next(iter(value), 'key')[:_KEY_LENGTH_SHOWN]}"
        advice = f"an object, not text: set input.fields to a path inside it, such as {inner!r}"
    else:
        advice = f"{'a list' if isinstance(value, list) else 'true or false'}, not text"
    return RejectedError("bad_field", f"{path!r} is {advice}")
