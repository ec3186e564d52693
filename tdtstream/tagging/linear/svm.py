"""A linear SVM for each tag, with squared hinge loss, fitted by dual coordinate descent.

Two things differ from the usual. The bias is fixed at -1, so a text that holds no evidence for a
tag lies on the negative margin, whatever the other tags are. And each tag's features are scaled by
their naive Bayes log odds, so a rare tag is learnt from its telling words and not from the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import vector_kernel
from tdtstream.tagging.arrays import Floats, Selection, Starts, read_only, rows_of, starts_of
from tdtstream.tagging.corpus import Corpus, Progress
from tdtstream.tagging.linear.features import Vectors

_COST = 0.4
#: An error on an article with the tag costs (articles without / articles with) to this power more.
_BALANCE = 0.3
#: How fast an article's weight falls with its age: see `Corpus.recency`.
_RECENCY = 1.0
#: A feature's odds are smoothed as if this many more articles had the tag at its overall rate.
_SMOOTHING = 20.0
#: The squared scale of a feature that says nothing by itself.
_LEAST_SCALE = 0.5
_EPOCHS = 4
#: Smaller weights are dropped. That removes most of the weights, at no cost in quality.
_LEAST_WEIGHT = 0.04
#: Tags are fitted this many at a time, as the lanes of SIMD instructions.
_LANES = 16


class Weights(NamedTuple):
    #: For each feature, its entries in `tags` and `values`.
    starts: Starts
    tags: NDArray[np.uint16]
    values: Floats


def fit_weights(
    corpus: Corpus, vectors: Vectors, features: int, articles: Selection, progress: Progress
) -> Weights:
    """Learn from `articles` alone."""
    labels, tags = corpus.labels.select(articles), len(corpus.names)
    labelled, recency = articles[rows_of(labels.starts)], corpus.recency(_RECENCY)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(articles) for _ in range(_EPOCHS)])
    chosen = np.zeros(len(corpus), np.bool_)
    chosen[articles] = True
    entries = np.repeat(chosen, np.diff(vectors.starts))
    frequencies = np.bincount(vectors.features[entries], minlength=features).astype(np.float32)
    blocks = []
    for first in range(0, tags, _LANES):
        in_block = labels.tags // _LANES == first // _LANES
        signs = np.full((len(corpus), _LANES), -1, np.float32)
        signs[labelled[in_block], labels.tags[in_block] - first] = 1
        positives = (signs > 0).sum(axis=0, dtype=np.float32)
        scales = _scale_features(vectors, signs, frequencies, positives, len(articles))
        balance = ((len(articles) - positives + 1) / (positives + 1)) ** _BALANCE
        costs = _COST * recency[:, None] * np.where(signs > 0, balance, 1)
        weights = _descend(vectors, signs, scales, 0.5 / costs, order).ravel()
        kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
        blocks.append((kept // _LANES, (first + kept % _LANES).astype(np.uint16), weights[kept]))
        progress(min(1, (first + _LANES) / tags))
    rows, columns, values = map(np.concatenate, zip(*blocks, strict=True))
    by_feature = np.argsort(rows, kind="stable")
    starts = starts_of(np.bincount(rows, minlength=features))
    return read_only(Weights(starts, columns[by_feature], values[by_feature]))


def _scale_features(
    vectors: Vectors, signs: Floats, frequencies: Floats, positives: Floats, articles: int
) -> Floats:
    """The squared scale of each feature in each lane. A tag's articles get a length of about 1."""
    with_tag, squares = _sum_positives(vectors, signs, len(frequencies))
    rate = (positives + 0.5) / (articles + 1)
    odds = (with_tag / rate + _SMOOTHING) / (
        (frequencies[:, None] - with_tag) / (1 - rate) + _SMOOTHING
    )
    scales: Floats = _LEAST_SCALE + np.log(odds) ** 2
    scales /= (np.einsum("fl,fl->l", squares, scales) + 1) / (positives + 1)
    return scales


@vector_kernel
def _sum_positives(vectors: Vectors, signs: Floats, features: int) -> tuple[Floats, Floats]:
    """Over the articles with each lane's tag: how many hold a feature, and its summed squares."""
    with_tag = np.zeros((features, _LANES), np.float32)
    squares = np.zeros((features, _LANES), np.float32)
    for article in range(len(signs)):
        for lane in range(_LANES):
            if signs[article, lane] > 0:
                for entry in range(vectors.starts[article], vectors.starts[article + 1]):
                    with_tag[vectors.features[entry], lane] += 1
                    squares[vectors.features[entry], lane] += vectors.values[entry] ** 2
    return with_tag, squares


@vector_kernel
def _descend(
    vectors: Vectors, signs: Floats, scales: Floats, slacks: Floats, order: Selection
) -> Floats:
    """Hsieh et al.'s update for each article in `order`. `slacks` is 1 / 2C."""
    lanes = signs.shape[1]
    weights, duals = np.zeros(scales.shape, np.float32), np.zeros(signs.shape, np.float32)
    sums, curvatures = np.zeros(lanes, np.float32), np.zeros(lanes, np.float32)
    for article in order:
        entries = range(vectors.starts[article], vectors.starts[article + 1])
        for lane in range(lanes):
            sums[lane], curvatures[lane] = -1, slacks[article, lane]
        for entry in entries:
            feature, value = np.uint32(vectors.features[entry]), vectors.values[entry]
            for lane in range(lanes):
                sums[lane] += value * weights[feature, lane]
                curvatures[lane] += value * value * scales[feature, lane]
        for lane in range(lanes):
            sign, dual = signs[article, lane], duals[article, lane]
            gradient = sign * sums[lane] - 1 + slacks[article, lane] * dual
            duals[article, lane] = max(dual - gradient / curvatures[lane], 0)
            sums[lane] = sign * (duals[article, lane] - dual)
        for entry in entries:
            feature, value = np.uint32(vectors.features[entry]), vectors.values[entry]
            for lane in range(lanes):
                weights[feature, lane] += value * sums[lane] * scales[feature, lane]
    return weights
