"""Reads the words that the scanner finds: clitics, stop words, numbers and stems."""

import re
import unicodedata
from string import ascii_lowercase

import stopwordsiso
from Stemmer import Stemmer

from tdtstream.text.languages import ENGLISH, JAPANESE, RULES, Rules
from tdtstream.text.lexicon import (
    NOTHING,
    NOUN,
    NUMBER,
    STOP_WORD,
    STOP_WORD_IN_LOWER_CASE,
    WORD,
    Entry,
    term_of,
)
from tdtstream.text.limits import LONGEST_WORD

#: Only the short words of a published stop list are used, since its longer ones include words that
#: matter in news ("trabajo", "état"). The weighting of terms discounts long function words.
LONGEST_STOP_WORD = 3
#: Short words in those lists that matter in news, too.
_SHORT_NEWS = {"мир", "дом", "мор", "قوة", "sex"}

#: Left out of a term, so that U.S. and US, or F-35 and F35, are one.
_PUNCTUATION = re.compile(r"[-'&\u200c]|(?<=[a-z])ー|(?<!\d)\.")
_ACCENTS = re.compile("[\u0300-\u036f]")


class WordReader:
    """Applies one language's rules. In Japanese text, what is not Japanese is read as English."""

    def __init__(self, language: str) -> None:
        #: Goes into each word's key, so that the lexicon keeps languages apart. It is negative,
        #: and so differs from all of Sudachi's ids.
        self.sense = -int.from_bytes(language.encode())
        if language == JAPANESE:
            language = ENGLISH
        self._rules = rules = RULES.get(language, Rules())
        stop_words = rules.stop_words or _published(language)
        self._roles = (
            dict.fromkeys(ascii_lowercase, STOP_WORD_IN_LOWER_CASE)
            | dict.fromkeys([*stop_words, *rules.function_words.split()], STOP_WORD)
            | dict.fromkeys(rules.homographs.split(), STOP_WORD_IN_LOWER_CASE)
        )
        self._usual_role = NOUN if rules.capitalised_nouns else WORD
        self._clitics = re.compile(rules.clitics)
        separator = "," if rules.decimal_point else r"\."
        self._thousands = re.compile(separator + r"(?=(?:\d\d,)*\d{3}(?!\d))")
        try:
            self._stem = Stemmer(rules.stemmer or language, maxCacheSize=0).stemWord
        except KeyError:
            self._stem = str

    def read(self, word: str) -> Entry:
        """`word` is normalised and case-folded."""
        if len(word) > LONGEST_WORD:
            return NOTHING
        if word.isalpha():
            return self._term(word), self._roles.get(word, self._usual_role), 0, len(word), 0
        if "://" in word or word.endswith(self._rules.stop_endings):
            return NOTHING

        first, last = 0, len(word)
        if "'" in word and (match := self._clitics.fullmatch(word)):
            word, (first, last) = match[1], match.span(1)
        if word[0].isdigit():
            if "," in word or not self._rules.decimal_point:
                word = self._thousands.sub("", word).replace(",", ".")
            if word.replace(".", "").isdigit():
                return term_of(plain_number(word)), NUMBER, first, last, 0
        # The scanner leaves out the last period of "U.S.".
        ending = ord(".") if word[1:2] == "." and word[0].isalpha() else 0
        role = self._roles.get(word, self._usual_role)
        return self._term(_PUNCTUATION.sub("", word)), role, first, last, ending

    def _term(self, word: str) -> int:
        if self._rules.ignore_accents and not word.isascii():
            word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
        return term_of(self._stem(word) or word)


def _published(language: str) -> list[str]:
    listed = stopwordsiso.stopwords(language) - _SHORT_NEWS
    return [word for word in listed if len(word) <= LONGEST_STOP_WORD]


def plain_number(number: str) -> str:
    """One form for 3.50 and 3.5, and for 2.0 and 2."""
    return number.rstrip("0").removesuffix(".") if number.count(".") == 1 else number
