"""How a query's word finds its inflections: by the term that the analysers would give it."""

from functools import cache

import stopwordsiso

from tdtstream.text.languages import ENGLISH, ENGLISH_STOP_WORDS, JAPANESE, RULES
from tdtstream.text.lexicon import DROPPED, term_of
from tdtstream.text.morphemes import Splitter
from tdtstream.text.words import LONGEST_STOP_WORD, WordReader

_KANA_AND_KANJI_FROM = "\u3040"

_reader = cache(WordReader)
_splitter = cache(Splitter)


def term_in(language: str, word: str) -> int | None:
    """`word` is normalised and in lower case."""
    if language == JAPANESE and max(word) >= _KANA_AND_KANJI_FROM:
        morphemes = _splitter().split(word)
        return term_of(morphemes[0].normalized_form().lower()) if len(morphemes) == 1 else None
    term, role, *_ = _reader(language).read(word)
    return None if role == DROPPED else term


def needs_its_capitals(word: str) -> bool:
    """Whether it is a name, such as WHO, UN or May, that is a stop word in some language."""
    plain = word.replace(".", "").lower()
    if word.isupper():
        return plain in _stop_words()
    return word.istitle() and plain in RULES[ENGLISH].homographs.split()


@cache
def _stop_words() -> frozenset[str]:
    published = stopwordsiso.stopwords(stopwordsiso.langs())
    return ENGLISH_STOP_WORDS | {word for word in published if len(word) <= LONGEST_STOP_WORD}
