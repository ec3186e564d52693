"""The user's own Japanese words.

They are added to Sudachi's words and replace none, so an article analysed before a word was listed
still shares all its terms with one analysed after.
"""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tdtstream.errors import SettingsError
from tdtstream.text.characters import normalise
from tdtstream.text.lexicon import DROPPED, NAME, ROLE, TERM, Entries, term_of
from tdtstream.text.limits import LONGEST_WORD, check_words
from tdtstream.text.scanning import END, START, Spans

#: A Japanese word of this length is found even inside another. A shorter one would often be there
#: by chance, as 京都 is in 東京都.
_DISTINCTIVE_LENGTH = 4


class UserDictionary:
    def __init__(self, path: Path) -> None:
        self._words = frozenset(_read_words(path))
        #: For each first character, the lengths of the words that have it.
        self._lengths: dict[str, list[int]] = {}
        openings = {(case(word[0]), len(word)) for word in self._words for case in (str, str.upper)}
        for first, length in sorted(openings):
            self._lengths.setdefault(first, []).append(length)

    def extend(self, text: str, spans: Spans, entries: Entries) -> tuple[Spans, Entries]:
        """Add the listed words of `text` to those already found, in reading order."""
        new_spans, new_entries = [], []
        for start, end, word in self._occurrences(text):
            term = term_of(word)
            row = _row_at(spans, start)
            known = row >= 0 and entries[row, TERM] == term and entries[row, ROLE] != DROPPED
            if not known and _stands_apart(word, spans, start, end):
                new_spans.append((start, end, 0))
                new_entries.append((term, NAME, 0, end - start, 0))
                check_words(len(spans) + len(new_spans))
        if not new_spans:
            return spans, entries
        places = spans[:, START].searchsorted([start for start, _, _ in new_spans], "right")
        return np.insert(spans, places, new_spans, 0), np.insert(entries, places, new_entries, 0)

    def _occurrences(self, text: str) -> Iterator[tuple[int, int, str]]:
        for start, character in enumerate(text):
            for length in self._lengths.get(character, ()):
                end = start + length
                if end <= len(text) and (word := text[start:end].lower()) in self._words:
                    yield start, end, word


def _read_words(path: Path) -> Iterator[str]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise SettingsError(f"text.user_dictionary: cannot read {path}: {error}") from error
    for number, line in enumerate(lines, 1):
        word = normalise(line).strip().lower()
        if not word or word.startswith("#"):
            continue
        if len(word) > LONGEST_WORD or not word[0].isalnum():
            raise SettingsError(
                f"text.user_dictionary: {path}, line {number}: expected one word that starts with "
                f"a letter or digit and has at most {LONGEST_WORD} characters"
            )
        yield word


def _stands_apart(word: str, spans: Spans, start: int, end: int) -> bool:
    """Whether neither end of an occurrence cuts a word. A long Japanese word may cut one."""
    distinctive = len(word) >= _DISTINCTIVE_LENGTH
    return all(
        (distinctive and not character.isascii()) or not _splits_word(spans, position)
        for character, position in ((word[0], start), (word[-1], end))
    )


def _splits_word(spans: Spans, position: int) -> bool:
    row = _row_at(spans, position - 1)
    return row >= 0 and bool(spans[row, END] > position)


def _row_at(spans: Spans, position: int) -> int:
    """The last word that starts at or before `position`, or -1."""
    return bisect_right(spans[:, START], position) - 1
