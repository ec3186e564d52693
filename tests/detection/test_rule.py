"""The default measure's z and score, against docs/method.md worked out with plain counters."""

import random
from collections import Counter, defaultdict
from math import exp, hypot, log, sqrt

import pytest

from tdtstream.detection.rules.policy import WEIGHTS as ALL_WEIGHTS
from tests.detection.support import Desk, analyse, words

WEIGHTS = ALL_WEIGHTS.joining
VOCABULARY = words("vocabulary", 90)
_rng = random.Random(3)


def draw(topic, first, numbers):
    body = _rng.choices(VOCABULARY[first : first + 14], k=18) + _rng.sample(VOCABULARY, 8) + numbers
    return topic, body[:3], _rng.sample(body, len(body))


STREAM = [draw("on", 0, ["501", "502"]) for _ in range(3)]
STREAM += [draw(f"off{n}", 6 + 8 * n, [str(600 + n)]) for n in range(8)]


def vector(title, body, holders, articles):
    counts = Counter({term: 2.5 * title.count(term) for term in title})
    for place, term in enumerate(body):
        counts[term] += 0.5 + 1 / (1 + place / 30)
    weights = {
        term: log(1 + count / 2)
        * sqrt(log((articles + 60) / (holders[term] + 0.5)))
        * (1.3 if term.isdigit() else 1)
        for term, count in counts.items()
    }
    return unit(weights)


def unit(weights):
    length = hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def dot(first, second):
    return sum(weight * second.get(term, 0) for term, weight in first.items())


def expected(title, body):
    holders, profiles, off_topic = Counter(), defaultdict(Counter), []
    for articles, (topic, *text) in enumerate(STREAM):
        report = vector(*text, holders, articles)
        holders.update(report.keys() - profiles[topic].keys())
        profiles[topic].update(report)
        off_topic += [report] * (topic != "on")
    probe, centre = vector(title, body, holders, len(STREAM)), unit(profiles["on"])
    cosine, second, *others = sorted((dot(probe, unit(p)) for p in profiles.values()), reverse=True)
    assert cosine == dot(probe, centre)

    sample = [min(dot(report, centre), 0.16) for report in off_topic]
    mean = (sum(sample) + 20 * 0.015) / (len(sample) + 20)
    square = (sum(c * c for c in sample) + 20 * (0.015**2 + 0.024**2)) / (len(sample) + 20)
    z = (cosine - mean) / sqrt(square - mean**2)

    facts = {term: weight for term, weight in probe.items() if term.isdigit()}
    held, facts_held = (sum(v[t] ** 2 for t in v if t in centre) for v in (probe, facts))
    shortfall = log((dot(facts, centre) / cosine + 0.1) / (dot(facts, facts) + 0.1))
    breadth = len(STREAM) / (len(STREAM) + 5)
    # Known topics are never idle, and leave the join rate at even odds.
    evidence = (
        WEIGHTS.bias
        + WEIGHTS.cosine * log(cosine / 0.23)
        + WEIGHTS.z * log(z / 8)
        + WEIGHTS.lead * breadth * log(cosine / (second + 0.01))
        + WEIGHTS.rivals * breadth * log((sum(others[:6]) / 6 + 0.01) / 0.08)
        + WEIGHTS.held * log(held / 0.3)
        + WEIGHTS.facts * ((facts_held + 0.03 * held) / (dot(facts, facts) + 0.03) - held)
        + WEIGHTS.template * min(0, shortfall) * min(1, len(probe) / 25) ** 2
        + WEIGHTS.articles_since * log((10 + 9) / 50)
        + WEIGHTS.length * log((1 + len(probe)) / 50)
        + WEIGHTS.size * log(3)
    )
    return z, 1 / (1 + exp(-4 * evidence))


def article(title, body, **fields):
    return {"title": " ".join(title), "text": " ".join(body), "lang": "en", **fields}


@pytest.mark.parametrize("numbers", [[], ["501", "777"], ["777"]])
def test_the_default_measure(numbers):
    desk = Desk()
    topic = desk.send_all(article(*text, known_topic=name) for name, *text in STREAM)[0]
    title, body = VOCABULARY[:2], [*numbers, *VOCABULARY[2:6], *VOCABULARY[20::5]]
    best = desk.detector.explain(analyse(article(title, body)))[0]
    z, score = expected(title, body)
    assert 0.02 < score < 0.98
    assert best.topic_id == topic["topic_id"]
    assert (best.z, best.score) == (pytest.approx(z, abs=0.006), pytest.approx(score, abs=0.0002))
    assert 1 / (1 + exp(-4 * sum(best.evidence.values()))) == pytest.approx(score, abs=0.005)
    assert best.evidence["z"] == pytest.approx(WEIGHTS.z * log(z / 8), abs=0.001)
