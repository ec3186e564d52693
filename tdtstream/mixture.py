"""PDMM's variational Bayes: how much of an article each of several word distributions explains.

From Sato and Nakagawa. With word probabilities θ and a Dirichlet(α) prior on the shares, iterate

    φ_ni ∝ θ_{i,w_n} · exp Ψ(γ_i)        γ_i = α + Σ_n φ_ni

The article's shares are then γ / Σγ.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel, vector_kernel

Floats = NDArray[np.floating[Any]]

#: Iteration stops when no γ moves by more than this many words.
TOLERANCE = 1e-3
MAX_ITERATIONS = 200


@kernel
def fit_shares(
    likelihoods: NDArray[np.float64], counts: NDArray[np.float64], alpha: float
) -> NDArray[np.float64]:
    """γ for an article, from each distinct word's count and its probability in each component."""
    words, components = likelihoods.shape
    gamma = np.full(components, alpha + counts.sum() / components)
    by_component = np.ascontiguousarray(likelihoods.T)
    refine_shares(by_component, counts, alpha, TOLERANCE, gamma, np.empty(words + components))
    return gamma


@vector_kernel
def refine_shares(
    likelihoods: Floats,
    counts: Floats,
    alpha: float,
    tolerance: float,
    gamma: Floats,
    scratch: Floats,
) -> None:
    """Iterate `gamma` in place, for callers that fit many mixtures and cannot afford to allocate.

    `likelihoods` has a row for each component, and `scratch` room for a row and a column of it.
    """
    components, words = len(gamma), len(counts)
    ratios, weights = scratch[:words], scratch[words:]
    for _ in range(MAX_ITERATIONS):
        # Tiny, but it keeps a word that no component can produce from dividing by zero.
        for word in range(words):
            ratios[word] = 1e-30
        for i in range(components):
            weights[i] = exp_digamma(gamma[i])
        for i in range(components):
            weight = weights[i]
            for word in range(words):
                ratios[word] += weight * likelihoods[i, word]
        for word in range(words):
            ratios[word] = counts[word] / ratios[word]
        change = 0.0
        for i in range(components):
            explained = gamma.dtype.type(0)
            for word in range(words):
                explained += ratios[word] * likelihoods[i, word]
            updated = alpha + weights[i] * explained
            change = max(change, abs(updated - gamma[i]))
            gamma[i] = updated
        if change < tolerance:
            return


@vector_kernel
def exp_digamma(x: float) -> float:
    """exp Ψ(x), to seven digits. From 3 upwards it needs no logarithm or exponential."""
    shift = 0.0
    while x < 3.0:
        shift += 1.0 / x
        x += 1.0
    y = x - 0.5
    r = 1.0 / (y * y)
    series = y * (1.0 + r * (1 / 24 + r * (-37 / 5760 + r * (10313 / 2903040 - r * 0.0031))))
    return series * math.exp(-shift) if shift else series
