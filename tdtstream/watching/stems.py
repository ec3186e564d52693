"""How a query's word finds its inflections: by the term that the analysers would give it."""

from functools import cache

import stopwordsiso

from tdtstream.text.languages import ENGLISH, JAPANESE, RULES
from tdtstream.text.lexicon import DROPPED, term_of
from tdtstream.text.morphemes import Splitter
from tdtstream.text.words import WordReader

_KANA_AND_KANJI_FROM = "\u3040"
_LONGEST_SMALL_WORD = 3

_reader = cache(WordReader)
_splitter = cache(Splitter)


def term_in(language: str, word: str) -> int | None:
    """`word` is normalised and in lower case."""
    if language == JAPANESE and max(word) >= _KANA_AND_KANJI_FROM:
        morphemes = _splitter().split(word)
        return term_of(morphemes[0].normalized_form().lower()) if len(morphemes) == 1 else None
    term, role, *_ = _reader(language).read(0, word)
    return None if role == DROPPED else term


def needs_its_capitals(word: str) -> bool:
    """Whether it is a name, such as WHO, UN or May, that is a small word in some language."""
    plain = word.replace(".", "").lower()
    if word.isupper():
        return plain in _small_words()
    return word.istitle() and plain in RULES[ENGLISH].homographs.split()


@cache
def _small_words() -> frozenset[str]:
    published = stopwordsiso.stopwords(stopwordsiso.langs())
    short = (word for word in published if len(word) <= _LONGEST_SMALL_WORD)
    return frozenset((*short, *(RULES[ENGLISH].stop_words or "").split()))
