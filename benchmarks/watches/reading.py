"""A plain, slow reading of an article. It shares no code with the product."""

import re
import unicodedata
from functools import cache, cached_property
from itertools import accumulate

from Stemmer import Stemmer
from sudachipy import Dictionary

from benchmarks.speed.bench import Json

_stem = cache(Stemmer("en").stemWord)
_sudachi = cache(lambda: Dictionary().tokenizer("A"))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


@cache
def _phrase(words: str) -> re.Pattern[str]:
    between = r"[^a-z0-9.!?&]+"
    return re.compile(rf"(?<![a-z0-9]){between.join(words.split())}(?![a-z0-9])")


class Reading:
    def __init__(self, article: Json) -> None:
        self._text = _plain(f"{article.get('title', '')} .\n{article['text']}")

    def has(self, query: str) -> bool:
        """`query` is one word or one quoted phrase."""
        words = _plain(query).strip('"')
        if not words.isascii():
            return any(
                found.start() in self._breaks and found.end() in self._breaks
                for found in re.finditer(words, self._text)
            )
        if query.startswith('"'):
            return words.split()[-1] in self._text and bool(_phrase(words).search(self._text))
        return _stem(words) in self._stems

    @cached_property
    def _stems(self) -> set[str]:
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", self._text))
        return set(map(_stem, re.findall("[a-z0-9]+", bare)))

    @cached_property
    def _breaks(self) -> set[int]:
        sentences = re.findall(r"[^。\n]{1,4000}[。\n]?|[。\n]", self._text)
        words = (word.surface() for each in sentences for word in _sudachi().tokenize(each))
        return set(accumulate(map(len, words), initial=0))
