"""The records of well-known sources, which are read without any settings."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from tdtstream.steps.parsing.fields import find

#: For each field of an article, where it lies in a record.
Paths = dict[str, str]


class Shape(Struct, frozen=True):
    #: Keys that show a record to have this shape. One is enough.
    marks: str
    #: For each field, the paths where it may lie, the best first.
    paths: dict[str, str]


SHAPES = {
    "NewsAPI": Shape(
        "publishedAt urlToImage",
        {"text": "content description", "published_at": "publishedAt", "source": "source.name"},
    ),
    "news-please": Shape(
        "maintext date_publish",
        {
            "text": "maintext description",
            "published_at": "date_publish date_download",
            "lang": "language",
            "source": "source_domain",
        },
    ),
    "GDELT": Shape(
        "seendate MobileURL",
        {"published_at": "seendate Date", "lang": "language", "source": "domain"},
    ),
    "JSON Feed": Shape(
        "content_text content_html date_published",
        {
            "text": "content_text content_html summary",
            "published_at": "date_published date_modified",
            "lang": "language",
        },
    ),
    # Versions 1 to 3.
    "IPTC ninjs": Shape(
        "pubstatus pubStatus versioncreated versionCreated firstcreated firstCreated "
        "body_text body_html body_xhtml bodies",
        {
            "id": "uri guid",
            "title": "headline headlines.0.value",
            "text": "body_text body_html body_xhtml bodies.0.value "
            "description_text description_html descriptions.0.value",
            "published_at": "versioncreated versionCreated firstcreated firstCreated",
            "lang": "language",
            "source": "infosource.0.name infosources.0.name infoSources.0.name",
            "deleted": "pubstatus pubStatus",
        },
    ),
}
#: The states in which ninjs forbids the use of an item.
WITHDRAWN = ("canceled", "withheld")

_SHAPE_OF_MARK = {mark: shape for shape in SHAPES.values() for mark in shape.marks.split()}


def paths_in(fields: Mapping[str, Any], paths: Paths) -> Paths:
    """Where the fields lie in this record.

    A known shape supplies the path of a field only if the settings do not map that field, and the
    record has nothing under its standard name.
    """
    if _SHAPE_OF_MARK.keys().isdisjoint(fields):
        return paths
    found = {}
    for shape in (shape for mark, shape in _SHAPE_OF_MARK.items() if mark in fields):
        for field, candidates in shape.paths.items():
            if field in found or paths[field] != field:
                continue
            usable = (
                path for path in (field, *candidates.split()) if _is_value(find(fields, path))
            )
            if path := next(usable, None):
                found[field] = path
    return paths | found


def _is_value(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(part, str) for part in value)
    return isinstance(value, str | int | float) and value != ""
