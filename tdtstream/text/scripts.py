"""Which script an article is written in."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.text.characters import (
    HIRAGANA,
    KANJI,
    KATAKANA,
    LOWER,
    UNSPACED,
    Codes,
    Table,
    character_table,
    class_of,
    to_codes,
)
from tdtstream.text.languages import CHINESE, ENGLISH, JAPANESE, RULES

#: The language taken for each script. All others count as Latin, and so as English.
_SCRIPTS = {language: rules.script for language, rules in RULES.items() if rules.script}
_CANDIDATES = (ENGLISH, JAPANESE, *_SCRIPTS)
_KANJI_AND_KANA = _CANDIDATES.index(JAPANESE)
#: Text in kanji is Chinese if it has at most one kana to 20 kanji, and at least one kanji in 50 is
#: missing from Japan's character set.
_KANA_RARITY, _FOREIGN_RARITY = 20, 50


def language_of_script(text: str) -> str:
    """The usual language of the script that most of the normalised `text` is written in."""
    if text.isascii():
        return ENGLISH
    votes = np.zeros(len(_CANDIDATES), np.int64)
    kana, kanji = _vote(to_codes(text), character_table(), _candidate_table(), votes)
    winner = _CANDIDATES[votes.argmax()]
    if winner == JAPANESE and kana * _KANA_RARITY <= kanji:
        foreign = sum("\u4e00" <= c <= "\u9fff" and c not in _japanese_kanji() for c in text)
        if foreign * _FOREIGN_RARITY >= kanji:
            return CHINESE
    return winner


@cache
def _candidate_table() -> NDArray[np.uint8]:
    candidates = np.zeros(0x10000, np.uint8)
    for language, (first, last) in _SCRIPTS.items():
        candidates[first : last + 1] = _CANDIDATES.index(language)
    return candidates


@cache
def _japanese_kanji() -> frozenset[str]:
    ideographs = "".join(map(chr, range(0x4E00, 0xA000)))
    return frozenset(ideographs.encode("cp932", "ignore").decode("cp932"))


@kernel
def _vote(
    codes: Codes, table: Table, candidates: NDArray[np.uint8], votes: NDArray[np.int64]
) -> tuple[int, int]:
    """Add each letter to the `votes` of its candidate. Returns the counts of kana and of kanji."""
    kana = kanji = 0
    for code in codes:
        letter = class_of(table, code)
        kana += letter >= KATAKANA
        kanji += letter == KANJI
        # Dense scripts get more votes a character, since each says as much as several Latin
        # letters. Hiragana gets most: it is grammar, so the text is not just quoting a name.
        if letter >= KANJI:
            votes[_KANJI_AND_KANA] += 12 if letter == HIRAGANA else 4
        elif letter >= LOWER and code < len(candidates):
            votes[candidates[code]] += 3 if letter == UNSPACED else 1
    return kana, kanji
