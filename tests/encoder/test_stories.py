"""Stories across languages, with the real model. The texts are model-written and fictional."""

import json
from itertools import permutations
from pathlib import Path

import pytest

from tdtstream.detection import Detector
from tdtstream.encoder.countries import countries_in
from tdtstream.records.articles import InputRecord
from tdtstream.records.topics import TopicRecord
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tests.detection.support import SAMPLE


@pytest.fixture(scope="module")
def analyse(encoder_model):
    analyser = Analyser(Settings(encoder={"model": encoder_model}))
    return lambda articles: analyser.analyse(
        [InputRecord(json.dumps(a).encode()) for a in articles]
    )


@pytest.fixture(scope="module")
def look_alikes(analyse):
    """Three earthquakes, two matches and two rate rises, each in five languages, on one day."""
    lines = Path(__file__).with_name("look_alikes.tsv").read_text("utf-8").splitlines()
    return analyse(
        {"id": f"{story}/{lang}", "lang": lang, "title": title, "text": text}
        for story, lang, title, text in (line.split("\t") for line in lines)
    )


def story_of(article):
    return article.id.partition("/")[0]


def topics_of(articles):
    detector = Detector(Settings().detector)
    for article in articles:
        detector.process(article)
    return [record for record in detector.records() if isinstance(record, TopicRecord)]


def test_look_alike_events_stay_apart_in_any_two_languages(look_alikes):
    joined = {True: [], False: []}
    for one, other in permutations(look_alikes, 2):
        if one.text.lang != other.text.lang:
            joined[story_of(one) == story_of(other)].append(len(topics_of([one, other])) == 1)
    assert not any(joined[False])
    assert sum(joined[True]) >= 0.95 * len(joined[True])


def test_the_samples_stories_in_both_languages_are_joined(analyse):
    articles = analyse(SAMPLE)
    found = [topic for topic in topics_of(articles) if len(topic.languages) > 1]
    story = {a.headline: answer["gold_topic"] for a, answer in zip(articles, SAMPLE, strict=True)}
    assert [(*{story[each] for each in t.headlines.values()}, t.size) for t in found] == [
        ("zarume-volcano", 4),
        ("go-champion", 4),
        ("panda-twins", 3),
    ]


@pytest.mark.parametrize(
    ("lang", "text", "codes"),
    [
        ("en", "Italian and U.S. envoys meet in Nairobi", {"IT", "US", "KE"}),
        ("en", "Nigeria's USB turkey, from Chadwick", {"NG"}),
        ("ja", "インドネシアで地震、日本時間の朝", {"ID"}),
        ("zh", "美國和新加坡", {"US", "SG"}),
        ("ms", "Gempa di Jepun dan Chile", {"JP", "CL"}),
        ("ru", "Выборы в Канаде", {"CA"}),
        ("mis", "Peru", {"PE"}),
    ],
)
def test_countries_are_found_in_any_language(lang, text, codes):
    assert countries_in(text, lang) == codes
