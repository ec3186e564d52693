"""Recognises an article that covers several stories, by PDMM over the topics closest to it."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import table
from tdtstream.detection.engine.layout import Memory
from tdtstream.detection.engine.structure import topic_cosine
from tdtstream.detection.engine.vectors import locate
from tdtstream.jit import kernel
from tdtstream.mixture import fit_shares

#: Topics at least this close to the article are candidates.
MIN_COSINE = 0.2
#: Of two candidates that are closer than this to each other, only the first is.
RELATED = 0.05
#: A story explains at least this share of the article's tokens, and has this many of its terms.
MIN_SHARE, MIN_TERMS = 0.15, 12
ALPHA = 1.0


@kernel
def story_shares(
    memory: Memory, terms: bytes, tokens: bytes, slots: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The article's share in each of `slots`, which are all 0 unless it has several stories."""
    shares = np.zeros(len(slots))
    unrelated = _unrelated(memory, slots)
    size = len(unrelated)
    if size < 2:
        return shares

    listed, order = np.frombuffer(terms, np.uint32), np.frombuffer(tokens, np.uint16)
    counts = np.zeros(len(listed))
    for token in order:
        counts[token] += 1
    # The last component is the stream at large, which takes the words that no story explains.
    likelihoods, held = np.zeros((len(listed), size + 1)), np.zeros(size)
    vocabulary, stream_tokens = memory.terms, memory.totals[0]["tokens"]
    for word in range(len(listed)):
        holders = vocabulary[table.find(vocabulary, listed[word] + 1)]["holders"]
        likelihoods[word, size] = (holders + 0.5) / (stream_tokens + 1)
    for k in range(size):
        slot = slots[unrelated[k]]
        profile, topic_tokens = memory.profiles[slot], memory.topics[slot]["tokens"]
        for word in range(len(listed)):
            at = locate(profile, listed[word])
            if at >= 0:
                likelihoods[word, k] = profile[at]["count"] / topic_tokens
                held[k] += 1

    gamma = fit_shares(likelihoods, counts, ALPHA)
    stories, total = 0, 0.0
    for k in range(size):
        if gamma[k] - ALPHA >= MIN_SHARE * len(order) and held[k] >= MIN_TERMS:
            shares[unrelated[k]] = gamma[k]
            stories, total = stories + 1, total + gamma[k]
    for i in range(len(shares)):
        shares[i] = shares[i] / total if stories > 1 else 0.0
    return shares


@kernel
def _unrelated(memory: Memory, slots: NDArray[np.int64]) -> NDArray[np.int64]:
    """The positions of those slots that are unlike all the earlier ones kept."""
    kept = np.empty(len(slots), np.int64)
    size = 0
    for i in range(len(slots)):
        apart = True
        for j in kept[:size]:
            apart = apart and topic_cosine(memory, slots[i], slots[j]) < RELATED
        kept[size] = i
        size += apart
    return kept[:size]
