"""The tags that an article may have, each with the clues by which the calibration judges it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import (
    MAX_GIVEN,
    Floats,
    Hashes,
    Ints,
    Selection,
    Starts,
    TagSets,
    find_sorted,
    read_only,
    starts_of,
)
from tdtstream.tagging.batch import Batch, all_terms
from tdtstream.tagging.linear.features import Vectors
from tdtstream.tagging.linear.svm import Weights

#: Each clue, with the coefficient that it has until a corpus shows otherwise.
CLUES = {
    "score": 3.0,
    "constant": 0.5,
    "score above 0": -1.2,
    "score below -0.5": 2.5,
    "best score of another tag": -0.4,
    "is the best": 0.3,
    "commonness of the tag": 0.0,
    "score times commonness": 0.0,
    "part of the tag's name in the article": 0.3,
    "all of the name is in the article": 0.2,
    "part of the name in the title": 0.5,
    "part of the name times commonness": -0.2,
    "log of the known features": 0.0,
}
_CLUE_COUNT = len(CLUES)
#: A tag must score more than this to be listed. With no evidence for it, it scores -1.
_LEAST_SCORE = -0.85
_TYPICAL_FEATURES = 60


class TagFacts(NamedTuple):
    #: The terms of each tag's name.
    name_starts: Starts
    name_terms: Hashes
    #: The log of how many articles have the tag, against the mean for all tags.
    commonness: Floats

    @classmethod
    def of(cls, names: Sequence[Text], labels: TagSets) -> "TagFacts":
        articles = np.bincount(labels.tags, minlength=len(names))
        commonness = np.log((articles + 1) / (articles.mean() + 1)).astype(np.float32)
        starts = starts_of([len(name.kinds) for name in names])
        return read_only(cls(starts, all_terms(names), commonness))


class Shortlist(NamedTuple):
    starts: Starts
    #: Best score first.
    tags: Ints
    #: A row for each of `tags`, and a column for each of `CLUES`.
    clues: Floats


@kernel
def shortlist(
    weights: Weights, facts: TagFacts, batch: Batch, vectors: Vectors, articles: Selection
) -> Shortlist:
    starts = np.zeros(len(articles) + 1, np.int64)
    tags = np.empty(len(articles) * MAX_GIVEN, np.int32)
    clues = np.empty((len(tags), _CLUE_COUNT), np.float32)
    scores = np.empty(len(facts.commonness), np.float32)
    for index in range(len(articles)):
        article, start = articles[index], starts[index]
        _score(weights, vectors, article, scores)
        end = starts[index + 1] = start + _rank(scores, tags[start : start + MAX_GIVEN])
        size = vectors.starts[article + 1] - vectors.starts[article]
        log_size = math.log((size + 1) / _TYPICAL_FEATURES)
        for row in range(start, end):
            score, commonness = scores[tags[row]], facts.commonness[tags[row]]
            rival = start + (row == start)
            named, titled = _find_name(facts, tags[row], batch, article)
            # In the order of `CLUES`.
            clues[row, 0] = score
            clues[row, 1] = 1
            clues[row, 2] = max(score, 0)
            clues[row, 3] = min(score + 0.5, 0)
            clues[row, 4] = scores[tags[rival]] if rival < end else _LEAST_SCORE
            clues[row, 5] = row == start
            clues[row, 6] = commonness
            clues[row, 7] = score * commonness
            clues[row, 8] = named
            clues[row, 9] = named == 1
            clues[row, 10] = titled
            clues[row, 11] = named * commonness
            clues[row, 12] = log_size
    return Shortlist(starts, tags[: starts[-1]], clues[: starts[-1]])


@inlined
def _score(weights: Weights, vectors: Vectors, article: int, scores: Floats) -> None:
    for tag in range(len(scores)):
        scores[tag] = -1
    for entry in range(vectors.starts[article], vectors.starts[article + 1]):
        feature, value = vectors.features[entry], vectors.values[entry]
        # Unsigned indices spare the hottest loop a test for negative ones.
        for at in range(np.uint64(weights.starts[feature]), np.uint64(weights.starts[feature + 1])):
            scores[weights.tags[at]] += value * weights.values[at]


@inlined
def _rank(scores: Floats, best: Ints) -> int:
    """Fill `best` with the tags that score highest, and return how many there are."""
    size = 0
    for tag in range(len(scores)):
        if scores[tag] > (_LEAST_SCORE if size < len(best) else scores[best[-1]]):
            size = min(size + 1, len(best))
            place = size - 1
            while place and scores[best[place - 1]] < scores[tag]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = tag
    return size


@inlined
def _find_name(facts: TagFacts, tag: int, batch: Batch, article: int) -> tuple[float, float]:
    """What part of a tag's name is in the article, and what part is in its title."""
    first_term, first_token = batch.term_starts[article], batch.token_starts[article]
    terms = batch.terms[first_term : batch.term_starts[article + 1]]
    name = facts.name_terms[facts.name_starts[tag] : facts.name_starts[tag + 1]]
    named = titled = 0
    for term in name:
        place = find_sorted(terms, 0, len(terms), term)
        if place >= 0:
            named += 1
            for token in range(first_token, first_token + batch.title_tokens[article]):
                if batch.tokens[token] == place:
                    titled += 1
                    break
    return named / max(len(name), 1), titled / max(len(name), 1)
