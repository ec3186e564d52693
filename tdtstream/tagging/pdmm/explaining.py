"""PDMM's by-products: the share of an article that each of its tags has, and its keywords."""

import math

import numpy as np

from tdtstream.jit import inlined, kernel
from tdtstream.mixture import TOLERANCE, exp_digamma, refine_shares
from tdtstream.records.analysed import TermKind
from tdtstream.tagging.arrays import Floats, Ints, TagSets
from tdtstream.tagging.batch import Batch
from tdtstream.tagging.pdmm.bags import Bags
from tdtstream.tagging.pdmm.theta import Theta, gather

KEYWORDS = 5

_NUMBER = int(TermKind.NUMBER)


@kernel
def explain(
    theta: Theta, batch: Batch, bags: Bags, chosen: TagSets, alpha: float
) -> tuple[Floats, Ints]:
    """The share of each chosen tag, and each article's keywords.

    A keyword is an index into the article's `Text.terms`. A row with too few is padded with -1.
    """
    articles = len(bags.starts) - 1
    shares = np.empty(len(chosen.tags), np.float32)
    keywords = np.full((articles, KEYWORDS), -1, np.int32)
    lowest = np.empty(KEYWORDS, np.float32)
    for article in range(articles):
        tags = chosen.tags[chosen.starts[article] : chosen.starts[article + 1]]
        if len(tags) == 0:
            continue
        first, last = bags.starts[article], bags.starts[article + 1]
        words, counts = bags.words[first:last], bags.counts[first:last]
        likelihoods = gather(theta, words, tags)
        gamma = np.full(len(tags), alpha + counts.sum() / len(tags), np.float32)
        scratch = np.empty(len(words) + len(tags), np.float32)
        refine_shares(likelihoods, counts, alpha, TOLERANCE, gamma, scratch)
        total, weights = gamma.sum(), scratch
        for i in range(len(tags)):
            shares[chosen.starts[article] + i] = gamma[i] / total
            weights[i] = exp_digamma(gamma[i])
        lowest[:] = np.inf
        for column in range(len(words)):
            place = bags.places[first + column]
            if batch.kinds[batch.term_starts[article] + place] != _NUMBER:
                entropy = _entropy(theta, words[column], tags, likelihoods[:, column], weights)
                _keep_lowest(lowest, keywords[article], entropy, place)
    return shares, keywords


@inlined
def _entropy(theta: Theta, word: int, tags: Ints, likelihoods: Floats, weights: Floats) -> float:
    """The entropy of a word's φ, or infinity if the word speaks for none of the tags.

    With only one tag every entropy would be 0. So then the whole collection's word distribution
    serves as a second component, with the same weight.
    """
    top = 0
    for i in range(1, len(tags)):
        if weights[i] * likelihoods[i] > weights[top] * likelihoods[top]:
            top = i
    if likelihoods[top] <= max(theta.background[word], theta.floors[tags[top]]):
        return math.inf
    # Relative to the top part, whose own logarithm is then 0.
    total, weighted_logs = 1.0, 0.0
    for i in range(len(tags)):
        if i != top:
            part = weights[i] * likelihoods[i] / (weights[top] * likelihoods[top])
        elif len(tags) == 1:
            part = theta.background[word] / likelihoods[top]
        else:
            continue
        total += part
        weighted_logs += part * math.log(part)
    return math.log(total) - weighted_logs / total


@inlined
def _keep_lowest(lowest: Floats, places: Ints, entropy: float, place: int) -> None:
    rank = len(lowest) - 1
    if entropy < lowest[rank]:
        while rank and entropy < lowest[rank - 1]:
            lowest[rank], places[rank] = lowest[rank - 1], places[rank - 1]
            rank -= 1
        lowest[rank], places[rank] = entropy, place
