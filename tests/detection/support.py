"""A detector with a strict consumer attached, and made-up news to feed it."""

import json
import random
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from itertools import count

from tdtstream.detection import Detector
from tdtstream.records import events, topics
from tdtstream.records.articles import InputRecord
from tdtstream.records.commands import Undo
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


def angle(storyline, number, name="", **fields):
    """A report with news of its own, which shares only its opening words with the others."""
    shared, own = words(storyline, 6), words(f"{storyline}/{number}", 40)
    title = " ".join([name, *shared[:3], *own[:2]]).strip()
    text = prose([*name.split(), *shared, *own, *own[:30]]).replace(name.capitalize(), name)
    return {"id": f"{storyline}-{number}", "title": title, "text": text, "lang": "en", **fields}


class Consumer:
    """Rebuilds the topics from events alone, and fails on any that breaks the contract."""

    def __init__(self):
        self.ids, self.seq = set(), {}
        self.topic_of, self.dates, self.headlines, self.parents = {}, {}, {}, {}
        self.live, self.announced, self.confirmed = set(), set(), set()
        self.storylines, self.merged_storylines = {}, set()

    def members(self, topic_id):
        return {article for (_, article), topic in self.topic_of.items() if topic == topic_id}

    def take(self, event):
        assert event["id"] not in self.ids
        self.ids.add(event["id"])
        self.seq[event["stream"]] = self.seq.get(event["stream"], 0) + 1
        assert event["seq"] == self.seq[event["stream"]]
        self._follow_article(event)
        self._follow_storyline(event)
        if event["type"] == "article.matched":
            assert self.topic_of[event["stream"], event["article_id"]] == event["topic_id"]
        elif event.get("topic_id"):
            self._follow_topic(event)

    def _follow_article(self, event):
        kind, article = event["type"], (event["stream"], event.get("article_id"))
        if kind == "article.reassigned":
            assert self.topic_of[article] == event["from_topic_id"]
            self.topic_of[article] = event["topic_id"]
        if kind in ("topic.new", "topic.tracked", "article.updated"):
            self.topic_of[article], self.dates[article] = event["topic_id"], event["published_at"]
        if kind == "article.removed":
            self.topic_of.pop(article, None)

    def _follow_topic(self, event):
        kind, topic = event["type"], event["topic_id"]
        if kind in ("topic.new", "topic.split", "topic.followed", "topic.reopened"):
            assert (topic in self.announced) == (kind == "topic.reopened")
            assert topic not in self.live
            self.announced.add(topic)
            self.live.add(topic)
        assert topic in (self.announced if kind.endswith(".updated") else self.live)
        if "headline" in event:
            self.headlines[topic] = event["headline"]
        self.parents[topic] = event.get("parent_id", self.parents.get(topic, topic))
        if kind == "topic.confirmed":
            assert topic not in self.confirmed
            self.confirmed.add(topic)
        if kind in ("topic.closed", "topic.merged"):
            self.live.remove(topic)
        if kind == "topic.merged":
            assert event["into"] in self.live
            for moved in self.members(topic):
                self.topic_of[event["stream"], moved] = event["into"]

    def _follow_storyline(self, event):
        assert event.get("parent_id") not in self.merged_storylines
        if event["type"] == "storyline.updated":
            self.storylines[event["parent_id"]] = event["name"]
        if event["type"] == "storyline.merged":
            del self.storylines[event["parent_id"]]
            self.merged_storylines.add(event["parent_id"])
            for topic, parent in self.parents.items():
                if parent == event["parent_id"]:
                    self.parents[topic] = event["into"]


class Desk:
    def __init__(self, **settings):
        self.settings = Settings(detector=settings).detector
        self.detector = Detector(self.settings, journal=True)
        self.detector.track_records()
        self.consumer = Consumer()
        #: What a compacted Kafka topic would hold.
        self.records = {}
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
        defaults = {"id": f"c{next(self._numbers)}", "stream": "default", "actor": "editor"}
        command = kind(**defaults | fields)
        self._take(self.detector.process(command))
        assert self.latest
        assert {(e["command_id"], e["actor"]) for e in self.latest} == {(command.id, "editor")}
        return self.latest

    def undo(self, answer, **fields):
        """Undo the command that caused these events."""
        return self.command(Undo, command_id=answer[0]["command_id"], **fields)

    def process(self, record):
        return self._take(self.detector.process(record))

    def tick(self, seconds):
        return self._take(self.detector.tick(seconds))

    def restart(self):
        self.detector = Detector.restore(self.detector.freeze().encode(), self.settings, True)
        self.detector.track_records()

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
        for record in self.detector.take_records():
            if isinstance(record, topics.Tombstone):
                self.records.pop(record.key, None)
            else:
                self.records[record.key] = json.loads(topics.encode(record))
        return self.latest
