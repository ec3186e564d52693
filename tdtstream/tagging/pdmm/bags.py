"""Articles as bags of the words that a model knows."""

from typing import NamedTuple

import numpy as np

from tdtstream.jit import kernel
from tdtstream.tagging.arrays import Floats, Ints, Selection, Starts, select_rows
from tdtstream.tagging.batch import Batch


class Bags(NamedTuple):
    """Each article's distinct known words, one article after another."""

    starts: Starts
    words: Ints
    counts: Floats
    #: The word's index in the article's `Text.terms`.
    places: Ints

    def select(self, articles: Selection) -> "Bags":
        starts, entries = select_rows(self.starts, articles)
        return Bags(starts, self.words[entries], self.counts[entries], self.places[entries])


@kernel
def count_words(batch: Batch) -> Bags:
    starts = np.zeros(len(batch.term_starts), np.int64)
    words, places = np.empty(len(batch.terms), np.int32), np.empty(len(batch.terms), np.int32)
    counts = np.zeros(len(batch.terms), np.float32)
    kept = 0
    for article in range(len(starts) - 1):
        first = batch.term_starts[article]
        for token in range(batch.token_starts[article], batch.token_starts[article + 1]):
            counts[first + batch.tokens[token]] += 1
        for term in range(first, batch.term_starts[article + 1]):
            words[kept], places[kept], counts[kept] = batch.words[term], term - first, counts[term]
            kept += batch.words[term] >= 0
        starts[article + 1] = kept
    return Bags(starts, words[:kept], counts[:kept], places[:kept])
