"""The default method's formulas, against values worked out without its code."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from tdtstream.tagging import Example, Quality
from tdtstream.tagging.arrays import TagSets, read_only
from tdtstream.tagging.batch import Batch
from tdtstream.tagging.corpus import Corpus
from tdtstream.tagging.linear.calibration import Calibration, calibrate, decide
from tdtstream.tagging.linear.features import Features, Vectors
from tdtstream.tagging.linear.shortlist import CLUES, Shortlist, TagFacts, shortlist
from tdtstream.tagging.linear.svm import Weights, fit_weights
from tests.tagging.support import examples, text


def floats(*values):
    return np.array(values, np.float32)


def vectorise(given):
    corpus = Corpus.of(given)
    return corpus, Features.learn(corpus.batch, len(corpus.vocabulary.hashes))


def test_a_vector_weighs_titles_leads_pairs_numbers_and_unknown_words():
    bodies = ["cat dog", "cat dog", "cat dog", "fox 77"]
    corpus, features = vectorise([Example(str(n), text(b), ()) for n, b in enumerate(bodies)])
    common, rare, unknown = np.sqrt(1 + np.log([5 / 4, 5 / 2, 5 / 1]))

    batch = Batch.of([text("cat dog cat dog 77 zebra", title="fox")], corpus.vocabulary)
    found = features.vectors(batch).values

    at = 1 + 20 / (20 + np.arange(6))
    known = [
        np.log1p(3) * rare,
        np.log1p(at[0] + at[2]) * common,
        np.log1p(at[1] + at[3]) * common,
        np.log1p(at[1] + at[3]) * common * 0.5,
        np.log1p(at[4]) * rare * 0.3,
    ]
    length = np.linalg.norm([*known, np.log1p(at[5]) * unknown])
    first, second = np.log1p(at[:2])
    # The first word of an article also makes a pair, with the start.
    lengths = [common * np.hypot(first, second) * 1.25**0.5, rare * np.hypot(first, 0.3 * second)]
    mean = np.average(lengths, weights=[3, 1])
    assert sorted(found) == pytest.approx(sorted(known / length**0.7 / mean**0.3), rel=1e-5)


def test_weights_come_near_the_minimum_of_the_primal_objective():
    corpus, features = vectorise(examples("en")[:60])
    vectors, size = features.vectors(corpus.batch), len(features.scales)
    x = csr_array((vectors.values, vectors.features, vectors.starts), (60, size)).toarray()[:50]
    y = np.array([0 in tags for tags in corpus.labels.lists()])[:50]
    rate, signs = (y.sum() + 0.5) / 51, np.where(y, 1, -1)
    with_tag, without = (x[y] > 0).sum(axis=0), (x[~y] > 0).sum(axis=0)
    odds = (with_tag + 20 * rate) / (without + 20 * (1 - rate)) / (rate / (1 - rate))
    scales = 0.5 + np.log(odds) ** 2
    scales /= ((x[y] ** 2 @ scales).sum() + 1) / (y.sum() + 1)
    costs = 0.4 * np.where(y, (((~y).sum() + 1) / (y.sum() + 1)) ** 0.3, 1)

    def objective(w):
        loss = np.maximum(1 - signs * (x @ w - 1), 0)
        return w @ (w / scales) / 2 + costs @ loss**2, w / scales - 2 * (costs * loss * signs) @ x

    best = minimize(objective, np.zeros(size), jac=True, method="L-BFGS-B").x

    weights = fit_weights(corpus, vectors, size, np.arange(50), lambda done: None)
    found = csr_array((weights.values, weights.tags, weights.starts)).toarray()[:, 0]
    assert best.max() > 0.5
    assert found[found != 0] == pytest.approx(best[found != 0], abs=0.005)
    assert np.abs(best[found == 0]).max() < 0.045


def test_a_shortlist_ranks_tags_and_lists_their_clues():
    article = text("oil", title="crude")
    batch = Corpus.of([Example("1", article, ())]).batch
    names = [text("gas oil"), text("crude oil"), text("wheat")]
    facts = TagFacts.of(names, TagSets.of([[0, 1], [0, 2], [0], [0]]))
    vectors = Vectors(np.array([0, 2]), np.array([0, 1], np.int32), floats(0.5, 2), floats(1))
    tags = np.array([0, 1, 2, 1], np.uint16)
    weights = read_only(Weights(np.array([0, 3, 4]), tags, floats(0.6, 1, 0.2, 0.5)))

    found = shortlist(weights, facts, batch, vectors, np.arange(1))

    rare, common, size = np.log([2 / 3, 5 / 3, 3 / 60])
    assert found.tags.tolist() == [1, 0]
    assert found.clues[0] == pytest.approx(
        [0.5, 1, 0.5, 0, -0.7, 1, rare, 0.5 * rare, 1, 1, 0.5, rare, size], abs=1e-6
    )
    assert found.clues[1] == pytest.approx(
        [-0.7, 1, 0, -0.2, 0.5, 0, common, -0.7 * common, 0.5, 0, 0, 0.5 * common, size], abs=1e-6
    )


def scored(scores, tags, starts=None):
    """A shortlist whose only clues are the score and the constant."""
    clues = np.zeros((len(scores), len(CLUES)), np.float32)
    clues[:, 0], clues[:, 1] = scores, 1
    starts = np.arange(len(scores) + 1) if starts is None else np.array(starts)
    return Shortlist(starts, np.array(tags, np.int32), clues)


def test_a_tag_needs_its_threshold_the_best_one_less_and_the_article_its_floor():
    shared = floats(2, 0, *[0] * (len(CLUES) - 2))
    own = floats([0, 0], [1, 0.5])
    calibration = read_only(Calibration(shared, own, floats(0.5, 0.3), floats(-0.4)))
    articles = scored([-0.3, -0.4, 1, -0.3, -0.41], [0, 1, 1, 0, 1], starts=[0, 2, 4, 5])

    given, confidences = decide(calibration, articles)

    assert given.lists() == [[0, 1], [1], []]
    assert confidences == pytest.approx(expit([-0.6, -0.7, 3.5]))


def test_calibration_recovers_the_chances_that_made_the_data():
    random = np.random.default_rng(0)
    scores, tags = random.uniform(-0.85, 1.5, 20_000), random.integers(2, size=20_000)
    chances = expit(np.where(tags, 1.5 * scores - 1, 4 * scores))
    true = random.random(20_000) < chances
    truth = TagSets.of([[tag] * int(has) for tag, has in zip(tags, true, strict=True)])

    calibration = calibrate(scored(scores, tags), truth, np.ones(20_000, np.float32), 2)

    _, confidences = decide(calibration, scored([0.5, 0.5, 1.2], [0, 1, 1]))
    assert confidences == pytest.approx(expit([2, -0.25, 0.8]), abs=0.02)
    given = chances >= 0.35 * 0.6
    micro, *own = (
        2 * (given & true)[part].sum() / (given[part].sum() + true[part].sum())
        for part in (tags >= 0, tags == 0, tags == 1)
    )
    stakes = 0.6 * true.sum() / 2 / np.bincount(tags[true])
    expected = (micro + stakes * own) / (1 + stakes) / 2 + 0.03
    assert calibration.thresholds == pytest.approx(expected, abs=0.005)


def test_quality_by_article_by_decision_and_by_tag():
    quality = Quality.of([("ab", "a"), ("a", "ac"), ("", ""), ("b", "a")])

    assert quality.article_f1 == pytest.approx((2 / 3 + 2 / 3 + 1 + 0) / 4)
    assert quality.micro_f1 == pytest.approx(2 * 2 / (4 + 4))
    assert quality.macro_f1 == pytest.approx((4 / 5 + 0) / 2)
    first = quality.tags[0]
    assert (first.tag, first.precision, first.recall) == ("a", pytest.approx(2 / 3), 1)
