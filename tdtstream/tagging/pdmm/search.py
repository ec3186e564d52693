"""The PDMM paper's prediction: add the tag that raises P(w|y) most, until none does."""

import math

import numpy as np

from tdtstream.jit import kernel, vector_kernel
from tdtstream.mixture import refine_shares
from tdtstream.tagging.arrays import MAX_GIVEN, Floats, Ints, TagSets
from tdtstream.tagging.pdmm.bags import Bags
from tdtstream.tagging.pdmm.theta import Theta, gather_all

#: In words. P(w|y) is flat near the best shares, so the search needs them only roughly.
_TOLERANCE = 0.1


@kernel
def search(theta: Theta, bags: Bags, even: bool, alpha: float, delta: float) -> TagSets:
    """Each article's tags: PMM's if they are mixed in `even` shares, else PDMM's."""
    articles = len(bags.starts) - 1
    starts = np.zeros(articles + 1, np.int64)
    found = np.empty(articles * MAX_GIVEN, np.int32)
    for article in range(articles):
        first, last = bags.starts[article], bags.starts[article + 1]
        starts[article + 1] = starts[article]
        if first < last:
            likelihoods, counts = gather_all(theta, bags.words[first:last]), bags.counts[first:last]
            if even:
                candidates = np.arange(len(likelihoods), dtype=np.int32)
            else:
                candidates = prune(likelihoods, counts, alpha, delta)
            chosen = found[starts[article] :]
            starts[article + 1] += _grow(likelihoods, counts, candidates, even, alpha, chosen)
    return TagSets(starts, found[: starts[articles]])


@kernel
def prune(likelihoods: Floats, counts: Floats, alpha: float, delta: float) -> Ints:
    """The tags that, with all tags mixed, explain over `delta` times the words of the best one."""
    tags, words = likelihoods.shape
    gamma = np.full(tags, alpha + counts.sum() / tags, np.float32)
    refine_shares(likelihoods, counts, alpha, _TOLERANCE, gamma, np.empty(words + tags, np.float32))
    least = delta * (gamma.max() - alpha)
    return np.array([tag for tag in range(tags) if gamma[tag] - alpha >= least], np.int32)


@kernel
def _grow(
    likelihoods: Floats, counts: Floats, candidates: Ints, even: bool, alpha: float, chosen: Ints
) -> int:
    """Fill `chosen` greedily from `candidates`, and return how many were taken."""
    words, total = len(counts), counts.sum()
    mixed = np.empty((MAX_GIVEN, words), np.float32)
    scratch = np.empty(words + MAX_GIVEN, np.float32)
    gamma, kept, best_gamma = np.ones((3, MAX_GIVEN), np.float32)
    best = -np.inf
    for size in range(MAX_GIVEN):
        trial, winner = gamma[: size + 1], -1
        for tag in candidates:
            if tag in chosen[:size]:
                continue
            for word in range(words):
                mixed[size, word] = likelihoods[tag, word]
            if not even:
                for i in range(size):
                    trial[i] = kept[i]
                trial[size] = alpha + total / (2 * size + 1)
                refine_shares(mixed, counts, alpha, _TOLERANCE, trial, scratch)
            score = log_likelihood(mixed, counts, trial, scratch)
            if score > best:
                best, winner = score, tag
                for i in range(size + 1):
                    best_gamma[i] = trial[i]
        if winner < 0:
            return size
        chosen[size] = winner
        kept, best_gamma = best_gamma, kept
        for word in range(words):
            mixed[size, word] = likelihoods[winner, word]
    return MAX_GIVEN


@vector_kernel
def log_likelihood(likelihoods: Floats, counts: Floats, gamma: Floats, scratch: Floats) -> float:
    """log P(w|y) = Σ_v x_v · log Σ_i π_i θ_iv, where π = γ / Σγ."""
    scale = np.float32(1) / gamma.sum()
    for word in range(len(counts)):
        scratch[word] = 0
    for i in range(len(gamma)):
        share = gamma[i] * scale
        for word in range(len(counts)):
            scratch[word] += share * likelihoods[i, word]
    total = 0.0
    for word in range(len(counts)):
        total += counts[word] * math.log(scratch[word])
    return total
