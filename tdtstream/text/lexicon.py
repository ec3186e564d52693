"""A bounded cache of what each spelling means, so that a word is stemmed once."""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from tdtstream.jit import kernel
from tdtstream.text.characters import Codes, Table, fold, to_text
from tdtstream.text.scanning import END, KEY, START, Spans

#: A word's term and role, and how to spell it: the characters from `FIRST` up to `LAST` of its
#: span, then the code point `ENDING` if that is not 0. So "Ford's" is spelt "Ford".
Entry = tuple[int, int, int, int, int]
Entries = NDArray[np.uint32]
TERM, ROLE, FIRST, LAST, ENDING = range(5)

# Roles.
DROPPED = 0
STOP_WORD = 1  # unless it is an acronym: WHO, IT
STOP_WORD_IN_LOWER_CASE = 2  # us, may
WORD = 3  # or a name, if its capitals say so
NOUN = 4  # a word whose capital says nothing, as in German
NAME = 5
NUMBER = 6

NOTHING: Entry = (0, DROPPED, 0, 0, 0)

#: Makes the entries of new words, given their rows in the spans and their case-folded spellings.
Reader = Callable[[list[int], list[str]], Iterable[Entry]]

_CAPACITY = 1 << 18
_SLOTS = 2 * _CAPACITY
_NEWLINE = ord("\n")


def term_of(stem: str) -> int:
    return xxh32_intdigest(stem.encode())


class Lexicon:
    """When it is full, it starts again empty. The frequent words are soon read again."""

    def __init__(self, table: Table) -> None:
        self._table = table
        #: An open-addressed table of row numbers, in which 0 is free.
        self._slots = np.zeros(_SLOTS, np.uint32)
        self._keys = np.zeros(_CAPACITY, np.int64)
        self._entries = np.zeros((_CAPACITY, len(NOTHING)), np.uint32)
        self._size = 1

    def look_up(self, codes: Codes, spans: Spans, read: Reader) -> Entries:
        """The entry of each span. `read` must give the same entry for the same key."""
        if self._size + len(spans) > _CAPACITY:
            self._slots.fill(0)
            self._size = 1
        size = self._size
        # If `read` raises, the new rows have keys but no entries. Marking the cache as full until
        # they are filled makes the next call empty it.
        self._size = _CAPACITY + 1
        rows, added = _enrol(spans, self._slots, self._keys, size)
        if added:
            new, spellings = _spell_new(codes, self._table, spans, rows, size)
            words = to_text(spellings[:-1]).split("\n")
            entries = chain.from_iterable(read(new.tolist(), words))
            self._entries[size : size + added] = np.fromiter(entries, np.uint32).reshape(added, -1)
        self._size = size + added
        return self._entries.take(rows, 0)


@kernel
def _enrol(
    spans: Spans, slots: NDArray[np.uint32], keys: NDArray[np.int64], size: int
) -> tuple[NDArray[np.int64], int]:
    """The row of each span, and how many rows were added, from `size` on, for unknown keys."""
    rows = np.empty(len(spans), np.int64)
    added = 0
    for word in range(len(spans)):
        key = spans[word, KEY]
        slot = key % _SLOTS
        while slots[slot] != 0 and keys[slots[slot]] != key:
            slot = (slot + 1) % _SLOTS
        if slots[slot] == 0:
            slots[slot] = size + added
            keys[size + added] = key
            added += 1
        rows[word] = slots[slot]
    return rows, added


@kernel
def _spell_new(
    codes: Codes, table: Table, spans: Spans, rows: NDArray[np.int64], size: int
) -> tuple[NDArray[np.int64], Codes]:
    """For each row from `size` on, the first span that has it, and a line with its spelling."""
    new = np.empty(len(spans), np.int64)
    added = characters = 0
    for word in range(len(spans)):
        if rows[word] == size + added:
            new[added] = word
            added += 1
            characters += spans[word, END] - spans[word, START] + 1

    spellings = np.empty(characters, np.uint32)
    length = 0
    for word in new[:added]:
        for at in range(spans[word, START], spans[word, END]):
            spellings[length] = fold(table, codes[at])
            length += 1
        spellings[length] = _NEWLINE
        length += 1
    return new[:added], spellings
