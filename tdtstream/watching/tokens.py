"""Cuts text into tokens, in the same way for a phrase and for the article that may hold it.

A token is a run of letters and digits, or one character of a script without spaces. Unlike terms,
tokens keep stop words and endings, and end at an apostrophe, so that "Ford" is in "Ford's".
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel
from tdtstream.text import characters as text

#: For each code point, its class in the low byte and its case-folded form above that.
Alphabet = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Hashes = NDArray[np.int64]

# Classes. A sign is a token of its own, as in AT&T and Canal+.
_GAP, _PUNCTUATION, _NEWLINE, _PERIOD, _STOP, _SIGN, _KANA, _KANJI = range(8)
_MARK, _DIGIT, _SMALL, _CAPITAL = range(8, 12)

#: A row for each token: the characters that it spans, its hash, its class, and whether
#: a sentence ends before it.
Tokens = NDArray[np.int64]
START, END, HASH, CLASS, AFTER_STOP = range(5)

#: A word with a capital and at most this many letters may be short for another: St., Corp.
_LONGEST_ABBREVIATION = 4
_COMMA = ord(",")


@cache
def alphabet() -> Alphabet:
    table = text.character_table()
    classes = np.full(256, _KANA, np.int32)  # and every other script without spaces
    classes[[text.SPACE, text.INVISIBLE, text.LINE_BREAK]] = _GAP
    classes[[text.OTHER, text.FULL_STOP, text.KANJI]] = _PUNCTUATION, _STOP, _KANJI
    classes[[text.MARK, text.DIGIT, text.UPPER]] = _MARK, _DIGIT, _CAPITAL
    classes[[text.LOWER, text.CASELESS]] = _SMALL
    letters: Alphabet = table & ~0xFF | classes[table & 0xFF]
    for members, kind in {'・=゠-"': _GAP, "\n": _NEWLINE, ".": _PERIOD, "&+": _SIGN}.items():
        for code in map(ord, members):
            letters[code] = code << 8 | kind
    return letters


@inlined
def mix(digest: int, value: int) -> int:
    """Add one value to a running hash, which is signed here."""
    return np.int64(text.mix(np.uint64(digest), value))  # type: ignore[return-value]


@inlined
def is_unspaced(tokens: Tokens, token: int) -> bool:
    return bool(_KANA <= tokens[token, CLASS] <= _KANJI)


@inlined
def is_kanji(tokens: Tokens, token: int) -> bool:
    return bool(tokens[token, CLASS] == _KANJI)


@kernel
def tokenise(utf8: Bytes, letters: Alphabet) -> tuple[Tokens, Hashes, int]:
    """The tokens, the hashes of their prefixes, and how many tokens the first line has.

    For each character of a token, `prefixes` has the hash of the token up to and including it.
    """
    codes = _decode(utf8, letters)
    tokens = np.empty((len(codes), 5), np.int64)
    prefixes = np.zeros(len(codes), np.int64)
    count = at = 0
    first_line = -1
    stop = False
    while codes[at] >= 0:
        kind = codes[at] & 0xFF
        if kind < _SIGN:
            if kind == _NEWLINE and first_line < 0:
                first_line, stop = count, True
            elif kind != _GAP and count:
                stop |= _ends_phrase(codes, at, tokens, count - 1)
            at += 1
            continue
        tokens[count, START] = at
        tokens[count, CLASS], tokens[count, AFTER_STOP] = kind, stop
        at, tokens[count, HASH] = _read(codes, at, prefixes)
        tokens[count, END] = at
        count += 1
        stop = False
    return tokens[:count], prefixes, count if first_line < 0 else first_line


@kernel
def _decode(utf8: Bytes, letters: Alphabet) -> Alphabet:
    """Each character's entry in the alphabet, then a few negative gaps to mark the end."""
    codes = np.empty(len(utf8) + 3, np.int32)
    count = at = 0
    while at < len(utf8):
        code: int = utf8[at]
        at += 1
        if code >= 0xC0:
            more = 1 + (code >= 0xE0) + (code >= 0xF0)
            code &= 0x3F >> more
            for _ in range(min(more, len(utf8) - at)):
                code = code << 6 | utf8[at] & 0x3F
                at += 1
        codes[count] = letters[min(code, len(letters) - 1)]
        count += 1
    codes[count : count + 3] = -0x100 | _GAP
    return codes[: count + 3]


@inlined
def _read(codes: Alphabet, start: int, prefixes: Hashes) -> tuple[int, int]:
    """The end and the hash of a token."""
    in_word = codes[start] & 0xFF >= _MARK
    digest, at = 0, start
    while True:
        prefixes[at] = digest = mix(digest, codes[at] >> 8)
        at += 1
        kind = codes[at] & 0xFF
        if kind == _MARK or (in_word and kind > _MARK):
            continue
        if kind == _GAP or not in_word:
            return at, digest
        if kind == _PERIOD and _is_initial(codes, at - 1) and _is_initial(codes, at + 1):
            at += 1  # U.S. is US.
        elif not (
            (kind == _PERIOD or codes[at] >> 8 == _COMMA)
            and codes[at - 1] & 0xFF == codes[at + 1] & 0xFF == _DIGIT
        ):
            return at, digest


@inlined
def _is_initial(codes: Alphabet, at: int) -> bool:
    return bool(
        codes[at] & 0xFF >= _SMALL and codes[at - 1] & 0xFF < _MARK and codes[at + 1] & 0xFF < _MARK
    )


@inlined
def _ends_phrase(codes: Alphabet, at: int, tokens: Tokens, last: int) -> bool:
    """Whether this punctuation, after the token `last`, keeps a phrase from going on."""
    kind, after = codes[at] & 0xFF, codes[at + 1] & 0xFF
    if kind == _NEWLINE:
        return bool(after == _NEWLINE)  # One alone may only wrap a line.
    if kind == _PERIOD:
        length = at - tokens[last, START]
        abbreviates = tokens[last, CLASS] == _CAPITAL and length <= _LONGEST_ABBREVIATION
        return bool(after < _MARK and not abbreviates and not _is_initial(codes, at - 1))
    return bool(kind == _STOP or is_unspaced(tokens, last))
