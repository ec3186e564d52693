"""The tools that the product is compared with. Each function gives seconds for one article."""

from collections import Counter
from collections.abc import Sequence
from multiprocessing import get_context

import numpy as np

from benchmarks.speed.bench import Json, seconds_each, timed, whole_text
from tdtstream.records.analysed import TermKind
from tdtstream.settings import Settings
from tdtstream.text import TextAnalyser

#: River would take minutes on a whole stream. It is no slower at the start, with few clusters.
RIVER_ARTICLES = 3000
#: Sudachi refuses more than 49,149 bytes at once.
_SUDACHI_CHARACTERS = 12_000


def river(articles: Sequence[Json]) -> float:
    """TextClust with its automatic radius, on our own terms without the numbers.

    Only `learn_one` is timed: not the tokenising, nor asking which cluster an article is in.
    """
    from river.cluster import TextClust

    analyser = TextAnalyser(Settings().text)
    bags = []
    for article in articles[:RIVER_ARTICLES]:
        text = analyser.analyse(article.get("title", ""), article.get("text", ""), "en")
        terms = np.frombuffer(text.terms, "<u4").tolist()
        tokens = np.frombuffer(text.tokens, "<u2").tolist()
        bags.append(Counter(terms[i] for i in tokens if text.kinds[i] != TermKind.NUMBER))
    return seconds_each(TextClust(auto_r=True).learn_one, bags)


def vectoriser(articles: Sequence[Json]) -> float:
    """scikit-learn's TfidfVectorizer with its defaults, on strings already in memory."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [whole_text(article) for article in articles]
    seconds, _ = timed(lambda: TfidfVectorizer().fit_transform(texts))
    return seconds / len(texts)


def sudachi(articles: Sequence[Json], cores: int) -> float:
    """Sudachi with its defaults, splitting text and giving normalised forms, on every core.

    Each process times its own share, so starting it and sending it the text are left out.
    """
    texts = [whole_text(article) for article in articles]
    with get_context("spawn").Pool(cores) as pool:
        shares = pool.map(_sudachi_seconds, [texts[first::cores] for first in range(cores)], 1)
    return sum(shares) / cores / len(texts)


def _sudachi_seconds(texts: list[str]) -> float:
    from sudachipy import Dictionary

    tokenizer = Dictionary().tokenizer()

    def split(text: str) -> list[str]:
        return [
            morpheme.normalized_form()
            for start in range(0, len(text), _SUDACHI_CHARACTERS)
            for morpheme in tokenizer.tokenize(text[start : start + _SUDACHI_CHARACTERS])
        ]

    return seconds_each(split, texts) * len(texts)
