"""Splits normalised text into words and sentences, in one pass."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel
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
    class_at,
    class_of,
    fold,
    mix,
)
from tdtstream.text.limits import MAX_CHARACTERS, MAX_WORDS, check_words

#: A row for each word: where it starts and ends, and its key in the lexicon. The key is a hash of
#: the word's case-folded spelling and of a number, its *sense*, that tells apart words which are
#: spelt alike. The sense stands for the language, or in Japanese for Sudachi's dictionary entry.
Spans = NDArray[np.int64]
START, END, KEY = range(3)

#: A row for each sentence: where it ends, and a hash of its letters and digits.
Sentences = NDArray[np.int64]
SENTENCE_END, SENTENCE_HASH = range(2)

_PERIOD, _COMMA, _HYPHEN, _APOSTROPHE, _AMPERSAND, _COLON, _SLASH = map(ord, ".,-'&:/")
_LONG_VOWEL = ord("ー")
_SEED = np.uint64(0x243F6A8885A308D3)
#: A word of up to this many letters joins the number after its hyphen, as in COVID-19.
_LONGEST_PREFIX = 5

#: Each word's letters, packed into one integer.
_ABBREVIATIONS = np.array(
    [
        int.from_bytes(word.encode())
        for word in """
            mr mrs ms messrs dr prof rev hon sen rep gov pres gen col lt sgt capt cmdr adm maj cpl
            st mt ft ave jr sr inc corp co ltd bros dept vs etc approx
            jan feb mar apr jun jul aug sep sept oct nov dec
        """.split()  # noqa: SIM905
    ]
)


class Scanner:
    """Keeps the arrays that its kernel fills, so a result lasts only until the next call."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._spans = np.empty((MAX_WORDS + 1, 3), np.int64)
        self._sentences = np.empty((MAX_CHARACTERS, 2), np.int64)

    def scan(self, codes: Codes, sense: int, japanese: bool) -> tuple[Spans, Sentences]:
        """The words and sentences of a page. Raises `RejectedError` past `MAX_WORDS`.

        In scripts without spaces, each pair of neighbouring characters is a word. If the text is
        `japanese`, its kanji and kana are skipped, since Sudachi reads those.
        """
        words, sentences = _scan(codes, self._table, sense, japanese, self._spans, self._sentences)
        check_words(words)
        return self._spans[:words], self._sentences[:sentences]


@kernel
def _scan(
    codes: Codes, table: Table, sense: int, japanese: bool, spans: Spans, sentences: Sentences
) -> tuple[int, int]:
    """Fill `spans` and `sentences`, and count them. It stops one word past `MAX_WORDS`."""
    words = closed = at = pair_end = 0
    digest = _SEED
    while at <= len(codes) and words <= MAX_WORDS:
        here = class_at(codes, table, at)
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
            at, key, digest = _read_word(codes, table, start, sense, digest)
            end = at
        else:
            at = end = _cluster_end(codes, table, start)
            for inside in range(start, at):
                digest = mix(digest, codes[inside])
            if japanese and here >= KANJI:
                continue
            if class_at(codes, table, at) >= UNSPACED:
                end = pair_end = _cluster_end(codes, table, at)
            elif end == pair_end:
                continue
            key = key_of(codes, table, start, end, sense)
        spans[words, START], spans[words, END], spans[words, KEY] = start, end, key
        words += 1
    return words, closed


@inlined
def key_of(codes: Codes, table: Table, start: int, end: int, sense: int) -> np.uint64:
    key = mix(_SEED, sense)
    for at in range(start, end):
        key = mix(key, fold(table, codes[at]))
    return key


@inlined
def _cluster_end(codes: Codes, table: Table, start: int) -> int:
    """The end of one character and its marks."""
    at = start + 1
    while at < len(codes) and class_of(table, codes[at]) == MARK:
        at += 1
    return at


@inlined
def _read_word(
    codes: Codes, table: Table, start: int, sense: int, digest: np.uint64
) -> tuple[int, np.uint64, np.uint64]:
    """A word's end and key, and its sentence's `digest` with the word added."""
    key = mix(_SEED, sense)
    in_url = False
    for at in range(start, len(codes)):
        code = codes[at]
        here, folded = class_of(table, code), fold(table, code)
        if MARK <= here <= CASELESS:
            digest = mix(digest, folded)
        elif here == SPACE:
            return at, key, digest
        elif _joins(codes, table, start, at):
            if code == _PERIOD and class_at(codes, table, at + 1) == DIGIT:
                digest = mix(digest, folded)  # 1.5 is not 15
        elif _continues_url(codes, at) and (in_url or _starts_url(codes, at)):
            in_url = True
        else:
            return at, key, digest
        key = mix(key, folded)
    return len(codes), key, digest


@inlined
def _starts_url(codes: Codes, at: int) -> bool:
    return at + 2 < len(codes) and codes[at] == _COLON and codes[at + 1] == codes[at + 2] == _SLASH


@inlined
def _continues_url(codes: Codes, at: int) -> bool:
    """Whether this and the next character are visible ASCII."""
    return at + 1 < len(codes) and 0x20 < codes[at] < 0x7F and 0x20 < codes[at + 1] < 0x7F


@inlined
def _joins(codes: Codes, table: Table, start: int, at: int) -> bool:
    """Whether this is punctuation inside a word: 1,200.5, U.S., F-35, O'Brien or AT&T."""
    code = codes[at]
    before, after = class_at(codes, table, at - 1), class_at(codes, table, at + 1)
    if not DIGIT <= after <= CASELESS:
        return False
    if before == DIGIT and after == DIGIT:
        return code in (_PERIOD, _COMMA)
    if after == DIGIT:
        return code in (_HYPHEN, _LONG_VOWEL) and at - start <= _LONGEST_PREFIX
    if code == _PERIOD:
        return _is_initial(codes, table, at - 1) and _is_initial(codes, table, at + 1)
    return code in (_APOSTROPHE, _AMPERSAND)


@inlined
def _is_initial(codes: Codes, table: Table, at: int) -> bool:
    """Whether this is a letter on its own."""
    return (
        LOWER <= class_at(codes, table, at) <= UPPER
        and not MARK <= class_at(codes, table, at - 1) <= CASELESS
        and not MARK <= class_at(codes, table, at + 1) <= CASELESS
        and not (at > 1 and codes[at - 1] == _APOSTROPHE and class_of(table, codes[at - 2]) >= MARK)
    )


@inlined
def _ends_sentence(codes: Codes, table: Table, at: int) -> bool:
    """Capitals play no part in this, so that a copy in upper case has the same sentences."""
    here = class_at(codes, table, at)
    if here != OTHER:
        return here in (LINE_BREAK, FULL_STOP)
    if codes[at] != _PERIOD or DIGIT <= class_at(codes, table, at + 1) <= CASELESS:
        return False
    return not (_is_initial(codes, table, at - 1) or _follows_abbreviation(codes, table, at))


@inlined
def _follows_abbreviation(codes: Codes, table: Table, at: int) -> bool:
    packed = 0
    for length in range(7):
        if not MARK <= class_at(codes, table, at - 1 - length) <= CASELESS:
            break
        packed |= min(fold(table, codes[at - 1 - length]), 0x7F) << 8 * length
    # `packed in _ABBREVIATIONS` would make numba import SciPy whenever this kernel is loaded.
    found = False
    for index in range(len(_ABBREVIATIONS)):
        found |= _ABBREVIATIONS[index] == packed
    return found
