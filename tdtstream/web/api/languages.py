"""Answers in the reader's language, as far as a topic has a headline in it."""

import re
from typing import Annotated, Any, TypeVar, cast

from fastapi import Depends, Header

from tdtstream.web.store.queries.answers import Shape, Topic

S = TypeVar("S", bound=Shape)

_RANGE = re.compile(r"\s*([A-Za-z]{2,3})(?:[-_][\w-]*)?\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")
_MOST_LANGUAGES = 20


def preferences(accept_language: Annotated[str, Header()] = "") -> tuple[str, ...]:
    """The languages that the header accepts, best first. Regions and scripts are ignored."""
    ranges = filter(None, map(_RANGE.fullmatch, accept_language.split(",")[:_MOST_LANGUAGES]))
    ranked = sorted(((float(r[2] or 1), r[1].lower()) for r in ranges), key=lambda pair: -pair[0])
    return tuple(dict.fromkeys(language for weight, language in ranked if weight))


Languages = Annotated[tuple[str, ...], Depends(preferences)]


def translated(answer: S, languages: tuple[str, ...]) -> S:
    """Answers are shared between readers, so this one is left as it is."""
    return cast(S, _translated(answer, languages)) if languages else answer


def _translated(value: Any, languages: tuple[str, ...]) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], Shape):
        return [_translated(item, languages) for item in value]
    if not isinstance(value, Shape):
        return value
    parts = {n: _translated(part, languages) for n, part in value if isinstance(part, list | Shape)}
    if isinstance(value, Topic) and len(value.headlines) > 1:
        offered = (value.headlines.get(language) for language in languages)
        parts["headline"] = next(filter(None, offered), value.headline)
    return value.model_copy(update=parts)
