"""Japanese words, from Sudachi."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sudachipy import Morpheme

from tdtstream.jit import inlined, kernel
from tdtstream.text.characters import (
    DIGIT,
    KANJI,
    LINE_BREAK,
    Codes,
    Table,
    class_at,
    class_of,
    fold_all,
    to_text,
)
from tdtstream.text.lexicon import NAME, NOTHING, NUMBER, WORD, Entries, Entry, Lexicon, term_of
from tdtstream.text.limits import LONGEST_WORD
from tdtstream.text.morphemes import Splitter
from tdtstream.text.pages import Page
from tdtstream.text.scanning import END, KEY, START, Spans, key_of
from tdtstream.text.words import WordReader, plain_number

#: The parts of speech that are kept: nouns, verbs, both kinds of adjective, and suffixes.
_CONTENT = {"名詞", "動詞", "形容詞", "形状詞", "接尾辞"}
#: Subclasses of those that are only grammar: auxiliary uses, and suffixes that inflect.
_GRAMMAR = {"非自立可能", "助動詞語幹", "動詞的", "形容詞的", "形状詞的"}
#: Formal nouns and their like, which Sudachi does not mark, in their normalised forms.
_STOP_WORDS = frozenset(
    """
    こと 事 物 為 所 訳 筈 積もり 侭 内 際 通り 他 方 度 等 達 共 さん 氏 様 さ
    言う 因る つく 就く 於く 対する 関する
    """.split()  # noqa: SIM905
)
_KANJI_NUMERALS = tuple(map(ord, "〇一二三四五六七八九十百千万億兆"))
_SEPARATORS = (ord("."), ord(","))
_NOT_A_MORPHEME = -1


class JapaneseReader:
    """Sudachi reads kanji and kana. Other words stay as the scanner found them."""

    def __init__(self, table: Table, lexicon: Lexicon, latin: WordReader) -> None:
        self._table = table
        self._lexicon = lexicon
        self._latin = latin
        self._splitter = Splitter()

    def read(self, page: Page, codes: Codes, scanned: Spans) -> tuple[Spans, Entries]:
        folded = to_text(fold_all(self._table, codes))
        morphemes: list[Morpheme] = []
        # Sudachi looks at a word's neighbours, so each article is split on its own.
        for start, end in pairwise(page.offsets):
            morphemes += self._splitter.split(folded[start:end])
        lengths = np.fromiter(map(len, morphemes), np.int64, len(morphemes))
        ids = np.fromiter(map(Morpheme.word_id, morphemes), np.int64, len(morphemes))
        _join_numbers(codes, self._table, lengths)
        spans, origins = _merge(codes, self._table, scanned, lengths, ids)

        def read(row: int, word: str) -> Entry:
            if origins[row] == _NOT_A_MORPHEME:
                return self._latin.read(word)
            return self._read_morpheme(morphemes[origins[row]], word)

        return spans, self._lexicon.look_up(codes, spans, partial(map, read))

    def _read_morpheme(self, morpheme: Morpheme, word: str) -> Entry:
        """`word` is the morpheme as it is spelt, or the whole of the number that it starts."""
        part, subpart, _, _, conjugation, _ = morpheme.part_of_speech()
        stem = morpheme.normalized_form().lower()
        if part not in _CONTENT or subpart in _GRAMMAR or stem in _STOP_WORDS:
            return NOTHING
        # Sudachi takes a reading in brackets for part of the word before it.
        word = word.partition("(")[0]
        if len(word) > LONGEST_WORD:
            return NOTHING
        if subpart == "数詞":  # A numeral.
            number = self._splitter.in_digits(word if len(word) > len(morpheme) else stem)
            return term_of(plain_number(number)), NUMBER, 0, len(word), 0
        if conjugation != "*":
            # Spelt in its dictionary form: 決め as 決める, 狙っ as 狙う.
            lemma = morpheme.dictionary_form()
            if word.startswith(lemma[:-1]):
                return term_of(stem), WORD, 0, len(lemma) - 1, ord(lemma[-1])
        is_proper_noun = subpart == "固有名詞"
        return term_of(stem), NAME if is_proper_noun else WORD, 0, len(word), 0


@kernel
def _join_numbers(codes: Codes, table: Table, lengths: NDArray[np.int64]) -> None:
    """Lengthen the first morpheme of each run of numerals to cover the rest, which become empty."""
    end = first = 0
    in_number = False
    for morpheme in range(len(lengths)):
        start, end = end, end + lengths[morpheme]
        if not _is_numeral(codes, table, start, end):
            in_number = False
        elif in_number:
            lengths[first] += lengths[morpheme]
            lengths[morpheme] = 0
        else:
            first, in_number = morpheme, True


@inlined
def _is_numeral(codes: Codes, table: Table, start: int, end: int) -> bool:
    """Whether a morpheme has only digits, kanji numerals, and separators between digits."""
    for at in range(start, end):
        if codes[at] in _SEPARATORS:
            if not class_at(codes, table, at - 1) == class_at(codes, table, at + 1) == DIGIT:
                return False
        elif class_of(table, codes[at]) != DIGIT and codes[at] not in _KANJI_NUMERALS:
            return False
    return True


@kernel
def _merge(
    codes: Codes, table: Table, scanned: Spans, lengths: NDArray[np.int64], ids: NDArray[np.int64]
) -> tuple[Spans, NDArray[np.int64]]:
    """Interleave the Japanese morphemes with scanned words, and say which morpheme each span is.

    Where one contains another, only the longer is kept: 1万2000, and not 1 or 2000.
    """
    spans = np.empty((len(scanned) + len(ids), 3), np.int64)
    origins = np.empty(len(spans), np.int64)
    count = word = end = covered = 0
    for morpheme in range(len(ids)):
        start, end = end, end + lengths[morpheme]
        if end > covered and _is_japanese(codes, table, start, end):
            spans[count, START], spans[count, END] = start, end
            spans[count, KEY] = key_of(codes, table, start, end, ids[morpheme])
            origins[count] = morpheme
            count += 1
            while word < len(scanned) and scanned[word, END] <= end:
                word += 1
        while word < len(scanned) and scanned[word, START] < end:
            for column in (START, END, KEY):
                spans[count, column] = scanned[word, column]
            origins[count] = _NOT_A_MORPHEME
            covered = scanned[word, END]
            count += 1
            word += 1
    return spans[:count], origins[:count]


@inlined
def _is_japanese(codes: Codes, table: Table, start: int, end: int) -> bool:
    """Whether a morpheme is a word, within one line, that has a kanji or a kana."""
    found = False
    for at in range(start, end):
        here = class_of(table, codes[at])
        if here == LINE_BREAK or (at == start and here < DIGIT):
            return False
        found |= here >= KANJI
    return found
