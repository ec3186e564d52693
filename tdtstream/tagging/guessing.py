"""Guesses one language's tags from how near each article lies to each tag's name.

The encoder reads only an opening, and often errs on one article. Articles with the same words
err in different ways, so each guess is pooled with those of its neighbours.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from scipy.special import softmax

from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import Floats, starts_of
from tdtstream.tagging.batch import all_terms

Flags = NDArray[np.bool_]

#: Neighbours are found by words and by meaning. The two weigh the same when the median article has
#: this many words, and meaning weighs more when it has fewer.
_EVEN_WORDS = 25
_DIMENSIONS = 100
_NEIGHBOURS = 20
#: A small corpus has one dimension, and one neighbour, for this many articles.
_PER_DIMENSION, _PER_NEIGHBOUR = 10, 50
#: The weight of an article's own nearness to a name. The mean of its neighbours' has a weight of 1.
_OWN_WEIGHT = 0.4
#: A difference in cosine that makes one tag e times as likely as another.
_NAME_SCALE, _CENTRE_SCALE = 0.04, 0.09
_ROUNDS = 3
#: A tag is guessed if its chance is at least this fraction of the likeliest tag's.
_RUNNER_UP = 0.2
#: The fraction of articles, the least sure, that is not learnt from.
_UNSURE = 0.1
#: The penalty of the ridge regression in `_corrected`.
_RIDGE = 1.0
#: The corrected score that a tag needs, unless it is the article's best.
_ENOUGH = 0.4
#: How strongly `_corrected` keeps the guesses of tags that the known articles lack.
_KEEPING_WEIGHT = 4.0
#: Known articles that lack less than this fraction of the expected tags count as a fair sample.
_TOLERATED_LACK = 0.2
#: Articles whose distances to all the others are held in memory at once.
_BLOCK = 1024


def guess_tags(
    texts: Sequence[Text], vectors: Floats, names: Floats, truth: Flags
) -> tuple[Flags, Flags]:
    """Each article's tags, and whether they are sure enough to learn from.

    `vectors` and `names` are the encoder's. A row of `truth` is empty unless the tags are known.
    """
    nearness = vectors @ _unit(names - names.mean(axis=0)).T
    # Headlines share too few words to be placed by those.
    meaning_weight = _EVEN_WORDS / float(np.median([len(text.kinds) for text in texts]))
    meanings = meaning_weight * _unit(vectors - vectors.mean(axis=0))
    places = _unit(np.hstack([_places(texts), meanings]))
    neighbours = _neighbours(places)
    pooled = neighbours @ (neighbours @ nearness) + _OWN_WEIGHT * nearness
    chances = softmax(pooled / _NAME_SCALE, axis=1)
    for _ in range(_ROUNDS):
        # Raise a tag's chance for articles near the centre of its own, and more for a common tag.
        to_centres = places @ _unit(chances.T @ places).T
        commonness = np.log(chances.mean(axis=0) + 1e-9)
        chances = softmax(pooled / _NAME_SCALE + to_centres / _CENTRE_SCALE + commonness, axis=1)
    guessed = chances >= _RUNNER_UP * chances.max(axis=1, keepdims=True)
    sureness = (chances * guessed).sum(axis=1)
    if truth.any():
        scores = _corrected((chances + guessed) / 2, np.hstack([vectors, places]), truth)
        sureness = scores.max(axis=1)
        guessed = scores >= np.minimum(_ENOUGH, sureness[:, None])
    return guessed, sureness >= np.quantile(sureness, _UNSURE)


def _corrected(scores: Floats, features: Floats, truth: Flags) -> Floats:
    """All the scores, less their error as a ridge regression on the known articles predicts it."""
    features = np.hstack([features, scores])
    known = truth.any(axis=1)
    seen = features[known]
    # People often tag only a few subjects, and the regression would learn that no article has the
    # others. So where a tag is known on under a third of the articles that the guesses suggest,
    # the articles guessed to have it join the regression, with an error of 0.
    best = scores.argmax(axis=1)
    guesses = np.bincount(best[~known], minlength=truth.shape[1])
    fair = known.sum() * guesses / guesses.sum()
    lacking = np.maximum(fair - 3 * truth.sum(axis=0), 0)
    lacking *= _KEEPING_WEIGHT * max(lacking.sum() / known.sum() - _TOLERATED_LACK, 0)
    weights = np.where(known, 1, (lacking / np.maximum(guesses, 1))[best]).astype(np.float32)
    gram = (features.T * weights) @ features + _RIDGE * np.eye(features.shape[1], dtype=np.float32)
    corrected: Floats = scores + features @ np.linalg.solve(gram, seen.T @ (truth - scores)[known])
    return corrected


def _places(texts: Sequence[Text]) -> Floats:
    """Latent semantic analysis: articles that use related words get nearby unit vectors."""
    lengths = [len(text.kinds) for text in texts]
    counts = np.concatenate(
        [
            np.bincount(np.frombuffer(text.tokens, np.uint16), minlength=len(text.kinds))
            for text in texts
        ]
    )
    _, words, frequencies = np.unique(all_terms(texts), return_inverse=True, return_counts=True)
    rarity = np.log((len(texts) + 1) / frequencies) * (frequencies > 1)
    values = (np.log1p(counts) * rarity[words]).astype(np.float32)
    matrix = csr_array((values, words, starts_of(lengths)))
    matrix = (matrix / (np.sqrt(matrix.power(2).sum(axis=1)) + 1e-9)[:, None]).tocsr()
    dimensions = min(_DIMENSIONS, len(texts) // _PER_DIMENSION, min(matrix.shape) - 1)
    if dimensions < 2 or not values.any():
        return np.zeros((len(texts), 1), np.float32)
    left, strengths, _ = svds(matrix, dimensions, random_state=0)
    places = _unit(left * strengths)
    return _unit(places - places.mean(axis=0))


def _neighbours(places: Floats) -> csr_array:
    """A matrix that takes the mean over each article and those nearest to it."""
    articles = len(places)
    count = min(_NEIGHBOURS, 1 + articles // _PER_NEIGHBOUR)
    nearest = []
    for start in range(0, articles, _BLOCK):
        distances = -places[start : start + _BLOCK] @ places.T
        np.fill_diagonal(distances[:, start:], -np.inf)
        nearest.append(np.argpartition(distances, count - 1, axis=1)[:, :count].flatten())
    weights = np.full(articles * count, 1 / count, np.float32)
    starts = np.arange(articles + 1) * count
    return csr_array((weights, np.concatenate(nearest), starts), (articles, articles))


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit
