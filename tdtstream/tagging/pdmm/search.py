"""The PDMM paper's prediction: add the tag that raises P(w|y) most, until none does."""

import math

import numpy as np

from tdtstream.jit import inlined, kernel, vector_kernel
from tdtstream.mixture import refine_shares
from tdtstream.tagging.arrays import MAX_GIVEN, Floats, Ints, TagSets
from tdtstream.tagging.pdmm.bags import Bags
from tdtstream.tagging.pdmm.theta import Theta, gather_all

#: Shares are refined until none moves by this many words. P(w|y) is flat near the best shares, so
#: the search needs them only roughly.
_TOLERANCE = 0.1
#: A smaller rise in log P(w|y) may be only rounding.
_LEAST_GAIN = 1e-4
_ROOT_HALF_BITS = int(np.float32(math.sqrt(0.5)).view(np.int32))
_LOG_2 = math.log(2)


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
    # The chosen tags' rows of `likelihoods`, and then that of the candidate on trial.
    mixed = np.empty((MAX_GIVEN, words), np.float32)
    scratch = np.empty(2 * words + MAX_GIVEN, np.float32)
    gamma, kept, best_gamma = np.ones((3, MAX_GIVEN), np.float32)
    taken = np.zeros(len(likelihoods), np.bool_)
    best = -np.inf
    for size in range(MAX_GIVEN):
        trial, winner = gamma[: size + 1], -1
        for tag in candidates:
            if taken[tag]:
                continue
            _copy(likelihoods[tag], mixed[size])
            if not even:
                _copy(kept, trial)
                trial[size] = alpha + total / (2 * size + 1)
                refine_shares(mixed, counts, alpha, _TOLERANCE, trial, scratch)
            score = log_likelihood(mixed, counts, trial, scratch)
            if score > best + _LEAST_GAIN:
                best, winner = score, tag
                _copy(gamma, best_gamma)
        if winner < 0:
            return size
        chosen[size], taken[winner] = winner, True
        _copy(best_gamma, kept)
        _copy(likelihoods[winner], mixed[size])
    return MAX_GIVEN


@inlined
def _copy(source: Floats, target: Floats) -> None:
    # Slice assignment is several times slower, both to compile and to run.
    for index in range(len(target)):
        target[index] = source[index]


@vector_kernel
def log_likelihood(likelihoods: Floats, counts: Floats, gamma: Floats, scratch: Floats) -> float:
    """log P(w|y) = Σ_v x_v · log Σ_i π_i θ_iv, where π = γ / Σγ. `scratch` has two rows' room."""
    words = len(counts)
    mixture, exponents = scratch[:words], scratch[words:]
    scale = np.float32(1) / gamma.sum()
    for word in range(words):
        mixture[word] = 0
    for i in range(len(gamma)):
        share = gamma[i] * scale
        for word in range(words):
            mixture[word] += share * likelihoods[i, word]
    # Calls to the C library's logarithm would be most of the search. This one runs as SIMD:
    # log(2^e · m) = e · log 2 + 2 · atanh((m - 1) / (m + 1)), with m between √½ and √2.
    bits = mixture.view(np.int32)
    for word in range(words):
        exponent = np.int32(bits[word] - _ROOT_HALF_BITS) >> 23
        bits[word] -= exponent << 23
        exponents[word] = np.int32(exponent)
    total = 0.0
    for word in range(words):
        z = (mixture[word] - 1.0) / (mixture[word] + 1.0)
        atanh = z * (1 + z * z * (1 / 3 + z * z * (1 / 5 + z * z * (1 / 7))))
        total += counts[word] * (exponents[word] * _LOG_2 + 2 * atanh)
    return total
