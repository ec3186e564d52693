"""The words that a stream keeps count of."""

from tdtstream.detection.signals.words.engine.engine import Engine
from tdtstream.detection.signals.words.engine.updates import HALF_LIFE
from tdtstream.detection.signals.words.signal import packed
from tests.detection.support import Desk, analyse, prose, report, words


def test_words_that_are_no_longer_used_fade_away():
    engine = Engine()

    def add(article, times):
        text = analyse(article).text
        vector, *_ = engine.read(packed(text), text.spellings.encode(), 64, -1, 0.0)
        for _ in range(times):
            engine.open(0, False)
            engine.retire(engine.add(0, 0, vector, text.terms, b"", True, 0.0, False, 0.0))
            engine.close(0)
        return len(text.kinds)

    old, current = add(report("old"), 1), add(report("current"), HALF_LIFE)
    assert engine.vocabulary() == old + current
    add(report("current"), HALF_LIFE)
    assert engine.vocabulary() == current


def test_the_caps_bound_the_vocabulary_and_stories_survive():
    desk = Desk(max_articles=100)
    topic = desk.send_all(report("quake", number) for number in range(3))[0]["topic_id"]
    for number in range(64):
        desk.send({"title": f"Noise {number}", "text": prose(words(number, 5000)), "lang": "en"})
    assert desk.detector.census().terms < 250_000
    assert desk.send(report("quake", 3))["topic_id"] == topic
