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

#: The longer words of the published stop lists include news ("trabajo", "état"). Frequent function
#: words are short, and the weighting of terms deals with the rest.
_LONGEST_STOP_WORD = 3
_SHORT_NEWS = {"мир", "дом", "мор", "قوة", "sex"}

#: What variants of one word differ in: U.S. and US, F-35 and F35.
_PUNCTUATION = re.compile(r"[-'&\u200c]|(?<=[a-z])ー|(?<!\d)\.")
_ACCENTS = re.compile("[\u0300-\u036f]")


class WordReader:
    """Applies one language's rules. In Japanese text, what is not Japanese is read as English."""

    def __init__(self, language: str) -> None:
        #: Tells this language's words from those of others in the lexicon.
        self.sense = -int.from_bytes(language.encode())
        if language == JAPANESE:
            language = ENGLISH
        self._rules = rules = RULES.get(language, Rules())
        stop_words = rules.stop_words.split() if rules.stop_words else _published(language)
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

    def read(self, _row: int, word: str) -> Entry:
        """A `lexicon.Reader`."""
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
    return [word for word in listed if len(word) <= _LONGEST_STOP_WORD]


def plain_number(number: str) -> str:
    """One form for 3.50 and 3.5, and for 2.0 and 2."""
    return number.rstrip("0").removesuffix(".") if number.count(".") == 1 else number
