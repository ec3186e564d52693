"""Gives each tag on a shortlist a confidence, and decides on it. Fitted on held-out articles.

One logistic regression over the clues serves all tags, so rare tags borrow from common ones. Each
tag adds an intercept and a slope of its own, which a prior holds near 0.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel
from tdtstream.tagging.arrays import Floats, TagSets, read_only, rows_of
from tdtstream.tagging.linear.shortlist import CLUES, Shortlist

Doubles = NDArray[np.float64]

#: The precision of the Gaussian priors, on the shared coefficients and on each tag's own.
_SHARED_PRECISION = 1.0
_OWN_PRECISION = 4.0
#: A firmer prior for "is the best". Otherwise a small corpus with one tag to an article would teach
#: that a close second is always wrong.
_IS_BEST_PRECISION = 30.0
#: The threshold at which F1 is first estimated. The real thresholds follow from that estimate.
_TRIAL_THRESHOLD = 0.35
#: What macro-F1 is worth against micro-F1.
_MACRO_WEIGHT = 0.6
#: Added to each threshold, since F1 on later articles is best a little above the theory's.
_CAUTION = 0.03
#: An article's best tag needs only this fraction of its threshold: an empty answer is rarely right.
_BEST_TAG_DISCOUNT = 0.6


class Calibration(NamedTuple):
    #: For each of `CLUES`.
    shared: Floats
    #: For each tag, what it adds to the first two coefficients: the score's and the constant.
    own: Floats
    #: For each tag, the confidence that it needs.
    thresholds: Floats
    #: One number: an article whose best score is lower is about none of the tags.
    floor: Floats


def calibrate(held_out: Shortlist, truth: TagSets, weights: Floats, tags: int) -> Calibration:
    """Fit to the shortlists of held-out articles, given their true tags and their weights."""
    correct = TagSets(held_out.starts, held_out.tags).within(truth)
    shared, own = _regress(held_out, correct, weights[rows_of(held_out.starts)], tags)
    floor = np.array([_floor(held_out, correct)], np.float32)
    trial = Calibration(shared, own, np.full(tags, _TRIAL_THRESHOLD, np.float32), floor)
    given, _ = decide(read_only(trial), held_out)
    return read_only(trial._replace(thresholds=_thresholds(given, truth, tags)))


def _floor(held_out: Shortlist, correct: NDArray[np.bool_]) -> float:
    """The score that an article's best tag must reach, or the article gets no tags.

    It lies below nearly all the best scores that were right. It stops tags on articles about other
    subjects, which the regression cannot learn from a corpus in which every article has a tag.
    """
    best = held_out.starts[:-1][np.diff(held_out.starts) > 0]
    evidence = held_out.clues[best[correct[best]], 0] + 1
    if len(evidence) == 0:
        return -1.0
    return float(min(np.quantile(evidence, 0.002), 0.4 * np.median(evidence)) - 1)


def _regress(
    held_out: Shortlist, correct: NDArray[np.bool_], weights: Floats, tags: int
) -> tuple[Floats, Floats]:
    # Slow to import, and tagging does without them.
    from scipy.optimize import minimize
    from scipy.sparse import csr_array, hstack
    from scipy.special import expit

    rows = np.arange(len(correct))
    columns = 2 * held_out.tags[:, None] + np.arange(2)
    by_tag = csr_array(
        (held_out.clues[:, :2].ravel(), (rows.repeat(2), columns.ravel())), (len(rows), 2 * tags)
    )
    design = hstack([csr_array(held_out.clues), by_tag], "csr", np.float64)
    prior = np.concatenate([list(CLUES.values()), np.zeros(2 * tags)])
    precision = np.repeat([_SHARED_PRECISION, _OWN_PRECISION], [len(CLUES), 2 * tags])
    precision[list(CLUES).index("is the best")] = _IS_BEST_PRECISION
    # L-BFGS needs far fewer steps when every coefficient has about the same curvature.
    units = 1 / np.sqrt(precision + 0.1 * (design.power(2).T @ weights))

    def loss(steps: Doubles) -> tuple[float, Doubles]:
        shift = steps * units
        logits = design @ (prior + shift)
        misfit = weights @ (np.logaddexp(0, logits) - correct * logits)
        gradient = design.T @ (weights * (expit(logits) - correct)) + precision * shift
        return misfit + precision @ shift**2 / 2, gradient * units

    steps = minimize(loss, np.zeros_like(prior), jac=True, method="L-BFGS-B", tol=1e-6).x
    fitted = (prior + steps * units).astype(np.float32)
    return fitted[: len(CLUES)], fitted[len(CLUES) :].reshape(tags, 2)


def _thresholds(given: TagSets, truth: TagSets, tags: int) -> Floats:
    """The confidence that each tag needs.

    F1 is highest when a tag is given wherever its chance is over half of that F1: for an F1 of
    0.8, over 0.4. A tag counts towards micro-F1 and, through its own F1, towards macro-F1, so its
    threshold is half of a weighted mean of the two. A rare tag's own F1 weighs more in that mean,
    since one article changes it more.
    """
    true = np.bincount(truth.tags, minlength=tags)
    hits = np.bincount(given.tags[given.within(truth)], minlength=tags)
    both = true + np.bincount(given.tags, minlength=tags)
    micro = (2 * hits.sum() + 1) / (both.sum() + 2)
    own = (2 * hits + 5 * micro) / (both + 5)
    stake = _MACRO_WEIGHT * true.mean() / (true + 3)
    thresholds: Floats = ((micro + stake * own) / (1 + stake) / 2 + _CAUTION).astype(np.float32)
    return thresholds


@kernel
def decide(calibration: Calibration, shortlist: Shortlist) -> tuple[TagSets, Floats]:
    """The tags to give, and the confidence of each."""
    starts = np.zeros(len(shortlist.starts), np.int64)
    tags = np.empty(len(shortlist.tags), np.int32)
    confidences = np.empty(len(shortlist.tags), np.float32)
    given = 0
    for article in range(len(starts) - 1):
        best = shortlist.starts[article]
        for row in range(best, shortlist.starts[article + 1]):
            if shortlist.clues[best, 0] < calibration.floor[0]:
                break
            tag = shortlist.tags[row]
            logit = calibration.own[tag, 0] * shortlist.clues[row, 0] + calibration.own[tag, 1]
            for clue in range(len(calibration.shared)):
                logit += calibration.shared[clue] * shortlist.clues[row, clue]
            tags[given], confidences[given] = tag, 1 / (1 + math.exp(-logit))
            discount = _BEST_TAG_DISCOUNT if row == best else 1
            given += confidences[given] >= discount * calibration.thresholds[tag]
        starts[article + 1] = given
    return TagSets(starts, tags[:given]), confidences[:given]
