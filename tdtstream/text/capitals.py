"""What capitals say about each word: whether it is a name, and whether it is a stop word."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel
from tdtstream.text.characters import CASELESS, LOWER, UPPER, Codes, Table, class_of
from tdtstream.text.lexicon import (
    DROPPED,
    FIRST,
    LAST,
    NAME,
    NOUN,
    NUMBER,
    ROLE,
    STOP_WORD,
    STOP_WORD_IN_LOWER_CASE,
    WORD,
    Entries,
)
from tdtstream.text.scanning import SENTENCE_END, START, Sentences, Spans

# Verdicts on a token. `SHOUTED` means that its whole sentence is in capitals.
WORD_LIKE, NAME_LIKE, UNCLEAR, SHOUTED = range(4)

# Shapes of a word: police, Police, iPhone, NASA.
_PLAIN, _CAPITALISED, _MIXED, _ALL_CAPITALS = range(4)

_QUOTE, _APOSTROPHE, _SPACE = map(ord, "\"' ")
_SEPARATORS = tuple(map(ord, ":]|-·"))
#: In a headline of capitals, a word this short may well be an acronym.
_LONGEST_ACRONYM = 3


@kernel
def judge_capitals(
    codes: Codes, table: Table, spans: Spans, entries: Entries, sentences: Sentences
) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """The rows of the words that are kept as tokens, and a verdict on each."""
    shapes = np.empty(len(spans), np.uint8)
    words = np.empty(len(spans), np.int64)
    verdicts = np.empty(len(spans), np.uint8)
    count = last = 0
    for sentence in range(len(sentences)):
        first = last
        shouting = title_case = True
        while last < len(spans) and spans[last, START] < sentences[sentence, SENTENCE_END]:
            start = spans[last, START]
            shapes[last], has_small = _shape(
                codes, table, start + entries[last, FIRST], start + entries[last, LAST]
            )
            shouting &= not has_small
            title_case &= not (has_small & (shapes[last] == _PLAIN) & (entries[last, ROLE] >= WORD))
            last += 1

        for word in range(first, last):
            role, shape = entries[word, ROLE], shapes[word]
            if _is_stop_word(role, shape, shouting):
                continue
            if role == NAME:
                verdict = NAME_LIKE
            elif role == NUMBER or shape == _PLAIN:
                verdict = WORD_LIKE
            elif shouting:
                verdict = SHOUTED if entries[word, LAST] > _LONGEST_ACRONYM else UNCLEAR
            elif shape != _CAPITALISED:
                verdict = NAME_LIKE
            elif role == NOUN or title_case or word == first or _opens(codes, spans[word, START]):
                verdict = UNCLEAR
            else:
                verdict = NAME_LIKE
            words[count], verdicts[count] = word, verdict
            count += 1
    return words[:count], verdicts[:count]


@inlined
def _shape(codes: Codes, table: Table, start: int, end: int) -> tuple[int, bool]:
    """A word's shape, and whether it has a letter that is not a capital.

    Its first, second and last characters tell enough, and take no loop.
    """
    if start == end:
        return _PLAIN, False
    first = class_of(table, codes[start])
    second = class_of(table, codes[min(start + 1, end - 1)])
    last = class_of(table, codes[end - 1])
    has_small = _is_small(first) | _is_small(second) | _is_small(last)
    if (first != UPPER) & (second != UPPER) & (last != UPPER):
        return _PLAIN, has_small
    if end - start == 1 or (has_small and second != UPPER and last != UPPER):
        return _CAPITALISED, has_small
    return _MIXED if has_small else _ALL_CAPITALS, has_small


@inlined
def _is_small(letter: int) -> bool:
    return (letter == LOWER) | (letter >= CASELESS)


@inlined
def _is_stop_word(role: int, shape: int, shouting: bool) -> bool:
    if role == STOP_WORD:
        return shouting or shape != _ALL_CAPITALS
    return role == DROPPED or (role == STOP_WORD_IN_LOWER_CASE and shape == _PLAIN)


@inlined
def _opens(codes: Codes, start: int) -> bool:
    """Whether a word opens a quotation or follows a separator, where any may have a capital."""
    follows_separator = codes[start - 1] == _SPACE and codes[start - 2] in _SEPARATORS
    return bool(codes[start - 1] in (_QUOTE, _APOSTROPHE) or follows_separator)
