"""Articles as TF-IDF vectors. A *feature* is a word, or a pair of words that are neighbours."""

import math
from typing import NamedTuple

import numpy as np

from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind
from tdtstream.tagging.arrays import Floats, Hashes, Ints, Starts, read_only, rows_of
from tdtstream.tagging.batch import Batch, Vocabulary

#: What a token counts in the title.
_TITLE = 3.0
#: In the body, the first token counts 2, the one this far in 1.5, and later ones nearer 1.
_LEAD_TOKENS = 20
_PAIR_SCALE = 0.5
_NUMBER_SCALE = 0.3
_MIN_PAIR_ARTICLES = 3
#: Vectors are divided by their length to this power. Under 1, a longer text is more evidence.
_LENGTH_POWER = 0.7

_NUMBER = int(TermKind.NUMBER)


class Vectors(NamedTuple):
    starts: Starts
    features: Ints
    values: Floats
    #: Each article's length before it was normalised.
    lengths: Floats


class Features(NamedTuple):
    """Words keep their numbers, and pairs follow them."""

    pair_hashes: Hashes
    pair_buckets: Ints
    #: The weight of each feature, and last that of an unknown word.
    scales: Floats

    @classmethod
    def learn(cls, batch: Batch, words: int) -> "Features":
        in_article = np.unique((rows_of(batch.token_starts) << 32) + _hash_pairs(batch))
        hashes, articles = np.unique(in_article.astype(np.uint32), return_counts=True)
        pairs = Vocabulary.of(hashes[articles >= _MIN_PAIR_ARTICLES])

        def scaled(scales: Floats) -> "Features":
            return read_only(cls(*pairs, scales.astype(np.float32)))

        size = words + len(pairs.hashes) + 1
        plain = scaled(np.ones(size, np.float32)).vectors(batch)
        frequencies = np.bincount(plain.features, minlength=size)
        # Only the root of the IDF, since each tag's SVM has feature weights of its own.
        scales = np.sqrt(1 + np.log(len(plain.starts) / (frequencies + 1)))
        scales[words:-1] *= _PAIR_SCALE
        return scaled(scales / scaled(scales).vectors(batch).lengths.mean())

    def vectors(self, batch: Batch) -> Vectors:
        pairs = Vocabulary(self.pair_hashes, self.pair_buckets).look_up(_hash_pairs(batch))
        return _weigh(batch, pairs, len(self.scales) - 1 - len(self.pair_hashes), self.scales)


@kernel
def _hash_pairs(batch: Batch) -> Hashes:
    """For each token, a hash of it and the one before."""
    hashes = np.empty(len(batch.tokens), np.uint32)
    for article in range(len(batch.title_tokens)):
        previous = 0
        for token in range(batch.token_starts[article], batch.token_starts[article + 1]):
            term = int(batch.terms[batch.term_starts[article] + batch.tokens[token]])
            hashes[token] = (previous * 0x1E3779B1 + term) & 0xFFFFFFFF
            previous = term
    return hashes


@inlined
def _emphasis(position: int, title_tokens: int) -> float:
    if position < title_tokens:
        return _TITLE
    return 1 + _LEAD_TOKENS / (_LEAD_TOKENS + position - title_tokens)


@kernel
def _weigh(batch: Batch, pairs: Ints, first_pair: int, scales: Floats) -> Vectors:
    articles, room = len(batch.title_tokens), len(batch.terms) + len(batch.tokens)
    starts, lengths = np.zeros(articles + 1, np.int64), np.zeros(articles, np.float32)
    features, values = np.empty(room, np.int32), np.empty(room, np.float32)
    # Each term's entry starts a linked list of the pairs that end in it, for finding a repeat.
    chain = np.empty(room, np.int32)
    for article in range(articles):
        start, first_term = starts[article], batch.term_starts[article]
        terms = batch.term_starts[article + 1] - first_term
        for place in range(terms):
            features[start + place] = batch.words[first_term + place]
            values[start + place], chain[start + place] = 0, -1
        end = start + terms
        for token in range(batch.token_starts[article], batch.token_starts[article + 1]):
            emphasis = _emphasis(token - batch.token_starts[article], batch.title_tokens[article])
            entry = start + batch.tokens[token]
            values[entry] += emphasis
            if pairs[token] >= 0:
                end = _add_pair(
                    features, values, chain, entry, end, first_pair + pairs[token], emphasis
                )
        kept, squares = start, 0.0
        for entry in range(start, end):
            # An unknown word, numbered -1, has no entry but still dilutes the known ones.
            value = math.log(values[entry] + np.float32(1)) * scales[features[entry]]
            if entry - start < terms and batch.kinds[first_term + entry - start] == _NUMBER:
                value *= _NUMBER_SCALE
            squares += value * value
            features[kept], values[kept] = features[entry], value
            kept += features[entry] >= 0
        starts[article + 1], lengths[article] = kept, math.sqrt(squares)
        shrink = lengths[article] ** -_LENGTH_POWER
        for entry in range(start, kept):
            values[entry] *= shrink
    return Vectors(starts, features[: starts[articles]], values[: starts[articles]], lengths)


@inlined
def _add_pair(
    features: Ints, values: Floats, chain: Ints, entry: int, end: int, pair: int, emphasis: float
) -> int:
    """Count `pair` in the chain from `entry`, and return the new end of the entries."""
    while chain[entry] >= 0:
        entry = chain[entry]
        if features[entry] == pair:
            values[entry] += emphasis
            return end
    chain[entry] = end
    features[end], values[end], chain[end] = pair, emphasis, -1
    return end + 1
