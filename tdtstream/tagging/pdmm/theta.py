"""θ, the probability of each word under each tag, and the PDMM paper's three ways to learn it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.mixture import exp_digamma, fit_shares
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging.arrays import Floats, Ints, Starts, TagSets, find_sorted, read_only
from tdtstream.tagging.pdmm.bags import Bags

#: EM stops when a round moves less than this part of the words from one tag to another.
_TOLERANCE = 1e-3
_MAX_ROUNDS = 100


class Theta(NamedTuple):
    """θ_iv = (count_iv + 1) · floor_i. Only the pairs that met in training have a count."""

    #: For each word, its entries in `tags` and `counts`.
    starts: Starts
    #: Ascending within a word.
    tags: Ints
    counts: Floats
    #: For each tag, the probability of a word never seen with it.
    floors: Floats
    #: Each word's share of the whole collection.
    background: Floats


def learn_theta(
    bags: Bags, labels: TagSets, words: int, tags: int, settings: TaggerSettings
) -> Theta:
    from scipy.sparse import csr_array  # Slow to import, and tagging does without it.

    articles = len(bags.starts) - 1
    holds = csr_array((np.ones_like(bags.counts), bags.words, bags.starts), (articles, words))
    ones = np.ones(len(labels.tags), np.float32)
    together = (holds.T @ csr_array((ones, labels.tags, labels.starts), (articles, tags))).tocsr()
    together.sort_indices()
    starts, pair_tags = together.indptr.astype(np.int64), together.indices.astype(np.int32)
    totals = np.bincount(bags.words, bags.counts, words) + 1
    background = (totals / totals.sum()).astype(np.float32)

    def smoothed(counts: Floats) -> Theta:
        floors = 1 / (np.bincount(pair_tags, counts, tags) + words)
        return read_only(Theta(starts, pair_tags, counts, floors.astype(np.float32), background))

    if settings.method == "nbm":
        return smoothed(together.data)
    alpha = settings.alpha if settings.method == "ebm" else 0.0
    pairs = _find_pairs(starts, pair_tags, bags, labels)
    theta = smoothed(np.zeros_like(together.data))
    for _ in range(_MAX_ROUNDS):
        counts = _expected_counts(theta, pairs, bags, labels, alpha)
        moved = np.abs(counts - theta.counts).sum() / 2
        theta = smoothed(counts)
        if moved <= _TOLERANCE * counts.sum():
            break
    return theta


@kernel
def gather(theta: Theta, words: Ints, tags: Ints) -> Floats:
    """θ for some words, with a row for each of `tags`."""
    likelihoods = np.empty((len(tags), len(words)), np.float32)
    for row, tag in enumerate(tags):
        for column, word in enumerate(words):
            pair = find_sorted(theta.tags, theta.starts[word], theta.starts[word + 1], tag)
            count = theta.counts[pair] if pair >= 0 else np.float32(0)
            likelihoods[row, column] = (count + 1) * theta.floors[tag]
    return likelihoods


@kernel
def gather_all(theta: Theta, words: Ints) -> Floats:
    """θ for some words, with a row for every tag."""
    likelihoods = np.empty((len(theta.floors), len(words)), np.float32)
    for tag, floor in enumerate(theta.floors):
        for column in range(len(words)):
            likelihoods[tag, column] = floor
    for column, word in enumerate(words):
        for pair in range(theta.starts[word], theta.starts[word + 1]):
            tag = theta.tags[pair]
            likelihoods[tag, column] = (theta.counts[pair] + 1) * theta.floors[tag]
    return likelihoods


@kernel
def _find_pairs(starts: Starts, tags: Ints, bags: Bags, labels: TagSets) -> Ints:
    """The entry of θ for each article, each of its words, and each of its tags, in that order."""
    size = 0
    for article in range(len(bags.starts) - 1):
        word_count = bags.starts[article + 1] - bags.starts[article]
        size += word_count * (labels.starts[article + 1] - labels.starts[article])
    pairs = np.empty(size, np.int32)
    size = 0
    for article in range(len(bags.starts) - 1):
        for word in bags.words[bags.starts[article] : bags.starts[article + 1]]:
            for tag in labels.tags[labels.starts[article] : labels.starts[article + 1]]:
                pairs[size] = find_sorted(tags, starts[word], starts[word + 1], tag)
                size += 1
    return pairs


@kernel
def _expected_counts(
    theta: Theta, pairs: Ints, bags: Bags, labels: TagSets, alpha: float
) -> Floats:
    """Divide each word among its article's tags: as PMM does, or by VB if `alpha` is not 0."""
    expected = np.zeros(len(theta.counts), np.float32)
    first = 0
    for article in range(len(bags.starts) - 1):
        counts = bags.counts[bags.starts[article] : bags.starts[article + 1]]
        tags = labels.tags[labels.starts[article] : labels.starts[article + 1]]
        if len(tags) == 0:
            continue
        likelihoods = np.empty((len(counts), len(tags)))
        for word in range(len(counts)):
            for i, tag in enumerate(tags):
                pair = pairs[first + word * len(tags) + i]
                likelihoods[word, i] = (theta.counts[pair] + 1) * theta.floors[tag]
        weights = _tag_weights(likelihoods, counts, alpha)
        for word in range(len(counts)):
            total = 0.0
            for i in range(len(tags)):
                total += weights[i] * likelihoods[word, i]
            for i in range(len(tags)):
                expected[pairs[first]] += counts[word] * weights[i] * likelihoods[word, i] / total
                first += 1
    return expected


@kernel
def _tag_weights(
    likelihoods: NDArray[np.float64], counts: Floats, alpha: float
) -> NDArray[np.float64]:
    weights = np.ones(likelihoods.shape[1])
    if alpha:
        for i, gamma in enumerate(fit_shares(likelihoods, counts.astype(np.float64), alpha)):
            weights[i] = exp_digamma(gamma)
    return weights
