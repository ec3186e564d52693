"""Each measure's z-score, against the formulas worked out the long way with plain counters."""

import random
from collections import Counter
from math import log, sqrt

import pytest
from scipy.optimize import minimize_scalar

from tdtstream.detection.signals.words.engine import usual
from tdtstream.detection.signals.words.engine.engine import Engine
from tdtstream.detection.signals.words.signal import packed
from tests.detection.support import Desk, analyse, words

VOCABULARY = words("vocabulary", 60)
_rng = random.Random(1)


def draw(first, last, length):
    return _rng.choices(VOCABULARY[first:last], k=length) + _rng.choices(VOCABULARY, k=6)


ON_TOPIC = [draw(0, 10, 12) for _ in range(3)]
OFF_TOPIC = [draw(10 + 4 * n, 20 + 4 * n, 8 + n) for n in range(8)]
PROBE = draw(0, 10, 9)

EVERYTHING = ON_TOPIC + OFF_TOPIC
IN_STREAM = Counter(word for article in EVERYTHING for word in article)
IN_TOPIC = Counter(word for article in ON_TOPIC for word in article)


def p(word):
    return max(IN_STREAM[word], 0.5) / IN_STREAM.total()


def p_has(word, articles):
    return (sum(word in article for article in articles) + 0.5) / (len(articles) + 1)


def ts(article):
    distinct, tokens = len(IN_TOPIC), IN_TOPIC.total()
    return sum(log((IN_TOPIC[w] + distinct * p(w)) / (tokens + distinct) / p(w)) for w in article)


def mixture(article, a):
    def log_likelihood(s):
        return sum(
            log(a(w) * s.count(w) / max(len(s), 1) + (1 - a(w)) * p(w)) for w in IN_TOPIC.elements()
        )

    return log_likelihood(article) - log_likelihood([])


def ir(article):
    explained, tokens = 0.2 * 50, 50
    for n in (1, 2):
        a, partner = explained / tokens, ON_TOPIC[n - 1]
        so_far = [word for earlier in ON_TOPIC[: n + 1] for word in earlier]
        for word in ON_TOPIC[n]:
            own = a * partner.count(word) / len(partner)
            explained += own / (own + (1 - a) * so_far.count(word) / len(so_far))
        tokens += len(ON_TOPIC[n])
    return mixture(article, lambda _: explained / tokens)


def rf(article):
    return mixture(article, lambda w: max(p_has(w, ON_TOPIC) - p_has(w, EVERYTHING), 0))


def wp(article):
    shared = set(article) & set(IN_TOPIC)
    return sum(log(p_has(w, ON_TOPIC) / p_has(w, EVERYTHING)) for w in shared)


def z_score(score, prior_mean, prior_deviation, prior_weight):
    scores = [score(article) for article in OFF_TOPIC]
    weight = len(scores) + prior_weight
    mean = (sum(scores) + prior_weight * prior_mean) / weight
    square = sum(s * s for s in scores) + prior_weight * (prior_mean**2 + prior_deviation**2)
    return (score(PROBE) - mean) / sqrt(square / weight - mean**2)


def detected_z(measure):
    desk = Desk(measure=measure)
    topic = desk.send_all({"title": " ".join(a), "known_topic": "on"} for a in ON_TOPIC)[0]
    desk.send_all({"title": " ".join(a), "known_topic": str(a)} for a in OFF_TOPIC)
    candidates = desk.detector.explain(analyse({"title": " ".join(PROBE)}))
    return next(each.z for each in candidates if each.topic_id == topic["topic_id"])


@pytest.mark.parametrize("formula", [ts, ir, rf, wp])
def test_the_papers_measures(formula):
    usual_length = IN_STREAM.total() / len(EVERYTHING)
    shares_nothing = formula(["unseen"]) * usual_length
    expected = z_score(formula, shares_nothing, sqrt(usual_length), 1)
    assert detected_z(formula.__name__) == pytest.approx(expected, abs=0.006)


def test_em_finds_the_most_likely_mixing_weight():
    rng, vocabulary = random.Random(2), words("em", 400)
    engine, pairs = Engine(), []
    for slot in range(600):
        first = rng.choices(vocabulary, k=20)
        second = [rng.choice(first if rng.random() < 0.55 else vocabulary) for _ in range(20)]
        pairs.append((first, second))
        engine.open(slot, False)
        for article in (first, second):
            text = analyse({"title": " ".join(article)}).text
            vector, passages, *_ = engine.read(packed(text), text.spellings.encode(), 512, -1, 0.0)
            engine.add(slot, 0, vector, b"", passages, True, 0.0, False, 0.0)

    shares = [first.count(word) / 20 for first, second in pairs for word in second]
    best = minimize_scalar(
        lambda a: -sum(log(a * share + (1 - a) / 400) for share in shares), bounds=(0.01, 0.99)
    )
    [stream] = engine.freeze().arrays["totals"]
    assert usual.mixing.__wrapped__(stream) == pytest.approx(best.x, abs=0.03)
