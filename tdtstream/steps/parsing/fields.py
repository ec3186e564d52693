"""Finds a field in a record's JSON object, and reads it as the kind of value that it should be."""

from collections.abc import Mapping
from typing import Any

from tdtstream.errors import RejectedError
from tdtstream.records.articles import InputRecord
from tdtstream.steps.parsing.decoding import decode_record
from tdtstream.steps.parsing.markup import strip_markup

_KEY_LENGTH_SHOWN = 60


class UnmappedError(RejectedError):
    """The title and text are not where the settings say, so the record's keys are worth showing."""


def find(fields: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path. A key that itself holds the dots, as in CSV, comes first."""
    value = fields.get(path)
    if value is not None or "." not in path:
        return value
    value = fields
    for step in path.split("."):
        value = _step_into(value, step)
    return value


def _step_into(value: Any, step: str) -> Any:
    """In a list, a number picks one item, and a key gathers its values from all the objects."""
    if isinstance(value, dict):
        return value.get(step)
    if not isinstance(value, list):
        return None
    if step.isdecimal():
        return value[int(step)] if int(step) < len(value) else None
    gathered = []
    for item in value:
        if isinstance(item, dict) and (found := item.get(step)) is not None:
            gathered += found if isinstance(found, list) else [found]
    # A misspelt key gives None. An empty list would tell a tagger that the article has no tags.
    return None if value and not gathered else gathered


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
    raise UnmappedError("bad_field", describe_mismatch(value, path, "text"))


def as_name(value: object, path: str, record: InputRecord) -> str | None:
    """A field that identifies something, exactly as the record spells it."""
    if value is None or isinstance(value, str):
        return value or None
    if type(value) is int:
        return str(value)
    if type(value) is float:
        # 2403.1 and 2403.10 are one number, but two ids.
        return str(find(decode_record(record, fractions_as_text=True), path))
    raise RejectedError("bad_field", describe_mismatch(value, path, "text"))


def as_label(value: object) -> str | None:
    """An optional field, which is not worth losing the article for if it has another shape."""
    if isinstance(value, str):
        return value.strip() or None
    return str(value) if type(value) is int else None


def describe_mismatch(value: object, path: str, wanted: str) -> str:
    """Say what lies at `path` in place of `wanted`, and how to reach inside it."""
    listed = isinstance(value, list)
    inner = value[0] if isinstance(value, list) and value else value
    if not isinstance(inner, dict):
        kind = "a list" if listed else "true or false" if isinstance(value, bool) else "a number"
        return f"{path!r} is {kind}, not {wanted}"
    example = f"{path}.{next(iter(inner), 'key')[:_KEY_LENGTH_SHOWN]}"
    return (
        f"{path!r} is {'a list of objects' if listed else 'an object'}, not {wanted}: "
        f"set input.fields to a path inside it, such as {example!r}"
    )
