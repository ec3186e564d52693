"""Japanese words, from Sudachi."""

import numpy as np
from numpy.typing import NDArray
from sudachipy import Dictionary, Morpheme

from tdtstream.jit import inlined, kernel
from tdtstream.text.characters import DIGIT, KANJI, LINE_BREAK, Codes, Table, class_of
from tdtstream.text.lexicon import NAME, NOTHING, NUMBER, WORD, Entries, Entry, Lexicon, term_of
from tdtstream.text.limits import check_words
from tdtstream.text.scanning import END, KEY, START, Spans, key_of
from tdtstream.text.stemming import LONGEST_WORD, WordReader, plain_number

#: Sudachi takes 49,149 bytes at most, and time that grows with the square of a run of katakana.
_CHUNK_CHARACTERS = 2000

_CONTENT = {"名詞", "動詞", "形容詞", "形状詞", "接尾辞"}
#: Auxiliary uses of those, and suffixes that only inflect.
_GRAMMAR = {"非自立可能", "助動詞語幹", "動詞的", "形容詞的", "形状詞的"}
#: Formal nouns and their like, which Sudachi does not mark, in their normalised forms.
_STOP_WORDS = frozenset(
    """
    こと 事 物 為 所 訳 筈 積もり 侭 内 際 通り 他 方 度 等 達 共 さん 氏 様 さ
    言う 因る つく 就く 於く 対する 関する
    """.split()  # noqa: SIM905
)
_NOT_A_MORPHEME = -1


class JapaneseReader:
    """Sudachi reads kanji and kana. Other words stay as the scanner found them."""

    def __init__(self, table: Table, lexicon: Lexicon, latin: WordReader) -> None:
        self._table = table
        self._lexicon = lexicon
        self._latin = latin
        fields = {"pos", "normalized_form", "dictionary_form"}
        # The shortest units match best: one report writes 都知事選 and the next 知事選挙.
        self._tokenize = Dictionary().tokenizer("A", fields).tokenize

    def read(self, text: str, codes: Codes, scanned: Spans) -> tuple[Spans, Entries]:
        morphemes = self._morphemes(text)
        lengths = np.fromiter(map(len, morphemes), np.int64, len(morphemes))
        ids = np.fromiter(map(Morpheme.word_id, morphemes), np.int64, len(morphemes))
        spans, origins = _merge(codes, self._table, scanned, lengths, ids)

        def read(row: int, word: str) -> Entry:
            if origins[row] == _NOT_A_MORPHEME:
                return self._latin.read(row, word)
            return _read_morpheme(morphemes[origins[row]], word)

        return spans, self._lexicon.look_up(codes, spans, read)

    def _morphemes(self, text: str) -> list[Morpheme]:
        morphemes: list[Morpheme] = []
        start = 0
        while start < len(text):
            end = start + _CHUNK_CHARACTERS
            sentence_end = max(text.rfind("。", start, end), text.rfind("\n", start, end)) + 1
            if end < len(text) and sentence_end:
                end = sentence_end
            morphemes += self._tokenize(text[start:end])
            if end < len(text) and not sentence_end and len(morphemes[-1]) <= LONGEST_WORD:
                end -= len(morphemes.pop())  # it may have been cut in two
            check_words(len(morphemes))
            start = end
        return morphemes


def _read_morpheme(morpheme: Morpheme, word: str) -> Entry:
    part, subpart, _, _, conjugation, _ = morpheme.part_of_speech()
    stem = morpheme.normalized_form().lower()
    if part not in _CONTENT or subpart in _GRAMMAR or stem in _STOP_WORDS:
        return NOTHING
    # Sudachi takes a reading in brackets for part of the word before it.
    word = word.partition("(")[0]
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
    """Interleave the Japanese morphemes with scanned words, and say which morpheme each span is.

    Where one holds the other, only the longer is kept: 1万2000, and not 1 or 2000.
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
