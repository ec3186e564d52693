"""The watch that a keyword follow of release 0.1.0 becomes."""

import re
from collections.abc import Container, Iterable
from itertools import count

from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.records.limits import MAX_WATCH_NAME_CHARACTERS
from tdtstream.watching.query import LANG, STREAM, TERM, QueryError, parse_query

_ROOM_FOR_A_NUMBER = 10


def name_for(headline: str, stream: str, taken: Container[str]) -> str:
    """A free name. It includes any stream but the default, since streams may share a headline."""
    name = headline if stream == DEFAULT_STREAM else f"{headline[:120]} ({stream})"
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    name = name[: MAX_WATCH_NAME_CHARACTERS - _ROOM_FOR_A_NUMBER] or "Followed"
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in candidates if each not in taken)


def query_for(terms: Iterable[int], words: Iterable[str], language: str, stream: str) -> str:
    """A follow required all of its terms, in one language and one stream.

    It kept five spellings at most. A term that none of `words` spells is given by its number.
    """
    from tdtstream.watching.stems import term_in  # It brings numba.

    spelt: dict[int | None, str] = {}
    for word in words:
        plain = word.lower() if word in ("AND", "OR", "NOT") else word
        if _is_valid(typed := _escaped(plain)):
            spelt.setdefault(term_in(language, word.lower()), typed)
    required = dict.fromkeys(terms)
    pieces = [word for term, word in spelt.items() if term in required]
    pieces += [f"{TERM}:{term}" for term in required if term not in spelt]
    labels = (f"{LANG}:{_escaped(language)}", f"{STREAM}:{_escaped(stream)}")
    return " ".join([*pieces, *filter(_is_valid, labels)])


def _escaped(text: str) -> str:
    return re.sub(r"[^\w.'&-]|^-", r"\\\g<0>", text)


def _is_valid(piece: str) -> bool:
    try:
        parse_query(f"before {piece} after")
    except QueryError:
        return False
    return True
