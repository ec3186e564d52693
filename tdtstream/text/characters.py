"""A table of every character's class for kernels, and the normalising of text."""

import unicodedata
from codecs import utf_32_le_decode, utf_32_le_encode
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel

#: Text as an array of code points.
Codes = NDArray[np.uint32]
#: For each code point, its class in the low byte and its case-folded form above that.
Table = NDArray[np.int32]

# Classes. Their order lets one comparison ask "part of a word?" or "written without spaces?".
OTHER, SPACE, LINE_BREAK, FULL_STOP, INVISIBLE = range(5)
MARK, DIGIT, LOWER, UPPER, CASELESS = range(5, 10)
UNSPACED, KANJI, KATAKANA, HIRAGANA = range(10, 14)

_UNICODE_END = 0x110000
#: Letters past this point are all ideographs, so the Unicode database need not be asked.
_IDEOGRAPHIC_PLANES = 0x20000

_CATEGORY_CLASSES = {
    "Ll": LOWER,
    "Lu": UPPER,
    "Lt": UPPER,
    "Lo": CASELESS,
    "Lm": CASELESS,
    "Mn": MARK,
    "Mc": MARK,
    "Me": MARK,
    "Nd": DIGIT,
    "Zs": SPACE,
    "Cc": SPACE,
    "Cf": INVISIBLE,
}
_LETTER_RANGES = (
    (0x0E00, 0x0EFF, UNSPACED),  # Thai, Lao
    (0x1000, 0x109F, UNSPACED),  # Myanmar
    (0x1780, 0x17FF, UNSPACED),  # Khmer
    (0xAC00, 0xD7FF, UNSPACED),  # Hangul has spaces, but joins particles to its words
    (0x3005, 0x3006, KANJI),
    (0x3400, 0x9FFF, KANJI),
    (0xF900, 0xFAFF, KANJI),
    (0x3040, 0x309F, HIRAGANA),
    (0x30A0, 0x31FF, KATAKANA),
)
_EXCEPTIONS = {
    "\n\v\f\r\x85\u2028\u2029": LINE_BREAK,
    "。!?।؟۔։။។": FULL_STOP,
    "〇": KANJI,
    "\u200c\uff9e\uff9f": MARK,  # Persian's non-joiner, half-width voicing marks
}
#: Variants that NFKC does not unify, and signs such as ™ that it would join to the word before.
_REPLACEMENTS = {
    "‐‑‒–―−⁃": "-",
    "‘’ʼ´": "'",
    "“”„«»": '"',
    "…": "。",  # ends a sentence, as three periods do
    "™℠\u200b\u00a0\u3000": " ",
}
#: Unicode's stream-safe limit. Normalising a longer run of marks takes quadratic time.
_MAX_MARKS = 30


# `str.encode` would look up the codec by name, which takes longer than encoding a headline.
def to_codes(text: str) -> Codes:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def to_text(codes: Codes) -> str:
    return utf_32_le_decode(codes.data, "surrogatepass")[0]


@cache
def character_table() -> Table:
    categories = map(unicodedata.category, to_text(np.arange(_IDEOGRAPHIC_PLANES, dtype=np.uint32)))
    classes = np.zeros(_UNICODE_END, np.uint8)
    classes[:_IDEOGRAPHIC_PLANES] = bytearray(map(_CATEGORY_CLASSES.get, categories, repeat(OTHER)))
    for first, last, letter_class in _LETTER_RANGES:
        block = classes[first : last + 1]
        block[block == CASELESS] = letter_class
    classes[_IDEOGRAPHIC_PLANES:0x40000] = KANJI
    classes[0xFE00:0xFE10] = classes[0xE0000:0xE01F0] = INVISIBLE  # variation selectors
    for members, exception in _EXCEPTIONS.items():
        classes[to_codes(members)] = exception

    folded = np.arange(_UNICODE_END, dtype=np.int32)
    for code in np.flatnonzero(classes == UPPER).tolist():
        folded[code] = ord(chr(code).lower()[0])
    for code in np.flatnonzero(classes == DIGIT).tolist():
        folded[code] = ord("0") + unicodedata.decimal(chr(code))
    folded[ord("ς")] = ord("σ")
    folded <<= 8
    folded |= classes
    return folded


@inlined
def class_of(table: Table, code: int) -> int:
    return table[code] & 0xFF  # type: ignore[no-any-return]


@inlined
def class_at(codes: Codes, table: Table, at: int) -> int:
    """Beyond either end of the text, there are line breaks."""
    return class_of(table, codes[at]) if 0 <= at < len(codes) else LINE_BREAK


@inlined
def fold(table: Table, code: int) -> int:
    """A letter in lower case, or any script's digit as 0 to 9."""
    return table[code] >> 8  # type: ignore[no-any-return]


def fold_all(table: Table, codes: Codes) -> Codes:
    return (table.take(codes) >> 8).view(np.uint32)


@inlined
def mix(digest: np.uint64, value: int) -> np.uint64:
    """Add one value to a running 64-bit hash."""
    digest = (digest ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return digest ^ (digest >> np.uint64(32))


def normalise(text: str) -> str:
    """NFKC, with one kind of dash and quote, and no invisible characters or lone surrogates."""
    if text.isascii():
        return text
    cleaned = _clean(to_codes(text), character_table(), _replacement_table())
    return unicodedata.normalize("NFKC", to_text(cleaned))


@cache
def _replacement_table() -> Codes:
    replacements = np.arange(0x10000, dtype=np.uint32)
    replacements[0xD800:0xE000] = ord(" ")
    # NFKC would narrow these too, but is fifty times as fast when it finds nothing to change.
    replacements[0xFF01:0xFF5F] = np.arange(0x21, 0x7F)
    for members, replacement in _REPLACEMENTS.items():
        replacements[to_codes(members)] = ord(replacement)
    return replacements


@kernel
def _clean(codes: Codes, table: Table, replacements: Codes) -> Codes:
    cleaned = np.empty(len(codes), np.uint32)
    length = marks = 0
    for original in codes:
        code = replacements[original] if original < len(replacements) else original
        character_class = class_of(table, code)
        if character_class == INVISIBLE:
            continue
        marks = marks + 1 if character_class == MARK else 0
        if marks <= _MAX_MARKS:
            cleaned[length] = code
            length += 1
    return cleaned[:length]
