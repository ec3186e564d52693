"""Japanese words, from Sudachi."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sudachipy import Dictionary, Morpheme

from tdtstream.jit import kernel
from tdtstream.text.characters import DIGIT, Codes, Table, class_of
from tdtstream.text.lexicon import NAME, NOTHING, NUMBER, WORD, Entries, Entry, Lexicon, term_of
from tdtstream.text.limits import check_words
from tdtstream.text.scanning import END, SENSE, START, Spans
from tdtstream.text.stemming import LONGEST_WORD, WordReader, plain_number

#: Sudachi takes 49,149 bytes at most, and time that grows with the square of a run of katakana
#: or digits. A chunk ends at a sentence if it can, else at a clause, else anywhere.
_CHUNK = re.compile(r".{1,2000}\Z|.{1,2000}[\n。]|.{1,2000}[、 ]|.{2000}", re.DOTALL)

_CONTENT = {"名詞", "動詞", "形容詞", "形状詞", "接尾辞"}
#: Auxiliary uses of those, and suffixes that only inflect.
_GRAMMAR = {"非自立可能", "助動詞語幹", "動詞的", "形容詞的", "形状詞的"}
#: Formal nouns and their like, which Sudachi does not mark, in their normalised forms.
_STOP_WORDS = frozenset(
    """
    こと 事 物 為 所 訳 筈 積もり 侭 内 際 通り 他 方 度 等 達 共 さん 氏 様 さ
    言う 因る 就く 於く 対する 関する
    """.split()  # noqa: SIM905
)
_NOT_A_MORPHEME = -1


class JapaneseReader:
    """Sudachi reads kanji, kana and numerals. Latin words stay as the scanner found them."""

    def __init__(self, table: Table, lexicon: Lexicon, latin: WordReader) -> None:
        self._table = table
        self._lexicon = lexicon
        self._latin = latin
        fields = {"pos", "normalized_form", "dictionary_form"}
        self._tokenize = Dictionary().tokenizer("A", fields).tokenize

    def read(self, text: str, codes: Codes, scanned: Spans) -> tuple[Spans, Entries]:
        morphemes: list[Morpheme] = []
        for chunk in _chunks(text):
            morphemes += self._tokenize(chunk)
            check_words(len(morphemes))
        lengths = np.fromiter(map(len, morphemes), np.int64, len(morphemes))
        ids = np.fromiter(map(Morpheme.word_id, morphemes), np.int64, len(morphemes))
        spans, origins = _merge(codes, self._table, scanned, lengths, ids)

        def read(row: int, word: str) -> Entry:
            if origins[row] == _NOT_A_MORPHEME:
                return self._latin.read(row, word)
            return _read_morpheme(morphemes[origins[row]], word)

        return spans, self._lexicon.look_up(codes, spans, read)


def _chunks(text: str) -> Iterator[str]:
    return (match[0] for match in _CHUNK.finditer(text))


def _read_morpheme(morpheme: Morpheme, word: str) -> Entry:
    part, subpart, *_, conjugation, _ = morpheme.part_of_speech()
    stem = morpheme.normalized_form().lower()
    if part not in _CONTENT or subpart in _GRAMMAR or stem in _STOP_WORDS:
        return NOTHING
    if len(word) > LONGEST_WORD:
        return NOTHING
    if subpart == "数詞":
        return term_of(plain_number(stem)), NUMBER, 0, len(word), 0
    if conjugation != "*":
        # Spelt in its dictionary form: 決め as 決める, 狙っ as 狙う.
        lemma = morpheme.dictionary_form()
        if word.startswith(lemma[:-1]):
            return term_of(stem), WORD, 0, len(lemma) - 1, ord(lemma[-1])
    return term_of(stem), NAME if subpart == "固有名詞" else WORD, 0, len(word), 0


@kernel
def _merge(
    codes: Codes, table: Table, scanned: Spans, lengths: NDArray[np.int64], ids: NDArray[np.int64]
) -> tuple[Spans, NDArray[np.int64]]:
    """Interleave scanned words with morphemes, and say which morpheme each span is.

    Where one holds the other the longer is kept: F-35 rather than 35, and 1万2000 rather than 1.
    """
    spans = np.empty((len(scanned) + len(ids), 3), np.int64)
    origins = np.empty(len(spans), np.int64)
    count = word = end = covered = 0
    for morpheme in range(len(ids)):
        start, end = end, end + lengths[morpheme]
        if word < len(scanned) and scanned[word, START] == start and scanned[word, END] >= end:
            covered = scanned[word, END]
        if end > covered and start < end and class_of(table, codes[start]) >= DIGIT:
            spans[count, START], spans[count, END], spans[count, SENSE] = start, end, ids[morpheme]
            origins[count] = morpheme
            count += 1
            while word < len(scanned) and scanned[word, END] <= end:
                word += 1
        while word < len(scanned) and scanned[word, START] < end:
            for column in (START, END, SENSE):
                spans[count, column] = scanned[word, column]
            origins[count] = _NOT_A_MORPHEME
            covered = scanned[word, END]
            count += 1
            word += 1
    return spans[:count], origins[:count]
