"""Finds the parts at the ends of a title that may be an outlet's name.

Only a stream can show which of them are, so they are marked here and judged by the detector.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from tdtstream.records.analysed import Affix

#: A part of a title: where it starts and ends, and the separator before it.
Part = tuple[int, int, str]

_LONGEST_NAME, _MOST_WORDS = 60, 8
#: A title without any of these has no parts, and is passed over at a fraction of the cost.
_SIGN = re.compile(r"[^\w\s'\",.?!$%&+-]|[-_] |--| \" ")
_SEPARATOR = re.compile(
    r"""(?<=\s)(?:[^\w\s'",.?!$%&+()\[\]]|_)+(?=\s) | [|•·]+ | --+
      | (?<=\s)"(?=\s)
      | :+(?=\s|[^\x00-\x7f]) | (?<=[^\x00-\x7f])[:/]
      | ^[(\[【] | (?<!^)[(\[【](?=[^(\[【]*[)\]】](?:\s[-|]\s.*)?$)""",
    re.VERBOSE,
)
_OPENING_NOTE = re.compile(r"[(\[【][^)\]】]*[)\]】]")
_NOT_IN_KEY = re.compile(r"[\W_]+")
#: A name has no word in lower case but a short one, as in "The Times of India", or a host name.
_PLAIN_WORD = re.compile(r"(?:^|\s)[a-z][a-z'-]{3,}(?!\S)|[?!\"]")
_BETWEEN = " \t-–—―|｜:：/\\~·•«»›‹<>*_=()（）[]【】"


def without_source(title: str, source: str) -> str:
    """The title, less the name of its source if that stands apart at either end."""
    name = source.lower()
    if name not in title.lower():
        return title
    text = title.strip(_BETWEEN)
    if text[-len(name) :].lower() == name:
        rest = title[: title.rindex(text) + len(text) - len(name)]
        kept = rest.rstrip(_BETWEEN)
        between = rest[len(kept) :]
    elif text[: len(name)].lower() == name:
        rest = title[title.index(text) + len(name) :]
        kept = rest.lstrip(_BETWEEN)
        between = rest[: len(rest) - len(kept)]
    else:
        return title
    # "Reuters to cut jobs" and "Reuters-backed fund closes" are about the source.
    return kept if kept and between.strip() and between != "-" else title


def parts_of(title: str) -> list[Part]:
    """The parts of a normalised title, or none if it is all one."""
    if not _SIGN.search(title):
        return []
    parts, start, separator = [], 0, ""
    if note := _OPENING_NOTE.match(title):
        parts.append((0, note.end(), ""))
        start, separator = note.end(), "]"
    for found in _SEPARATOR.finditer(title, start):
        # Normalising has made a quotation mark of "»", which separates only if it stands alone.
        if found[0] == '"' and title.count('"') > 1:
            continue
        if title[start : found.start()].strip():
            parts.append((start, found.start(), separator))
            separator = found[0]
        start = found.end()
    if title[start:].strip():
        parts.append((start, len(title), separator))
    return parts if len(parts) > 1 else []


def longest(article: str, parts: list[Part]) -> str:
    return max((article[start:end] for start, end, _ in parts), key=len)


def affixes_of(
    article: str, parts: list[Part], starts: Sequence[int], offset: int
) -> tuple[Affix, ...]:
    """The first part and the last two, as far as they could be names.

    `starts` says where each token of the title starts, and `offset` where the article does.
    """
    affixes, last = [], len(parts) - 1
    headline = _headline(article, parts)
    for place in (0, last) if last == 1 else (0, last, last - 1):
        start, end, separator = parts[place]
        name = article[start:end]
        if len(name) > _LONGEST_NAME or name.strip().count(" ") >= _MOST_WORDS:
            continue
        if place:
            tokens = len(starts) - bisect_left(starts, offset + start)
        else:
            tokens, separator = bisect_left(starts, offset + end), parts[1][2]
        if tokens < len(starts):
            key, is_name_like = _read_name(name)
            depth = last - place + 1 if place else 0
            is_minor = end - start < len(headline) or (place == last and _is_name(name, headline))
            affixes.append(Affix(depth, separator, tokens, key, is_minor, is_name_like))
    return tuple(affixes)


def _headline(article: str, parts: list[Part]) -> str:
    """The longest part, unless that is a name which follows a short headline."""
    *others, (start, end, separator) = parts
    before = longest(article, others)
    if not separator.startswith(":") and _is_name(article[start:end], before):
        return before
    return longest(article, parts)


def _is_name(part: str, other: str) -> bool:
    """Whether it is written as a name, and the other part as a sentence."""
    return part.isascii() and not _PLAIN_WORD.search(part) and len(_PLAIN_WORD.findall(other)) > 1


@lru_cache(maxsize=4096)
def _read_name(name: str) -> tuple[int, bool]:
    key = xxh3_64_intdigest(_NOT_IN_KEY.sub("", name.lower()).encode())
    return key, not _PLAIN_WORD.search(name)
