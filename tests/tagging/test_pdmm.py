"""The paper's formulas, against values worked out by hand or straight from its equations."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import digamma
from scipy.stats import entropy

from tdtstream.mixture import exp_digamma, fit_shares
from tdtstream.records.analysed import Tag
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging import Example, similarity
from tdtstream.tagging.arrays import TagSets
from tdtstream.tagging.batch import Batch
from tdtstream.tagging.corpus import Corpus
from tdtstream.tagging.pdmm.bags import count_words
from tdtstream.tagging.pdmm.explaining import explain
from tdtstream.tagging.pdmm.search import log_likelihood, prune, search
from tdtstream.tagging.pdmm.theta import gather_all, learn_theta
from tests.tagging.support import examples, text, trained


def variational_bayes(theta, counts, alpha=1.0):
    """Equations 43 and 44. `theta` has a row for each tag."""
    gamma, previous = np.ones(len(theta)), 0
    while np.abs(gamma - previous).max() > 1e-4:
        phi = theta * np.exp(digamma(gamma) - digamma(gamma.sum()))[:, None]
        phi /= phi.sum(axis=0)
        gamma, previous = alpha + phi @ counts, gamma
    return gamma, phi


def learn(articles, method):
    corpus = Corpus.of([Example(body, text(body), tuple(tags)) for body, tags in articles])
    settings = TaggerSettings(method=method)
    theta = learn_theta(count_words(corpus.batch), corpus.labels, *corpus.shape, settings)
    words = [Batch.of([text(word)], corpus.vocabulary).words[0] for word in ("cat", "dog", "fox")]
    return gather_all(theta, np.array(words))


@pytest.fixture(scope="module")
def tagger():
    """It has read every other article, so that it is unsure of the rest."""
    return trained(examples("en")[::2], method="pdmm").taggers["en"]


@pytest.fixture(scope="module")
def unseen():
    return [example.text for example in examples("en")[1:50:2]]


def bag_of(tagger, article):
    bags = count_words(Batch.of([article], tagger.vocabulary))
    return bags, gather_all(tagger.theta, bags.words).astype(float)


@pytest.mark.parametrize("x", [0.05, 0.5, 1.0, 2.999, 3.0, 7.5, 1e5])
def test_exp_digamma(x):
    assert exp_digamma(x) == pytest.approx(np.exp(digamma(x)), rel=1e-7)


def test_words_that_only_one_tag_has_go_wholly_to_it():
    gamma = fit_shares(np.array([[0.2, 0.0], [0.0, 0.7]]), np.array([3.0, 1.0]), 0.5)

    assert gamma == pytest.approx([3.5, 1.5])


def test_shares_solve_the_fixed_point_equation():
    def excess(first):
        # One word, ten times, three times as likely under the first tag. Σγ is 12.
        odds = 3 * np.exp(digamma(first) - digamma(12 - first))
        return 1 + 10 * odds / (1 + odds) - first

    first = brentq(excess, 1, 11)

    gamma = fit_shares(np.array([[0.3, 0.1]]), np.array([10.0]), 1.0)
    assert gamma == pytest.approx([first, 12 - first], abs=1e-3)


def test_no_words_and_impossible_words_leave_the_prior():
    assert fit_shares(np.zeros((0, 2)), np.zeros(0), 1.0).tolist() == [1, 1]
    assert fit_shares(np.zeros((1, 2)), np.ones(1), 1.0).tolist() == [1, 1]


def test_log_likelihood_is_that_of_the_mixture():
    theta = np.array([[0.5, 1e-9, 0.99], [0.1, 5e-9, 0.99]], np.float32)
    counts, gamma = np.array([2, 1, 7], np.float32), np.array([3, 1], np.float32)

    found = log_likelihood(theta, counts, gamma, np.empty(6, np.float32))

    assert found == pytest.approx(2 * np.log(0.4) + np.log(2e-9) + 7 * np.log(0.99), abs=1e-5)


def test_pmm_with_one_tag_to_an_article_is_laplace_smoothing():
    theta = learn([("cat cat dog", "a"), ("cat", "a"), ("fox", "b")], "pmm")

    assert theta == pytest.approx(np.array([[4 / 7, 2 / 7, 1 / 7], [1 / 4, 1 / 4, 2 / 4]]))


def test_nbm_counts_articles():
    theta = learn([("cat cat dog", "ab"), ("cat", "a"), ("fox", "b")], "nbm")

    assert theta == pytest.approx(np.array([[3 / 6, 2 / 6, 1 / 6], [2 / 6, 2 / 6, 2 / 6]]))


@pytest.mark.parametrize("method", ["pmm", "ebm"])
def test_words_under_two_tags_are_divided_as_the_paper_says(method):
    alone, shared = np.array([[9, 0, 1], [0, 9, 0]]), np.array([9, 2, 1])
    expected = np.full((2, 3), 1 / 3)
    for _ in range(50):
        even = expected / expected.sum(axis=0)
        parts = even if method == "pmm" else variational_bayes(expected, shared)[1]
        expected = alone + shared * parts + 1
        expected /= expected.sum(axis=1, keepdims=True)

    articles = [("cat " * 9 + "fox", "a"), ("dog " * 9, "b"), ("cat " * 9 + "dog dog fox", "ab")]
    assert learn(articles, method) == pytest.approx(expected, abs=2e-3)


def test_pruning_compares_the_words_that_each_tag_explains():
    theta, counts = np.eye(4, 3, dtype=np.float32), np.array([40, 3, 1], np.float32)

    # By γ itself the third tag would have 2/41, and stay at 0.04.
    assert prune(theta, counts, 1.0, 0.04).tolist() == [0, 1]
    assert prune(theta, counts, 1.0, 0.02).tolist() == [0, 1, 2]
    assert prune(theta, counts, 1.0, 0.1).tolist() == [0]


@pytest.mark.parametrize("even", [True, False], ids=["pmm", "pdmm"])
def test_the_search_is_the_papers_greedy_one(tagger, unseen, even):
    def likelihood(theta, counts):
        gamma = np.ones(len(theta)) if even else variational_bayes(theta, counts)[0]
        return counts @ np.log(gamma / gamma.sum() @ theta)

    sizes = set()
    for article in unseen:
        bags, theta = bag_of(tagger, article)
        expected, best = [], -np.inf
        while True:
            others = set(range(len(theta))) - set(expected)
            score, tag = max((likelihood(theta[[*expected, t]], bags.counts), t) for t in others)
            if score <= best:
                break
            expected, best = [*expected, tag], score
        sizes.add(len(expected))

        assert search(tagger.theta, bags, even, 1.0, 0.0).lists() == [expected]
    assert len(sizes) > 1


@pytest.mark.parametrize("tags", [[2], [0, 3], [1, 4, 7]])
def test_shares_and_keywords_follow_from_phi(tagger, unseen, tags):
    for article in unseen:
        bags, theta = bag_of(tagger, article)
        gamma, phi = variational_bayes(theta[tags], bags.counts, alpha=0.7)
        background = tagger.theta.background[bags.words]
        entropies = entropy(phi if len(tags) > 1 else [theta[tags[0]], background])
        owners = np.array(tags)[phi.argmax(axis=0)]
        owned = theta[owners, np.arange(len(owners))]
        telling = owned > np.maximum(background, tagger.theta.floors[owners])
        telling &= np.frombuffer(article.kinds, np.uint8)[bags.places] != 2

        batch = Batch.of([article], tagger.vocabulary)
        shares, (places,) = explain(tagger.theta, batch, bags, TagSets.of([tags]), 0.7)

        assert shares == pytest.approx(gamma / gamma.sum(), abs=0.003)
        found = entropies[np.searchsorted(bags.places, places[places >= 0])]
        assert found == pytest.approx(np.sort(entropies[telling])[:5], abs=0.02)


def test_similarity_is_the_cosine_of_shares():
    first, second = [Tag("a", 0.75, 1), Tag("b", 0.25, 1)], [Tag("b", 0.5, 1), Tag("c", 0.5, 1)]

    assert similarity(first, second) == pytest.approx(0.125 / (0.625 * 0.5) ** 0.5)
    assert similarity(first, first) == pytest.approx(1)
    assert similarity(first, [Tag("c", 1, 1)]) == similarity(first, []) == 0
