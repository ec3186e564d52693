"""A real server in a thread, and a writer of events for cases that a detector seldom makes."""

import asyncio
import contextlib
import json
import threading
from datetime import UTC, datetime, timedelta

import httpx

from tdtstream.cli.commands.demo.body import SAMPLE
from tdtstream.detection import Detector
from tdtstream.metrics import Metrics
from tdtstream.records import events, topics
from tdtstream.records.analysed import Analysed, Tag
from tdtstream.records.articles import InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.web.server import serve
from tdtstream.web.standalone import Standalone
from tdtstream.web.store import ReadModel

START = datetime(2025, 3, 1, tzinfo=UTC)
READ_TOKEN = "read-0123456789abcdef"
EDIT_TOKEN = "edit-0123456789abcdef"
TOKENS = {"read_token": READ_TOKEN, "edit_token": EDIT_TOKEN}


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def sample():
    return [json.loads(line) for line in SAMPLE.read_text().splitlines()]


def story(name, *titles, **fields):
    """Articles that are sure to share a topic, with the ids NAME0, NAME1 and so on."""
    return [
        {
            "id": f"{name}{n}",
            "title": title,
            "known_topic": name,
            "url": f"https://news.example/{name}/{n}",
            "source": f"Outlet {n}",
            "published_at": (START + timedelta(hours=n)).isoformat(),
            **fields,
        }
        for n, title in enumerate(titles)
    ]


class Backlogged(Standalone):
    """Commands wait, as behind a backlog in Kafka, until they are released."""

    queued = ()
    silence = 0.0

    def silent_seconds(self):
        return self.silence

    async def submit(self, command):
        if isinstance(command, Analysed):
            await super().submit(command)
        else:
            self.queued += (command,)

    async def release(self):
        for command in self.queued:
            await super().submit(command)


class Site:
    """The server, a detector and a read model, as `demo` puts them together."""

    def __init__(self, process=Standalone, with_viewer=True, **sections):
        sections["http"] = {"port": 0, **sections.get("http", {})}
        self.settings = Settings(**sections)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = contextlib.AsyncExitStack()
        try:
            self.run(self._start(process, with_viewer))
        except BaseException:
            self.close()
            raise

    async def _start(self, process, with_viewer):
        enter, metrics = self._stack.enter_async_context, Metrics()
        self.model = await enter(ReadModel.open(self.settings.viewer, "test"))
        self.process = process(self.model, metrics)
        self.process.start(Detector(self.settings.detector))
        model = self.model if with_viewer else None
        self.url = await enter(serve(self.settings, self.process, metrics.registry, model))
        self.http = self._stack.enter_context(
            httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=120)
        )

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def close(self):
        if not self._loop.is_closed():
            self.run(self._stack.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def send(self, articles):
        """Put articles through the detector."""
        records = [InputRecord(json.dumps(article).encode()) for article in articles]
        for analysed in Analyser(self.settings).analyse(records):
            self.run(self.process.submit(analysed))
        self.run(self.model.settle())

    def take(self, script, *records):
        """Give the read model the script's new events, and records, past the detector."""
        self.run(self.model.take(script.drain(), {}, {r.key: topics.encode(r) for r in records}))
        self.run(self.model.settle())

    def get(self, path, **query):
        return self.http.get(f"/api/{path}", params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(f"/api/{path}", json=body)

    def ids(self, **query):
        return [topic["topic_id"] for topic in self.get("topics", **query)["topics"]]

    def topic_of(self, article_id):
        [article] = self.get("articles", article_id=article_id)["articles"]
        return article["topic_id"]


class Script:
    """Writes one stream's events, a minute apart, with the sizes and headlines kept in step."""

    def __init__(self, stream="default"):
        self.dated = True
        self.stream, self.seq, self.written = stream, 0, []
        self.sizes, self.headlines, self.homes = {}, {}, {}

    def drain(self):
        written, self.written = self.written, []
        return written

    def emit(self, kind, **fields):
        self.seq += 1
        time = START + timedelta(minutes=self.seq) if self.dated else datetime.fromtimestamp(0, UTC)
        if issubclass(kind, events.Placement | events.ArticleSkipped):
            url = f"https://news.example/{fields['article_id']}"
            fields = {"url": url, "source": "Wire", "lang": "en", "published_at": time} | fields
        event = kind(
            id=f"{self.stream}-{self.seq}", stream=self.stream, seq=self.seq, time=time, **fields
        )
        self.written.append(events.encode(event))

    def about(self, topic, kind, **fields):
        label = {"headline": self.headlines[topic], "size": self.sizes[topic]}
        self.emit(kind, topic_id=topic, **label, **fields)

    def article(self, article, topic, title, keywords=(), parent=None, **fields):
        fields |= {"article_id": article, "title": title, "score": 0.75}
        self.homes[article] = topic
        self.sizes[topic] = self.sizes.get(topic, 0) + 1
        if topic in self.headlines:
            self.about(topic, events.TopicTracked, shared_words=list(keywords), **fields)
        else:
            self.headlines[topic] = title or fields.get("opening", "")
            parent = parent or topic
            self.about(topic, events.TopicNew, keywords=list(keywords), parent_id=parent, **fields)

    def edit(self, article, title, **fields):
        topic = self.homes[article]
        self.about(topic, events.ArticleUpdated, article_id=article, title=title, **fields)

    def relabel(self, topic, headline, keywords=()):
        self.headlines[topic] = headline
        self.about(topic, events.TopicUpdated, keywords=list(keywords), parent_id=topic)

    def record(self, topic, **fields):
        label = {"headline": self.headlines[topic], "size": self.sizes[topic], "keywords": []}
        plain = dict.fromkeys(("confirmed", "followed", "named"), False)
        unknown = dict.fromkeys(("first_at", "last_at", "known_topic"))
        return topics.TopicRecord(
            **{"stream": self.stream, "seq": self.seq, "topic_id": topic, "parent_id": topic},
            **{"state": "live", "importance": 0.0, "sources": [], "source_count": 0},
            **{"languages": ["en"]} | label | plain | unknown | fields,
        )

    def storyline(self, parent, name):
        self.emit(events.StorylineUpdated, parent_id=parent, name=name, size=1)

    def alert(self, article, title="", importance=0.5):
        cause = {"article_id": article, "title": title, "url": None, "importance": importance}
        topic = self.homes[article]
        self.about(topic, events.TopicTrending, sources=[], parent_id=topic, **cause)

    def tag(self, article, **shares):
        tags = [Tag(name, share, 0.9) for name, share in shares.items()]
        self.emit(events.ArticleTagged, article_id=article, tags=tags, keywords=[], model="m")

    def move(self, article, topic):
        origin, self.homes[article] = self.homes[article], topic
        self.sizes[origin] -= 1
        self.sizes[topic] += 1
        reason = {"from_topic_id": origin, "cause": "re-estimation"}
        self.about(topic, events.ArticleReassigned, article_id=article, **reason)

    def merge(self, topic, into):
        self.sizes[into] += self.sizes[topic]
        self.sizes[topic] = 0
        self.homes |= {article: into for article, home in self.homes.items() if home == topic}
        self.about(topic, events.TopicMerged, into=into, cause="re-estimation")

    def close(self, topic):
        self.about(topic, events.TopicClosed, cause="quiet" if self.sizes[topic] else "emptied")

    def remove(self, article, live=True):
        topic = self.homes.pop(article)
        self.sizes[topic] -= 1
        home = topic if live else None
        self.emit(events.ArticleRemoved, article_id=article, cause="takedown", topic_id=home)
