"""A detector with a strict consumer attached, and made-up news to feed it."""

import json
import random
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from itertools import count

from tdtstream.detection import Detector
from tdtstream.records import events
from tdtstream.records.articles import InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser

START = datetime(2020, 1, 1, tzinfo=UTC)
OUTCOMES = {"topic.new", "topic.tracked", "article.skipped", "article.updated", "article.removed"}
SAMPLE = [
    json.loads(line)
    for line in files("tdtstream").joinpath("sample/news.jsonl").read_text("utf-8").splitlines()
]

_analyser = Analyser(Settings())


def day(number):
    return (START + timedelta(days=number)).isoformat()


def analyse(article, partition=0):
    [analysed] = _analyser.analyse([InputRecord(json.dumps(article).encode(), partition=partition)])
    return analysed


def words(seed, number):
    """Words that no other seed gives, and that stemming leaves alone."""
    rng = random.Random(str(seed))
    return ["".join(rng.choices("bdfgkmnprvz", k=8)) for _ in range(number)]


def prose(terms):
    return " ".join(" ".join(terms[i : i + 8]).capitalize() + "." for i in range(0, len(terms), 8))


def report(story, number=0, **fields):
    """One of any number of differently worded reports on a story."""
    rng = random.Random(f"{story}/{number}")
    core = words(story, 24)
    body = rng.sample(core, 20) + words(f"{story}/{number}", 12)
    rng.shuffle(body)
    title = " ".join(rng.sample([word for word in body if word in core], 5)).capitalize()
    return {"id": f"{story}-{number}", "title": title, "text": prose(body), "lang": "en", **fields}


class Consumer:
    """Rebuilds the topics from events alone, and fails on any that breaks the contract."""

    def __init__(self):
        self.ids, self.seq = set(), {}
        self.topic_of, self.headlines = {}, {}
        self.live, self.announced = set(), set()

    def members(self, topic_id):
        return {article for (_, article), topic in self.topic_of.items() if topic == topic_id}

    def take(self, event):
        assert event["id"] not in self.ids
        self.ids.add(event["id"])
        self.seq[event["stream"]] = self.seq.get(event["stream"], 0) + 1
        assert event["seq"] == self.seq[event["stream"]]

        kind, topic = event["type"], event.get("topic_id")
        article = event["stream"], event.get("article_id")
        if kind in ("topic.new", "topic.split", "topic.followed"):
            assert topic not in self.announced
            self.announced.add(topic)
            self.live.add(topic)
        if topic and kind != "article.updated":
            assert topic in self.live
        if kind == "article.reassigned":
            assert self.topic_of[article] == event["from_topic_id"]
        if kind in ("topic.new", "topic.tracked", "article.updated", "article.reassigned"):
            self.topic_of[article] = topic
        if kind == "article.removed":
            self.topic_of.pop(article, None)
        if "headline" in event:
            self.headlines[topic] = event["headline"]
        if kind in ("topic.closed", "topic.merged"):
            self.live.remove(topic)
        if kind == "topic.merged":
            assert event["into"] in self.live
            for moved in self.members(topic):
                self.topic_of[event["stream"], moved] = event["into"]


class Desk:
    def __init__(self, **settings):
        self.settings = Settings(detector=settings).detector
        self.detector = Detector(self.settings, journal=True)
        self.consumer = Consumer()
        self.events = []
        self.latest = []
        self._numbers = count()

    def send(self, article, partition=0):
        """The article's outcome."""
        self._take(self.detector.process(analyse(article, partition)))
        [outcome] = [event for event in self.latest if event["type"] in OUTCOMES]
        return outcome

    def send_all(self, articles):
        return [self.send(article) for article in articles]

    def fill(self, number, partition=0, **fields):
        """Send unrelated one-offs."""
        for _ in range(number):
            self.send(report(f"other{next(self._numbers)}", **fields), partition)

    def command(self, kind, **fields):
        command = kind(id=f"c{next(self._numbers)}", stream="default", actor="editor", **fields)
        self._take(self.detector.process(command))
        assert self.latest
        assert {(e["command_id"], e["actor"]) for e in self.latest} == {(command.id, "editor")}
        return self.latest

    def tick(self, seconds):
        return self._take(self.detector.tick(seconds))

    def restart(self):
        self.detector = Detector.restore(self.detector.freeze().encode(), self.settings, True)

    def topic_of(self, article_id):
        return self.consumer.topic_of["default", article_id]

    def is_live(self, topic_id):
        return topic_id in self.consumer.live

    def of_type(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def _take(self, new):
        self.latest = [json.loads(events.encode(event)) for event in new]
        for event in self.latest:
            self.consumer.take(event)
        self.events += self.latest
        return self.latest
