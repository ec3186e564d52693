"""The keys that an atom is filed under, and those that an article has.

A phrase's key is a hash of its field and its tokens. Each opening of a phrase has a key in the
index too: "bank" and "bank of" for "bank of america". So from each token of an article, matching
reads on only for as long as some phrase starts that way.
"""

import numpy as np

from tdtstream.jit import inlined, kernel
from tdtstream.watching.index import (
    Index,
    Rows,
    begin_article,
    claim,
    file_atom,
    matching_watches,
    may_have,
    note,
)
from tdtstream.watching.tokens import (
    AFTER_STOP,
    END,
    HASH,
    START,
    Bytes,
    Hashes,
    Tokens,
    is_kanji,
    is_unspaced,
    mix,
    tokenise,
)

#: Mixed into a key to say what it stands for. They are larger than any code point or term.
IN_TEXT, IN_TITLE, IN_SOURCE, _AS_PREFIX, _ACROSS_STOP, _GOES_ON = (n << 40 for n in range(1, 7))

_LONGEST_PREFIX = 62
#: A prefix is listed under this many of its first characters, or under its first if it is shorter.
_HEAD = 3
# A Japanese word must not cut another, as 京都 would in 東京都. But Sudachi joins unknown names to
# their neighbours. So a word of five characters is found anywhere, and one of three may end inside
# another at a kanji, as 自民党 does in 自民/党内.
_FOUND_ANYWHERE, _MAY_END_INSIDE = 5, 3


@kernel
def file_phrase(
    index: Index, phrase: bytes, field: int, is_prefix: bool, has_stop: bool, atom: int
) -> None:
    """The index must have room for `len(phrase) + 1` more keys."""
    tokens, prefixes, _ = tokenise(np.frombuffer(phrase, np.uint8), index.letters)
    key = field
    for token in range(len(tokens)):
        has_stop |= token > 0 and tokens[token, AFTER_STOP] == 1
        if is_prefix and token == len(tokens) - 1:
            length = min(tokens[token, END] - tokens[token, START], _LONGEST_PREFIX)
            head = prefixes[tokens[token, START] + (_HEAD - 1 if length >= _HEAD else 0)]
            index.prefix_lengths[head & (len(index.prefix_lengths) - 1)] |= 1 << length
            key = mix(key, prefixes[tokens[token, START] + length - 1] ^ _AS_PREFIX)
        else:
            key = mix(key, tokens[token, HASH])
        if token < len(tokens) - 1:
            claim(index, mix(key, _GOES_ON))
    file_atom(index, key, atom)
    if has_stop:
        file_atom(index, mix(key, _ACROSS_STOP), atom)


@kernel
def file_terms(index: Index, language: int, rows: Rows) -> None:
    """Each row has a field, a term of the language, and an atom."""
    for row in range(len(rows)):
        file_atom(index, mix(rows[row, 0] ^ language, rows[row, 1]), rows[row, 2])


@kernel
def file_label(index: Index, key: int, atom: int) -> None:
    file_atom(index, key, atom)


@kernel
def match(
    index: Index,
    written: bytes,
    breaks: bytes,
    source: bytes,
    labels: bytes,
    language: int,
    terms: bytes,
    title_tokens: bytes,
) -> Rows:
    """The watches that an article matches. `labels` has keys, and the rest is as in `Analysed`."""
    begin_article(index)
    for key in np.frombuffer(labels, np.int64):
        note(index, key)

    stems = np.frombuffer(terms, np.uint32)
    for term in stems:
        note(index, mix(IN_TEXT ^ language, term))
    for position in np.frombuffer(title_tokens, np.uint16):
        note(index, mix(IN_TITLE ^ language, stems[position]))

    bits = np.frombuffer(breaks, np.uint8)
    tokens, prefixes, in_title = tokenise(np.frombuffer(written, np.uint8), index.letters)
    _note_phrases(index, IN_TITLE, tokens[:in_title], prefixes, bits)
    _note_phrases(index, IN_TEXT, tokens[:in_title], prefixes, bits)
    _note_phrases(index, IN_TEXT, tokens[in_title:], prefixes, bits)
    tokens, prefixes, _ = tokenise(np.frombuffer(source, np.uint8), index.letters)
    _note_phrases(index, IN_SOURCE, tokens, prefixes, bits[:0])
    return matching_watches(index)


@kernel
def _note_phrases(
    index: Index, field: int, tokens: Tokens, prefixes: Hashes, breaks: Bytes
) -> None:
    for first in range(len(tokens)):
        key, across_stop = field, False
        for last in range(first, len(tokens)):
            across_stop |= last > first and tokens[last, AFTER_STOP] == 1
            start, length = tokens[last, START], tokens[last, END] - tokens[last, START]
            lengths = _prefix_lengths(index, prefixes, start, length)
            if lengths and _starts_well(tokens, breaks, first, last):
                for count in range(1, min(length, _LONGEST_PREFIX) + 1):
                    if lengths >> count & 1:
                        opening = mix(key, prefixes[start + count - 1] ^ _AS_PREFIX)
                        note(index, mix(opening, _ACROSS_STOP) if across_stop else opening)
            key = mix(key, tokens[last, HASH])
            if not len(breaks) or (
                _starts_well(tokens, breaks, first, last)
                and _ends_well(tokens, breaks, first, last)
            ):
                note(index, mix(key, _ACROSS_STOP) if across_stop else key)
            if not may_have(index, mix(key, _GOES_ON)):
                break


@inlined
def _prefix_lengths(index: Index, prefixes: Hashes, start: int, length: int) -> int:
    """A bit for each length of watched prefix that a token may begin with."""
    table, mask = index.prefix_lengths, len(index.prefix_lengths) - 1
    short = table[prefixes[start] & mask] & ((1 << _HEAD) - 1)
    lengths = short | table[prefixes[start + min(length, _HEAD) - 1] & mask]
    return int(lengths & ((2 << min(length, _LONGEST_PREFIX)) - 1))


@inlined
def _starts_well(tokens: Tokens, breaks: Bytes, first: int, last: int) -> bool:
    return last + 1 - first >= _FOUND_ANYWHERE or not _cuts(tokens, breaks, first)


@inlined
def _ends_well(tokens: Tokens, breaks: Bytes, first: int, last: int) -> bool:
    enough = _MAY_END_INSIDE if is_kanji(tokens, last) else _FOUND_ANYWHERE
    return last + 1 - first >= enough or not _cuts(tokens, breaks, last + 1)


@inlined
def _cuts(tokens: Tokens, breaks: Bytes, token: int) -> bool:
    """Whether `token` and the one before it are in the same Japanese word."""
    if not 0 < token < len(tokens) or tokens[token, START] >> 3 >= len(breaks):
        return False
    at = tokens[token, START]
    return (
        is_unspaced(tokens, token)
        and is_unspaced(tokens, token - 1)
        and tokens[token - 1, END] == at
        and not breaks[at >> 3] >> (at & 7) & 1
    )
