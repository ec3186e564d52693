"""PDMM's by-products: the share of an article that each of its tags has, and its keywords."""

import math

import numpy as np

from tdtstream.jit import kernel
from tdtstream.mixture import exp_digamma, refine_shares
from tdtstream.records.analysed import TermKind
from tdtstream.tagging.arrays import Floats, Ints, TagSets
from tdtstream.tagging.batch import Batch
from tdtstream.tagging.pdmm.bags import Bags
from tdtstream.tagging.pdmm.theta import Theta, gather

KEYWORDS = 5

_TOLERANCE = 0.01
_NUMBER = int(TermKind.NUMBER)


@kernel
def explain(
    theta: Theta, batch: Batch, bags: Bags, chosen: TagSets, alpha: float
) -> tuple[Floats, Ints]:
    """The share of each chosen tag, and each article's keywords: places, padded with -1."""
    articles = len(bags.starts) - 1
    shares = np.empty(len(chosen.tags), np.float32)
    keywords = np.full((articles, KEYWORDS), -1, np.int32)
    for article in range(articles):
        tags = chosen.tags[chosen.starts[article] : chosen.starts[article + 1]]
        if len(tags) == 0:
            continue
        first, last = bags.starts[article], bags.starts[article + 1]
        words, counts = bags.words[first:last], bags.counts[first:last]
        likelihoods = gather(theta, words, tags)
        gamma = np.full(len(tags), alpha + counts.sum() / len(tags), np.float32)
        scratch = np.empty(len(words) + len(tags), np.float32)
        refine_shares(likelihoods, counts, alpha, _TOLERANCE, gamma, scratch)
        total = gamma.sum()
        for i in range(len(tags)):
            shares[chosen.starts[article] + i] = gamma[i] / total
        entropies = _entropies(theta, words, tags, likelihoods, gamma)
        for column, place in enumerate(bags.places[first:last]):
            if batch.kinds[batch.term_starts[article] + place] == _NUMBER:
                entropies[column] = np.inf
        for rank in range(KEYWORDS):
            column = entropies.argmin()
            if entropies[column] < np.inf:
                keywords[article, rank] = bags.places[first + column]
                entropies[column] = np.inf
    return shares, keywords


@kernel
def _entropies(theta: Theta, words: Ints, tags: Ints, likelihoods: Floats, gamma: Floats) -> Floats:
    """The entropy of each word's φ, or infinity if the word speaks for none of the tags.

    Under one tag every entropy would be 0, so the whole collection is a second, equal component.
    """
    entropies = np.full(len(words), np.inf, np.float32)
    weights = np.array([exp_digamma(value) for value in gamma])
    for column, word in enumerate(words):
        total = weighted_logs = largest = 0.0
        top = 0
        for i in range(len(tags)):
            part = weights[i] * likelihoods[i, column]
            total += part
            if part > largest:
                largest, top = part, i
        if likelihoods[top, column] <= max(theta.background[word], theta.floors[tags[top]]):
            continue
        for i in range(len(tags)):
            part = weights[i] * likelihoods[i, column]
            weighted_logs += part * math.log(part)
        if len(tags) == 1:
            part = weights[0] * theta.background[word]
            total += part
            weighted_logs += part * math.log(part)
        entropies[column] = math.log(total) - weighted_logs / total
    return entropies
