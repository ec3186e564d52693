"""Holds the watches, and names those that an article matches."""

import re
from array import array
from functools import cache, lru_cache
from operator import is_not
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tdtstream.jit import bind
from tdtstream.records.analysed import Analysed, Wording
from tdtstream.text.characters import normalise
from tdtstream.text.languages import JAPANESE
from tdtstream.watching import keys
from tdtstream.watching.grammar import Operator
from tdtstream.watching.index import ATOMS, Index, add_watches, drop_watch, empty_index, with_room
from tdtstream.watching.query import (
    ANYWHERE,
    LABELS,
    LANG,
    SOURCE,
    STREAM,
    TAG,
    TERM,
    TITLE,
    Query,
    Term,
    parse_query,
)
from tdtstream.watching.stems import needs_its_capitals, term_in

_FIELDS = {ANYWHERE: keys.IN_TEXT, TITLE: keys.IN_TITLE, SOURCE: keys.IN_SOURCE}
_INNER_PERIOD = re.compile(r"\.\W")
#: Removed watches stay in the index until they outnumber the others by this many.
_SLACK = 1000


class _Atom(NamedTuple):
    field: str
    text: str
    #: It is found as it is spelt, by its term, or both.
    by_spelling: bool
    by_term: bool
    prefix: bool = False


class Matcher:
    """Its answers depend only on the watches and the article. Each thread needs its own."""

    def __init__(self) -> None:
        self._queries: dict[str, Query] = {}
        self._clear_index()

    def __len__(self) -> int:
        return len(self._queries)

    def add(self, name: str, query: str) -> None:
        """Replaces a watch of that name. Raises `QueryError`, and then changes nothing."""
        parsed = parse_query(query)
        self.remove(name)
        self._queries[name] = self._unfiled[name] = parsed

    def remove(self, name: str) -> None:
        """Does nothing if there is no such watch."""
        self._queries.pop(name, None)
        self._unfiled.pop(name, None)
        if name in self._numbers:
            drop_watch(self._index, self._numbers.pop(name))
            if len(self._names) > 2 * len(self._numbers) + _SLACK:
                self._clear_index()

    def match(self, article: Analysed) -> list[str]:
        """The names of all the watches that match, sorted."""
        if not self._queries:
            return []
        text = article.text
        if self._unfiled:
            self._file_watches()
        if self._stemmed_in.get(text.lang, 0) < len(self._stemmed):
            self._file_terms(text.lang)
        wording = article.wording or _recalled(article)
        tags = tuple([each.tag for each in article.tagging.tags]) if article.tagging else ()
        watches = self._match(
            wording.written,
            wording.breaks,
            _encoded(article.source or ""),
            _label_keys(text.lang, article.stream, tags),
            _salt(text.lang),
            text.terms,
            text.tokens[: 2 * text.title_tokens],
        )
        return sorted(map(self._names.__getitem__, watches.tolist()))

    def _clear_index(self) -> None:
        self._use(empty_index())
        self._unfiled = dict(self._queries)
        #: Of the watches in the index, by number and by name.
        self._names: list[str] = []
        self._numbers: dict[str, int] = {}
        self._atoms: dict[_Atom, int] = {}
        self._steps: dict[Term | Operator, tuple[int, ...]] = {op: (-op,) for op in Operator}
        #: The field, word and number of each atom that is found by its term.
        self._stemmed: list[tuple[int, str | int, int]] = []
        #: How many of those are filed for each language. A word's term depends on the language.
        self._stemmed_in: dict[str, int] = {}

    def _file_watches(self) -> None:
        fresh: list[_Atom] = []
        steps: list[int] = []
        lengths = []
        for name, query in self._unfiled.items():
            start = len(steps)
            for step in query:
                if isinstance(step, Term) and step not in self._steps:
                    self._steps[step] = self._steps_for(step, fresh)
                steps += self._steps[step]
            lengths.append(len(steps) - start)
            self._numbers[name] = len(self._names)
            self._names.append(name)
        self._unfiled = {}
        self._make_room(0, len(fresh), len(steps), len(lengths))
        self._index.counts[ATOMS] += len(fresh)
        self._file_atoms(fresh)
        add_watches(self._index, np.array(steps, np.int64), np.array(lengths, np.int64))

    def _steps_for(self, term: Term, fresh: list[_Atom]) -> tuple[int, ...]:
        numbers = []
        for atom in _atoms_of(term):
            if atom not in self._atoms:
                self._atoms[atom] = len(self._atoms) + 1
                fresh.append(atom)
            numbers.append(self._atoms[atom])
        return (*numbers, *[-Operator.AND] * (len(numbers) - 1))

    def _file_atoms(self, atoms: list[_Atom]) -> None:
        room = 0
        for atom in atoms:
            number, spelling = self._atoms[atom], atom.text.encode()
            if room <= len(spelling):
                room = max(len(spelling) + 1, len(self._index.keys) // 8)
                self._make_room(room)
            room -= len(spelling) + 1
            if atom.field in LABELS:
                keys.file_label(self._index, _label_key(atom.field, atom.text), number)
                continue
            if atom.field == TERM:
                self._stemmed.append((keys.IN_TEXT, int(atom.text), number))
                continue
            field = _FIELDS[atom.field]
            if atom.by_spelling:
                has_stop = bool(_INNER_PERIOD.search(atom.text))
                self._file_phrase(spelling, field, atom.prefix, has_stop, number)
            if atom.by_term:
                self._stemmed.append((field, atom.text.lower().strip(".'"), number))

    def _file_terms(self, language: str) -> None:
        rows = [
            (field, term, number)
            for field, word, number in self._stemmed[self._stemmed_in.get(language, 0) :]
            if word and (term := word if isinstance(word, int) else term_in(language, word))
        ]
        self._make_room(len(rows))
        keys.file_terms(self._index, _salt(language), np.array(rows, np.int64).reshape(-1, 3))
        self._stemmed_in[language] = len(self._stemmed)

    def _make_room(self, keys_: int, atoms: int = 0, nodes: int = 0, watches: int = 0) -> None:
        larger = with_room(self._index, keys_, atoms, nodes, watches)
        if any(map(is_not, larger, self._index)):
            self._use(larger)

    def _use(self, index: Index) -> None:
        self._index = index
        self._match = bind(keys.match, index)
        self._file_phrase = bind(keys.file_phrase, index)


def _atoms_of(term: Term) -> list[_Atom]:
    """An article has the term if it has all of these."""
    field, text = term.field, normalise(term.text)
    spelt = _Atom(field, text, by_spelling=True, by_term=False, prefix=term.prefix)
    if term.prefix or field not in (ANYWHERE, TITLE):
        return [spelt]
    if needs_its_capitals(text):
        # The analysers keep a stop word as a term only where its capitals make it a name.
        named = _Atom(field, text, by_spelling=False, by_term=True)
        return [spelt, named] if term.quoted else [named]
    return [spelt if term.quoted else _Atom(field, text, by_spelling=True, by_term=True)]


def _recalled(article: Analysed) -> Wording:
    """Rebuild the wording of a record from 0.1.0 from its terms. The body lacks stop words."""
    text, words = article.text, article.text.words()
    tokens, ends = memoryview(text.tokens).cast("H"), memoryview(text.sentence_ends).cast("H")
    lines = [normalise(article.title.replace("\n", " "))]
    start = text.title_tokens
    for end in ends:
        lines.append(" ".join(words[token] for token in tokens[start:end]))
        start = end
    # Japanese: spaces now separate the body's words, but the title's breaks are unknown, so a match
    # may start or end anywhere in it.
    written, anywhere = "\n\n".join(lines), (1 << len(lines[0])) - 1
    breaks = anywhere.to_bytes(len(written) // 8 + 1, "little") if text.lang == JAPANESE else b""
    return Wording(written.encode(), breaks)


@lru_cache(maxsize=4096)
def _encoded(source: str) -> bytes:
    return normalise(source).encode()


@lru_cache(maxsize=4096)
def _label_keys(language: str, stream: str, tags: tuple[str, ...]) -> bytes:
    labels = [(LANG, language), (STREAM, stream), *((TAG, tag) for tag in tags)]
    return array("q", [_label_key(field, name) for field, name in labels]).tobytes()


def _label_key(field: str, name: str) -> int:
    return xxh3_64_intdigest(f"{field}:{normalise(name).casefold()}".encode()) >> 1


@cache
def _salt(language: str) -> int:
    return _label_key(LANG, language)
