"""Articles as bags of the words that a model knows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import Floats, Ints, Starts, select_rows


class Vocabulary(NamedTuple):
    """The terms seen in training. A *word* is a term's place among them."""

    #: Ascending.
    terms: NDArray[np.uint32]
    #: Terms are hashes, so equal slices of their range hold about one each. Where each begins.
    buckets: Ints

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Vocabulary":
        terms = np.unique(np.frombuffer(b"".join(text.terms for text in texts), np.uint32))
        size = np.uint64(max(len(terms), 1))
        buckets = np.searchsorted(terms * size >> np.uint64(32), np.arange(size + 1))
        return cls(terms, buckets.astype(np.int32))

    def bags(self, texts: Sequence[Text]) -> "Bags":
        sizes = [(len(text.terms) // 4, len(text.tokens) // 2, text.title_tokens) for text in texts]
        return _count_words(
            self.terms,
            self.buckets,
            np.frombuffer(b"".join([text.terms for text in texts]), np.uint32),
            np.frombuffer(b"".join([text.tokens for text in texts]), np.uint16),
            np.array(sizes, np.int64).reshape(-1, 3),
        )


class Bags(NamedTuple):
    """Each article's distinct known words, one article after another."""

    starts: Starts
    words: Ints
    counts: Floats
    #: The word's index in the article's `Text.terms`.
    places: Ints

    def select(self, articles: NDArray[np.int64]) -> "Bags":
        starts, entries = select_rows(self.starts, articles)
        return Bags(starts, self.words[entries], self.counts[entries], self.places[entries])


@kernel
def _count_words(
    known: NDArray[np.uint32],
    buckets: Ints,
    terms: NDArray[np.uint32],
    tokens: NDArray[np.uint16],
    sizes: NDArray[np.int64],
) -> Bags:
    starts = np.zeros(len(sizes) + 1, np.int64)
    words, places = np.empty(len(terms), np.int32), np.empty(len(terms), np.int32)
    counts = np.zeros(len(terms), np.float32)
    first_term = first_token = kept = 0
    for article in range(len(sizes)):
        term_count, token_count = sizes[article, 0], sizes[article, 1]
        for token in tokens[first_token : first_token + token_count]:
            counts[first_term + token] += 1
        for place in range(term_count):
            word = _find(known, buckets, terms[first_term + place])
            if word >= 0:
                words[kept], places[kept], counts[kept] = word, place, counts[first_term + place]
                kept += 1
        starts[article + 1] = kept
        first_term += term_count
        first_token += token_count
    return Bags(starts, words[:kept], counts[:kept], places[:kept])


@kernel
def _find(known: NDArray[np.uint32], buckets: Ints, term: np.uint32) -> int:
    bucket = np.int64(term) * (len(buckets) - 1) >> 32
    for word in range(buckets[bucket], buckets[bucket + 1]):
        if known[word] == term:
            return word
    return -1
