"""An endless stream of news, made from real articles.

The stream is the real corpus over and over, each time as a new *edition* with other words:

- The commonest words stay, so stop words and sentences work as before.
- A word that is in only one or two articles becomes a word never seen before, so the vocabulary
  grows without end.
- Every other word, and every number, changes places with one of about the same frequency.

So each edition has the real word distribution, article lengths, stories and reprints, and tells
other stories than the rest. Words that go together in one edition do not in the next, so a topic
has fewer near rivals than it would in a real stream of this size.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from string import ascii_lowercase

import numpy as np

from benchmarks.speed.bench import Json

_WORD = re.compile(r"([A-Za-z]+|[0-9]+)")
_KEPT_WORDS = 150
_RARE_ARTICLES = 2
#: A word may change places with another whose rank is within about this factor.
_BAND = 1.5
_FIRST_DATE = 1_700_000_000
_DAY = 86_400
_LETTERS = str.maketrans("0123456789", ascii_lowercase[:10])


class Editions:
    def __init__(self, articles: Sequence[Json]) -> None:
        #: Numbers every distinct word, and every run of characters between words.
        pieces: dict[str, int] = defaultdict(count().__next__)
        frequencies: Counter[str] = Counter()
        self._articles = []
        for article in articles:
            title, text = (_WORD.split(article.get(key, "")) for key in ("title", "text"))
            frequencies.update({word.lower() for word in title[1::2] + text[1::2]})
            self._articles.append(
                [np.array([pieces[piece] for piece in part], np.int32) for part in (title, text)]
            )
        self._pieces = list(pieces)

        ranked = sorted(frequencies, key=lambda word: (-frequencies[word], word))
        self._rare: list[str] = []
        self._bands: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for rank, word in enumerate(ranked[_KEPT_WORDS:], _KEPT_WORDS):
            if frequencies[word] <= _RARE_ARTICLES and word.isalpha():
                self._rare.append(word)
            else:
                self._bands[int(np.log(rank) / np.log(_BAND)), word.isalpha()].append(word)

    def stream(self, per_day: float, first_edition: int = 0, skipped: int = 0) -> Iterator[Json]:
        """Articles at an even pace, dated as if `skipped` others had come before them."""
        numbers = count(skipped)
        for edition in count(first_edition):
            spellings = self._spellings(edition)
            for index, (title, text) in enumerate(self._articles):
                yield {
                    "id": f"{edition}-{index}",
                    "published_at": _FIRST_DATE + round(next(numbers) * _DAY / per_day),
                    "title": "".join(spellings[title].tolist()),
                    "text": "".join(spellings[text].tolist()),
                    "lang": "en",
                }

    def _spellings(self, edition: int) -> np.ndarray:
        random = np.random.default_rng(edition)
        # The last letter keeps the stemmer from taking the new ending off again.
        ending = f"q{str(edition).translate(_LETTERS)}x"
        swaps = {word: word + ending for word in self._rare}
        for band in self._bands.values():
            swaps.update(zip(band, random.permutation(band).tolist(), strict=True))

        def respell(piece: str) -> str:
            word = swaps.get(piece.lower(), piece)
            if word is piece or piece.islower():
                return word
            return word.upper() if piece.isupper() else word.capitalize()

        return np.array([respell(piece) for piece in self._pieces], object)
