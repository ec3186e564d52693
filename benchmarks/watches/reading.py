"""A plain, slow reading of an article. It shares no code with the product."""

import re
import unicodedata
from functools import cache, cached_property
from itertools import accumulate

from Stemmer import Stemmer
from sudachipy import Dictionary

from benchmarks.speed.bench import Json

#: In capitals these are names, and are looked for only in capitals.
_SMALL_WORDS = {"ALL", "AND", "ANY", "ARE", "CAN", "FOR", "HAS", "ITS", "MAY", "NOW", "THE", "WHO"}
_stem = cache(Stemmer("en").stemWord)
_sudachi = cache(lambda: Dictionary().tokenizer("A"))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


@cache
def _phrase(words: str) -> re.Pattern[str]:
    between = r"[^\w.!?&]+"
    return re.compile(rf"(?<![a-z0-9]){between.join(words.split())}(?![a-z0-9])")


class Reading:
    def __init__(self, article: Json) -> None:
        self._written = f"{article.get('title', '')} .\n{article['text']}"
        self._text = _plain(self._written)

    def has(self, query: str) -> bool:
        """`query` is one word or one quoted phrase."""
        words = _plain(query).strip('"')
        if not words.isascii():
            return words in self._text and any(map(self._is_whole, re.finditer(words, self._text)))
        if query in _SMALL_WORDS:
            lines = (line for line in self._written.splitlines() if not line.isupper())
            return any(re.search(rf"\b{query}\b", line) for line in lines)
        if query.startswith('"'):
            return words.split()[-1] in self._text and bool(_phrase(words).search(self._text))
        return _stem(words) in self._stems

    def _is_whole(self, found: re.Match[str]) -> bool:
        """The manual's rule for Japanese, by which 東京都 is in 東京/都内."""
        word = found[0]
        may_end_inside = len(word) >= 3 and unicodedata.name(word[-1]).startswith("CJK")
        return len(word) >= 5 or (
            found.start() in self._breaks and (may_end_inside or found.end() in self._breaks)
        )

    @cached_property
    def _stems(self) -> set[str]:
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", self._text))
        return set(map(_stem, re.findall("[a-z0-9]+", bare)))

    @cached_property
    def _breaks(self) -> set[int]:
        sentences = re.findall(r"[^。\n]{1,4000}[。\n]?|[。\n]", self._text)
        words = (word.surface() for each in sentences for word in _sudachi().tokenize(each))
        return set(accumulate(map(len, words), initial=0))
