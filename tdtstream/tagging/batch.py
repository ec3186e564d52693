"""Analysed texts laid end to end, and looked up in a model's vocabulary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import Hashes, Ints, Starts


class Vocabulary(NamedTuple):
    """Gives each hash that was seen in training a number: its index in `hashes`."""

    #: Ascending.
    hashes: Hashes
    #: The range of hashes is cut into equal buckets that hold about one each. This is the index in
    #: `hashes` at which each bucket begins.
    buckets: Ints

    @classmethod
    def of(cls, hashes: Hashes) -> "Vocabulary":
        known = np.unique(hashes)
        size = max(len(known), 1)
        buckets = np.searchsorted(known.astype(np.int64) * size >> 32, np.arange(size + 1))
        return cls(known, buckets.astype(np.int32))

    def look_up(self, hashes: Hashes) -> Ints:
        """The number of each hash, or -1."""
        return _look_up(self.hashes, self.buckets, hashes)


class Batch(NamedTuple):
    """The arrays of several `Text`s. A *word* is a term's number in the vocabulary."""

    term_starts: Starts
    terms: Hashes
    kinds: NDArray[np.uint8]
    #: For each term. -1 if it is unknown.
    words: Ints
    token_starts: Starts
    tokens: NDArray[np.uint16]
    title_tokens: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[Text], vocabulary: Vocabulary) -> "Batch":
        term_starts, token_starts = [0], [0]
        for text in texts:
            term_starts.append(term_starts[-1] + len(text.kinds))
            token_starts.append(token_starts[-1] + len(text.tokens) // 2)
        terms = all_terms(texts)
        return cls(
            np.array(term_starts),
            terms,
            np.frombuffer(b"".join([text.kinds for text in texts]), np.uint8),
            vocabulary.look_up(terms),
            np.array(token_starts),
            np.frombuffer(b"".join([text.tokens for text in texts]), np.uint16),
            np.array([text.title_tokens for text in texts], np.int64),
        )


def all_terms(texts: Sequence[Text]) -> Hashes:
    return np.frombuffer(bytearray().join([text.terms for text in texts]), np.uint32)


@kernel
def _look_up(known: Hashes, buckets: Ints, hashes: Hashes) -> Ints:
    numbers = np.empty(len(hashes), np.int32)
    for index in range(len(hashes)):
        bucket = np.int64(hashes[index]) * (len(buckets) - 1) >> 32
        numbers[index] = -1
        for number in range(buckets[bucket], buckets[bucket + 1]):
            if known[number] == hashes[index]:
                numbers[index] = number
    return numbers
