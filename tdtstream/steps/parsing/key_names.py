"""What other people call an article's fields. These names feed advice, and are never assumed."""

import difflib
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

_USUAL_NAMES = {
    "title": ("title", "headline", "headlines", "heading", "subject"),
    "text": (
        *("text", "body", "bodytext", "bodyhtml", "content", "contenthtml", "articlebody"),
        *("paragraphs", "description", "summary", "abstract"),
    ),
    "published_at": (
        *("publishedat", "published", "datepublished", "pubdate", "publicationdate", "issued"),
        *("date", "timestamp"),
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


def correct_key(path: str, keys: Iterable[str]) -> str | None:
    """The key of which `path` is probably a misspelling."""
    return next(iter(difflib.get_close_matches(path, keys, 1, _MISSPELT)), None)


def _name(key: str) -> str:
    *outer, last = ("".join(filter(str.isalpha, step)) for step in key.lower().split("."))
    return outer[-1] if outer and last in _FORMATS and outer[-1] in _ALL_NAMES else last
