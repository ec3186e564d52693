"""What other people call an article's fields. They are only suggested in messages, never read."""

import difflib
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

_USUAL_NAMES = {
    "title": ("title", "headline", "headlines", "heading", "subject"),
    "text": (
        *("text", "body", "bodytext", "bodyhtml", "content", "contenthtml", "articlebody"),
        *("maintext", "fulltext", "paragraphs", "description", "summary", "abstract"),
    ),
    "published_at": (
        *("publishedat", "published", "datepublished", "pubdate", "publicationdate", "issued"),
        *("publishdate", "publisheddate", "datepublish", "date", "datetime", "timestamp"),
    ),
}
_ALL_NAMES = {name for names in _USUAL_NAMES.values() for name in names}
#: Last steps that give only a field's format, as in `body.html` and `title.rendered`.
_FORMATS = ("html", "text", "plain", "rendered", "main", "value")
_MAX_KEYS = 200
_MAX_KEY_LENGTH = 60
#: How alike, from 0 to 1, a path and its misspelling are.
_MISSPELT = 0.85


def list_keys(fields: Mapping[str, Any]) -> list[str]:
    """The dotted paths of a record's values, the shallowest first."""
    keys: list[str] = []
    objects = deque([("", fields)])
    while objects:
        prefix, members = objects.popleft()
        for name, value in members.items():
            path = (prefix + name)[:_MAX_KEY_LENGTH]
            # The first of a list of objects stands for them all.
            inner = value[0] if isinstance(value, list) and value else value
            if isinstance(inner, dict) and inner:
                objects.append((f"{path}.", inner))
            else:
                keys.append(path)
            if len(keys) + len(objects) >= _MAX_KEYS:
                return keys
    return keys


def guess_key(field: str, keys: Iterable[str]) -> str | None:
    """The key that most likely holds `field`, other than its standard name."""
    usual = _USUAL_NAMES.get(field, ())
    likely = [key for key in keys if key != field and key.isprintable() and _name(key) in usual]
    return min(likely, key=lambda key: usual.index(_name(key)), default=None)


def describe_many(fields: Mapping[str, Any]) -> str | None:
    """Say how to take a record apart, if it holds many articles. No mapping can read those."""
    if is_table(fields):
        return 'the record is a whole table: write it with `to_json(orient="records")`'
    objects = deque([("", fields)])
    while objects:
        path, members = objects.popleft()
        if _has_title(members):
            break
        inner = list(members.values())
        if len(inner) > 1 and all(map(_has_title, inner)):
            return _advise_splitting(path or ".")
        for name, value in members.items():
            if isinstance(value, list) and value and _has_title(value[0]):
                return _advise_splitting(f"{path}.{name}")
            if isinstance(value, dict):
                objects.append((f"{path}.{name}", value))
    return None


def is_table(fields: Mapping[str, Any]) -> bool:
    """Whether the record is a data frame, with a member for each column or in pandas' "split"."""
    if {"columns", "data"} <= fields.keys():
        return True
    columns = list(fields.values())
    if all(isinstance(column, list) for column in columns):
        return len(columns) > 1 and len(set(map(len, columns))) == 1 and len(columns[0]) > 1
    return all(
        isinstance(column, dict) and all(any(map(str.isdigit, row)) for row in column)
        for column in columns
    )


def _has_title(value: object) -> bool:
    return isinstance(value, dict) and any(_name(key) in _USUAL_NAMES["title"] for key in value)


def _advise_splitting(path: str) -> str:
    command = f"{path[:_MAX_KEY_LENGTH]}[]"
    return f"the record holds many articles: give each its own, as `jq -c {command!r}` does"


def correct_key(path: str, keys: Iterable[str]) -> str | None:
    """The key of which `path` is probably a misspelling."""
    return next(iter(difflib.get_close_matches(path, keys, 1, _MISSPELT)), None)


def _name(key: str) -> str:
    *outer, last = ("".join(filter(str.isalpha, step)) for step in key.lower().split("."))
    return outer[-1] if outer and last in _FORMATS and outer[-1] in _ALL_NAMES else last
