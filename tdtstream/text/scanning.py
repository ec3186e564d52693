"""Splits normalised text into words and sentences, in one pass."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.text.characters import (
    CASELESS,
    DIGIT,
    FULL_STOP,
    KANJI,
    LINE_BREAK,
    LOWER,
    MARK,
    OTHER,
    SPACE,
    UNSPACED,
    UPPER,
    Codes,
    Table,
    class_of,
    fold,
    mix,
)
from tdtstream.text.limits import MAX_WORDS

#: A row for each word: where it starts and ends, and its *sense*, a number that tells apart words
#: that are spelt alike. That is its language, or its id in Sudachi's dictionary.
Spans = NDArray[np.int64]
START, END, SENSE = range(3)

#: A row for each sentence: where it ends, and a hash of its letters and digits.
Sentences = NDArray[np.int64]
SENTENCE_END, SENTENCE_HASH = range(2)

_PERIOD, _COMMA, _HYPHEN, _APOSTROPHE, _AMPERSAND, _COLON, _SLASH = map(ord, ".,-'&:/")
_LONG_VOWEL = ord("ー")
_SEED = np.uint64(0x243F6A8885A308D3)
#: As in COVID-19. A longer word before a number is a word of its own.
_LONGEST_PREFIX = 5

_ABBREVIATIONS = np.array(
    sorted(
        int.from_bytes(word.encode())
        for word in """
            mr mrs ms messrs dr prof rev hon sen rep gov pres gen col lt sgt capt cmdr adm maj cpl
            st mt ft ave jr sr inc corp co ltd bros dept vs etc approx
            jan feb mar apr jun jul aug sep sept oct nov dec
        """.split()  # noqa: SIM905
    )
)


@kernel
def scan(codes: Codes, table: Table, sense: int, japanese: bool) -> tuple[Spans, Sentences]:
    """Find the words and sentences. It stops one word past `MAX_WORDS`.

    Scripts without spaces give overlapping pairs of characters, except that kanji and kana give
    nothing if the text is `japanese`.
    """
    spans = np.empty((min(len(codes), MAX_WORDS + 1), 3), np.int64)
    sentences = np.empty((len(codes) // 2 + 1, 2), np.int64)
    words = closed = at = pair_end = 0
    digest = _SEED
    while at <= len(codes) and words <= MAX_WORDS:
        here = _class_at(codes, table, at)
        if here < DIGIT:
            if here != SPACE and digest != _SEED and _ends_sentence(codes, table, at):
                sentences[closed, SENTENCE_END] = at
                sentences[closed, SENTENCE_HASH] = digest
                closed += 1
                digest = _SEED
            at += 1
            continue

        start = at
        if here < UNSPACED:
            at = end = _word_end(codes, table, start)
        else:
            at = end = _cluster_end(codes, table, start)
            if japanese and here >= KANJI:
                end = start
            elif _class_at(codes, table, at) >= UNSPACED:
                end = pair_end = _cluster_end(codes, table, at)
            elif end == pair_end:
                end = start
        digest = _add_to_sentence(digest, codes, table, start, at)
        if end > start:
            spans[words, START], spans[words, END], spans[words, SENSE] = start, end, sense
            words += 1
    return spans[:words], sentences[:closed]


@kernel
def _class_at(codes: Codes, table: Table, at: int) -> int:
    return class_of(table, codes[at]) if 0 <= at < len(codes) else LINE_BREAK


@kernel
def _add_to_sentence(
    digest: np.uint64, codes: Codes, table: Table, start: int, end: int
) -> np.uint64:
    for at in range(start, end):
        code = codes[at]
        # A decimal point is not punctuation: 1.5 is not 15.
        if class_of(table, code) >= MARK or (
            code == _PERIOD and class_of(table, codes[at - 1]) == DIGIT
        ):
            digest = mix(digest, fold(table, code))
    return digest


@kernel
def _cluster_end(codes: Codes, table: Table, start: int) -> int:
    """The end of one character and its marks."""
    at = start + 1
    while at < len(codes) and class_of(table, codes[at]) == MARK:
        at += 1
    return at


@kernel
def _word_end(codes: Codes, table: Table, start: int) -> int:
    at = start + 1
    while at < len(codes):
        here = class_of(table, codes[at])
        if MARK <= here <= CASELESS:
            at += 1
        elif here == SPACE:
            break
        elif (
            codes[at] == _COLON and at + 2 < len(codes) and codes[at + 1] == codes[at + 2] == _SLASH
        ):
            while at < len(codes) and 0x20 < codes[at] < 0x7F:  # a URL is one word
                at += 1
            while class_of(table, codes[at - 1]) < MARK:
                at -= 1
            break
        elif _joins(codes, table, start, at):
            at += 1
        else:
            break
    return at


@kernel
def _joins(codes: Codes, table: Table, start: int, at: int) -> bool:
    """Whether this is punctuation inside a word: 1,200.5, U.S., F-35, O'Brien or AT&T."""
    code = codes[at]
    before, after = _class_at(codes, table, at - 1), _class_at(codes, table, at + 1)
    if not DIGIT <= after <= CASELESS:
        return False
    if before == DIGIT and after == DIGIT:
        return bool(code == _PERIOD or code == _COMMA)
    if after == DIGIT:
        return bool(code == _HYPHEN or code == _LONG_VOWEL) and at - start <= _LONGEST_PREFIX
    if code == _PERIOD:
        return _is_initial(codes, table, at - 1) and _is_initial(codes, table, at + 1)
    return bool(code == _APOSTROPHE or code == _AMPERSAND)


@kernel
def _is_initial(codes: Codes, table: Table, at: int) -> bool:
    """Whether this is a letter on its own."""
    return (
        LOWER <= _class_at(codes, table, at) <= UPPER
        and not MARK <= _class_at(codes, table, at - 1) <= CASELESS
        and not MARK <= _class_at(codes, table, at + 1) <= CASELESS
        and not (at > 1 and codes[at - 1] == _APOSTROPHE and class_of(table, codes[at - 2]) >= MARK)
    )


@kernel
def _ends_sentence(codes: Codes, table: Table, at: int) -> bool:
    """Capitals play no part in this, so that a copy in upper case has the same sentences."""
    here = _class_at(codes, table, at)
    if here != OTHER:
        return here == LINE_BREAK or here == FULL_STOP
    if codes[at] != _PERIOD or DIGIT <= _class_at(codes, table, at + 1) <= CASELESS:
        return False
    return not (_is_initial(codes, table, at - 1) or _follows_abbreviation(codes, table, at))


@kernel
def _follows_abbreviation(codes: Codes, table: Table, at: int) -> bool:
    packed = 0
    for length in range(7):
        if not MARK <= _class_at(codes, table, at - 1 - length) <= CASELESS:
            break
        packed |= min(fold(table, codes[at - 1 - length]), 0x7F) << 8 * length
    return packed in _ABBREVIATIONS
