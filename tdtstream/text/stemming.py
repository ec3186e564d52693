"""Reads the words that the scanner finds: clitics, stop words, numbers and stems."""

import re
import unicodedata
from string import ascii_lowercase

from Stemmer import Stemmer

from tdtstream.text.languages import CHINESE, ENGLISH, JAPANESE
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
from tdtstream.text.stop_words import ENGLISH_HOMOGRAPHS, stop_words

#: Anything longer is a key, a hash or an accident.
LONGEST_WORD = 64

_DECIMAL_POINT = {ENGLISH, CHINESE, "ar", "ga", "he", "hi", "ko", "ne", "ta", "th"}
_CAPITALISED_NOUNS = {"de", "lb"}
_STEMMED_AS = {"bs": "sr", "hr": "sr", "ms": "id"}

#: The first group is the word without what an apostrophe attaches to it.
_ELISION = re.compile(r"(?:(?:[cdjlmnst]|un|quest|\w*qu|\w*ll)')?(.+)")
_CLITICS = {
    "ca": _ELISION,
    "fr": _ELISION,
    "it": _ELISION,
    "tr": re.compile(r"([^']+).*"),
}
_ENGLISH_CLITICS = re.compile(r"(.+?)(?:'(?:s|d|m|ll|re|ve))*")
_PUNCTUATION = re.compile(r"[-'&\u200c]|(?<=[a-z])ー|(?<!\d)\.")
_ACCENTS = re.compile("[\u0300-\u036f]")


class WordReader:
    """The rules of one language. In Japanese text, what is not Japanese is read as English."""

    def __init__(self, language: str) -> None:
        #: Tells this language's words from those of others in the lexicon.
        self.sense = -int.from_bytes(language.encode())
        if language == JAPANESE:
            language = ENGLISH
        self._english = language == ENGLISH
        self._roles = dict.fromkeys(ascii_lowercase, STOP_WORD_IN_LOWER_CASE)
        self._roles |= dict.fromkeys(stop_words(language), STOP_WORD)
        if self._english:
            self._roles |= dict.fromkeys(ENGLISH_HOMOGRAPHS, STOP_WORD_IN_LOWER_CASE)
        self._clitics = _CLITICS.get(language, _ENGLISH_CLITICS)
        self._role = NOUN if language in _CAPITALISED_NOUNS else WORD
        self._decimal_comma = language not in _DECIMAL_POINT
        thousands = r"\." if self._decimal_comma else ","
        self._thousands = re.compile(thousands + r"(?=(?:\d\d,)*\d{3}(?!\d))")
        try:
            self._stem = Stemmer(_STEMMED_AS.get(language, language), 0).stemWord
        except KeyError:
            self._stem = str

    def read(self, _row: int, word: str) -> Entry:
        if len(word) > LONGEST_WORD:
            return NOTHING
        if word.isalpha():
            return self._term(word), self._roles.get(word, self._role), 0, len(word), 0
        if "://" in word or (self._english and word.endswith("n't")):
            return NOTHING

        first, last = 0, len(word)
        if "'" in word and (match := self._clitics.fullmatch(word)):
            word, (first, last) = match[1], match.span(1)
        if word[0].isdigit():
            if "," in word or self._decimal_comma:
                word = self._thousands.sub("", word).replace(",", ".")
            if word.replace(".", "").isdigit():
                return term_of(plain_number(word)), NUMBER, first, last, 0
        ending = ord(".") if word[1:2] == "." and word[0].isalpha() else 0
        role = self._roles.get(word, self._role)
        return self._term(_PUNCTUATION.sub("", word)), role, first, last, ending

    def _term(self, word: str) -> int:
        if self._english and not word.isascii():
            word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
        return term_of(self._stem(word) or word)


def plain_number(number: str) -> str:
    """One form for 3.50 and 3.5, and for 2.0 and 2."""
    return number.rstrip("0").removesuffix(".") if number.count(".") == 1 else number
