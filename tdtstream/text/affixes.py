"""Finds the parts at the ends of a title that may be an outlet's name.

In "Ferry sinks | Harbour Post", only the rest of the stream can show that "Harbour Post" is an
outlet. So the candidates are marked here, and the detector judges them.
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
_SYMBOL = r"""(?:[^\w\s'",.?!$%&+()\[\]]|_)"""
#: It takes one character and then looks back at it, since `re` skips quickly over plain text only
#: if a pattern starts with a character class.
_SEPARATOR = re.compile(
    rf"""[^a-zA-Z0-9\ ',.] (?:
        (?<=\s{_SYMBOL}) {_SYMBOL}* (?=\s)                  # symbols between spaces
      | (?<=[|•·]) [|•·]*                                   # bars and bullets anywhere
      | (?<=-) -+                                           # two hyphens or more
      | (?<=\s") (?=\s)                                     # a quotation mark between spaces
      | (?<=:) :* (?=\s|[^\x00-\x7f])                       # a colon, but not that of 10:30
      | (?<=[^\x00-\x7f][:/])                               # in scripts without spaces
      | (?<=^[(\[【])                                       # a bracket at the start
      | (?<=[(\[【]) (?=[^(\[【]*[)\]】](?:\s[-|]\s.*)?$)   # a bracketed note at the end
    )""",
    re.VERBOSE,
)
_OPENING_NOTE = re.compile(r"[(\[【][^)\]】]*[)\]】]")
_NOT_IN_KEY = re.compile(r"[\W_]+")
#: What a sentence has and a name lacks: a lower-case word of four letters or more, or ?, ! or ".
#: Names do have shorter words, as in "The Times of India", and host names, as in "bbc.co.uk".
_PLAIN_WORD = re.compile(r"(?:^|\s)[a-z][a-z'-]{3,}(?!\S)|[?!\"]")
#: What may stand between a headline and the name of its source.
_BETWEEN = " \t-–—―|｜:：/\\~·•«»›‹<>*_=()（）[]【】"


def without_source(title: str, source: str) -> str:
    """The title without the name of its source, if a separator sets that off at either end."""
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
    """The parts of a normalised title. The list is empty unless there are two or more."""
    found = _SEPARATOR.search(title)
    if not found:
        return []
    parts, start, separator = [], 0, ""
    if note := _OPENING_NOTE.match(title):
        parts.append((0, note.end(), ""))
        start, separator = note.end(), "]"
        found = _SEPARATOR.search(title, start)
    while found:
        # Normalising turns the separator "»" into a quotation mark. Two of them are a real quote.
        if found[0] != '"' or title.count('"') == 1:
            if title[start : found.start()].strip():
                parts.append((start, found.start(), separator))
                separator = found[0]
            start = found.end()
        found = _SEPARATOR.search(title, found.end())
    if title[start:].strip():
        parts.append((start, len(title), separator))
    return parts if len(parts) > 1 else []


def longest_part(article: str, parts: list[Part]) -> str:
    return max([article[start:end] for start, end, _ in parts], key=len)


def affixes_of(
    article: str, parts: list[Part], starts: Sequence[int], offset: int
) -> tuple[Affix, ...]:
    """Of the first part and the last two, those that are short enough to be names.

    `starts` has the place in the page of each token of the title, and `offset` that of the article.
    """
    affixes, last = [], len(parts) - 1
    before = longest_part(article, parts[:last])
    start, end, separator = parts[last]
    # The headline is the longest part, unless that is a long name after a short headline. After a
    # colon, the longer part is the headline however it is written.
    may_be_name = end - start <= len(before) or not separator.startswith(":")
    ends_in_name = may_be_name and _is_name(article[start:end], before)
    headline_length = len(before) if ends_in_name else max(len(before), end - start)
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
            is_minor = len(name) < headline_length or (place == last and ends_in_name)
            affixes.append(Affix(depth, separator, tokens, key, is_minor, is_name_like))
    return tuple(affixes)


def _is_name(part: str, other: str) -> bool:
    """Whether `part` is written as a name, and `other` as a sentence."""
    return part.isascii() and not _PLAIN_WORD.search(part) and len(_PLAIN_WORD.findall(other)) > 1


@lru_cache(maxsize=4096)
def _read_name(name: str) -> tuple[int, bool]:
    """Its `Affix.key` and `Affix.is_name_like`."""
    key = xxh3_64_intdigest(_NOT_IN_KEY.sub("", name.lower()).encode())
    return key, not _PLAIN_WORD.search(name)
