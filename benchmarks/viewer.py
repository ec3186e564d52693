"""The viewer's speed: intake, list and search latency at two sizes, and the cost of dashboards.

    python -m benchmarks.viewer DATA [--articles 1000000] [--only intake|size|dashboards]

The large stream is synthetic. Each topic takes a real headline from DATA/streams, and each of its
articles joins half of that to half of another, so words keep their real frequencies. A tenth of
the articles are first stories, topic sizes have a heavy tail, and two watches match.
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
from prometheus_client import CollectorRegistry

from benchmarks.data import corpus_file, read_articles
from tdtstream.metrics import Metrics
from tdtstream.records import events, topics
from tdtstream.records.analysed import Tag
from tdtstream.records.watches import WatchRecord
from tdtstream.settings import Settings
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.server import serve
from tdtstream.web.standalone import Standalone
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import lists

CORPORA = [
    f"streams/{name}"
    for name in ("wikinews_en", "reuters21578_stream", "wikinews_ja", "livedoor_ja")
]
INTAKE_RUNS = 5
#: The events that gather between two writes, at about 4,000 articles a second.
INTAKE_BATCH = 4000
LIVE_TOPICS = 3000
ROUNDS = 100
#: Short enough to be full at the smaller size, so that both digests cover as many articles.
DIGEST_SPAN = timedelta(hours=6)
#: Intake is timed over this many articles, up to each size.
RATE_ARTICLES = 30_000
#: Each watch matches one article in this many.
WATCHES = {"broad": 10, "narrow": 1000}
DASHBOARDS = 20
#: What the front page asks for, and how often it does so while the stream is busy.
FRONT_PAGE = (
    "filters",
    "timeline?limit=40",
    "alerts?limit=5",
    "topics?followed=true&state=live&limit=10",
    "topics?sort=newest&followed=false&limit=20",
    "topic-count?sort=newest&followed=false",
)
REFRESH_BEATS = 5


class Wire:
    """An endless stream of events, at about 35,000 articles a day."""

    def __init__(self, titles):
        self.dice, self.titles = random.Random(0), titles
        self.articles = self.seq = 0
        self.live, self.recent = [], []
        self.changed, self.last_dates = {}, {}

    def emit(self, kind, **fields):
        self.seq += 1
        identity = f"{self.dice.getrandbits(96):024x}"
        return events.encode(
            kind(id=identity, stream="default", seq=self.seq, time=self.now, **fields)
        )

    def article(self):
        dice = self.dice
        self.articles += 1
        self.now = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=2.5 * self.articles)
        is_new = self.articles % 10 == 1
        if is_new:
            label = {"topic_id": f"{dice.getrandbits(96):024x}", "size": 0}
            label["headline"] = dice.choice(self.titles)
            tag = f"tag{min(int(dice.paretovariate(0.8)), 200)}"
            parent = dice.choice(self.live[-5:])[0]["topic_id"] if self.live else label["topic_id"]
            self.live.append(topic := (label, tag, parent, self.now))
        else:
            # A topic is chosen in proportion to its recent articles.
            topic = dice.choice(self.recent)
        label, tag, parent, _ = topic
        label["size"] += 1
        self.last_dates[label["topic_id"]] = self.now
        self.recent.append(topic)
        own, other = label["headline"], dice.choice(self.titles)
        article_id = f"{dice.getrandbits(64):016x}"
        fields = {
            "article_id": article_id,
            "title": own if is_new else own[: len(own) // 2] + other[len(other) // 2 :],
            "url": f"https://news.example/2025/{article_id}",
            "source": f"outlet {min(int(dice.paretovariate(0.5)), 500)}",
            "lang": "en" if own.isascii() else "ja",
            "published_at": self.now,
            "score": 0.7,
        }
        words = own.split()[:5]
        if is_new:
            yield self.emit(events.TopicNew, **label, **fields, keywords=words, parent_id=parent)
            yield self.emit(events.StorylineUpdated, parent_id=parent, name=own[:30], size=1)
        else:
            yield self.emit(events.TopicTracked, **label, **fields, shared_words=words)
        tags = [Tag(tag, 1.0, 0.9)]
        yield self.emit(
            events.ArticleTagged, article_id=article_id, tags=tags, keywords=words, model="m"
        )
        if watches := [name for name, one_in in WATCHES.items() if not self.articles % one_in]:
            matched = {"article_id": article_id, "topic_id": label["topic_id"]}
            yield self.emit(events.ArticleMatched, **matched, watches=watches)
        if label["size"] == 30:
            cause = {name: fields[name] for name in ("article_id", "title", "url")}
            cause |= {"importance": 0.5, "parent_id": parent}
            yield self.emit(events.TopicTrending, **label, **cause, sources=[])
        self.changed[label["topic_id"]] = topic, self.seq, "live"
        if len(self.live) > LIVE_TOPICS + 100:
            yield from self.close_oldest()

    def close_oldest(self):
        closing, self.live = self.live[:100], self.live[100:]
        gone = {label["topic_id"] for label, *_ in closing}
        self.recent = [topic for topic in self.recent[-5000:] if topic[0]["topic_id"] not in gone]
        for topic in closing:
            yield self.emit(events.TopicClosed, **topic[0], cause="quiet")
            self.changed[topic[0]["topic_id"]] = topic, self.seq, "closed"

    def batch(self, articles):
        """The arguments of `ReadModel.take`: events, no positions, and the records that changed."""
        self.changed = {}
        told = [event for _ in range(articles) for event in self.article()]
        return told, {}, {key: self.record(*change) for key, change in self.changed.items()}

    def record(self, topic, seq, state):
        label, _, parent, first_at = topic
        last_at = self.last_dates[label["topic_id"]]
        record = topics.TopicRecord(
            **label,
            **{"stream": "default", "seq": seq, "state": state, "parent_id": parent},
            **{"first_at": first_at, "last_at": last_at, "importance": min(label["size"] / 100, 1)},
            **{"keywords": label["headline"].split()[:5], "languages": ["en"], "known_topic": None},
            **{"sources": ["outlet 1"], "source_count": 1},
            **dict.fromkeys(("confirmed", "followed", "named"), False),
        )
        return topics.encode(record)

    def query_words(self, japanese):
        """A word or two from a headline, so that common words are asked for most."""
        pattern = "[一-龥]{2}" if japanese else "[A-Za-z]{3,}"
        while not (words := re.findall(pattern, self.dice.choice(self.titles))):
            pass
        return " ".join(self.dice.sample(words, min(len(words), self.dice.choice((1, 2)))))


async def grow(model, wire, articles):
    """Returns articles a second, with the time spent making their events left out."""
    spent, first = 0.0, wire.articles
    while wire.articles < articles:
        batches = [wire.batch(1000) for _ in range(min(50, (articles - wire.articles) // 1000))]
        started = time.process_time()
        for batch in batches or [wire.batch(articles - wire.articles)]:
            await model.take(*batch)
        await model.settle()
        spent += time.process_time() - started
    return (articles - first) / spent


async def latencies(client, model, wire):
    """The 95th percentile of each kind of request, in milliseconds of time and of CPU time."""
    seconds, cursor = defaultdict(list), None
    for _ in range(ROUNDS):
        # A write in between, so that no answer is reused.
        await model.take(*wire.batch(1))
        await model.settle()
        tag = f"tag{wire.dice.randint(1, 60)}"
        label, _, storyline, _ = wire.dice.choice(wire.recent)
        topic = label["topic_id"]
        for name, path, query in (
            ("list, paging on", "topics", {"cursor": cursor} if cursor else {}),
            ("list, largest live", "topics", {"sort": "largest", "state": "live"}),
            ("list, by tag", "topics", {"tag": tag}),
            ("search, English", "topics", {"q": wire.query_words(japanese=False)}),
            ("search, Japanese", "topics", {"q": wire.query_words(japanese=True)}),
            ("search, live only", "topics", {"q": wire.query_words(False), "state": "live"}),
            ("search, largest", "topics", {"q": wire.query_words(False), "sort": "largest"}),
            ("count of a search", "topic-count", {"q": wire.query_words(False)}),
            ("topic", f"topics/{topic}", {}),
            ("topic's articles", f"topics/{topic}/articles", {}),
            ("timeline", "timeline", {}),
            ("parents", "parents", {}),
            ("alerts", "alerts", {"limit": 5}),
            ("alerts of a watch", "alerts", {"limit": 5, "watch": "broad"}),
            ("storylines", "storylines", {}),
            ("storylines, by tag", "storylines", {"tag": tag}),
            ("storyline", f"storylines/{storyline}", {}),
            ("watches", "watches", {}),
            ("matches", "matches", {"watch": "broad"}),
            ("feed, broad watch", "matches/feed.atom", {"watch": "broad"}),
            ("feed, narrow watch", "matches/feed.atom", {"watch": "narrow"}),
            ("digest", "digest", {"since": (wire.now - DIGEST_SPAN).isoformat()}),
        ):
            started, cpu = time.perf_counter(), time.process_time()
            reply = await client.get(f"/api/{path}", params=query)
            seconds[name].append((time.perf_counter() - started, time.process_time() - cpu))
            reply.raise_for_status()
            if name == "list, paging on":
                cursor = reply.json()["next"]
    return {
        name: [1000 * statistics.quantiles(clock, n=20)[-1] for clock in zip(*each, strict=True)]
        for name, each in seconds.items()
    }


async def measure_intake(data):
    """The read model's CPU time for the events that `replay` prints for a real stream."""
    for name in CORPORA[:2]:
        command = [sys.executable, "-m", "tdtstream", "replay", corpus_file(data, name)]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        seconds = []
        for _ in range(INTAKE_RUNS):
            async with ReadModel.open(ViewerSettings(), "benchmark") as model:
                started = time.process_time()
                for at in range(0, len(lines), INTAKE_BATCH):
                    await model.take(lines[at : at + INTAKE_BATCH], {})
                    await model.settle()
                seconds.append(time.process_time() - started)
                articles = (await model.ask(lists.totals)).articles
        print(f"{name}: {1e6 * statistics.median(seconds) / articles:.0f} µs of CPU an article")


def watching(model):
    process = Standalone(model, Metrics())
    process.watches.update({name: WatchRecord(name, name) for name in WATCHES})
    return process


async def measure_size(data, articles):
    real = (article for name in CORPORA for article in read_articles(data, name))
    titles = [article["title"] for article in real if article.get("title")]
    wire, results = Wire(titles), []
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(http={"port": 0}, viewer={"directory": directory})
        async with (
            ReadModel.open(settings.viewer, "benchmark") as model,
            serve(settings, watching(model), CollectorRegistry(), model) as url,
            httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client,
        ):
            for size in (articles // 10, articles):
                # The first articles are cheap, since no topic closes and no event leaves the log.
                await grow(model, wire, size - min(RATE_ARTICLES, size // 3))
                rate = await grow(model, wire, size)
                megabytes = sum(f.stat().st_size for f in Path(directory).iterdir()) / 1e6
                print(f"{size:,} tagged articles: {rate:,.0f} a CPU second, {megabytes:,.0f} MB")
                results.append(await latencies(client, model, wire))
            await measure_removal(model, wire, Path(directory))
    for clock, heading in enumerate(("95th percentile, ms", "the same in CPU time")):
        print(f"\n{heading:22}{articles // 10:>10,}{articles:>11,}  ratio")
        for name in results[0]:
            small, large = (result[name][clock] for result in results)
            print(f"{name:22}{small:10.1f}{large:11.1f}{large / small:7.1f}")


async def measure_removal(model, wire, directory):
    article_id = json.loads((batch := wire.batch(1))[0][0])["article_id"]
    await model.take(*batch)
    await model.settle()
    started = time.perf_counter()
    removal = wire.emit(events.ArticleRemoved, article_id=article_id, cause="takedown")
    await model.take([removal], {})
    await model.settle()
    answered = time.perf_counter() - started
    while (directory / "read-model.sqlite-wal").stat().st_size > 100_000:
        await asyncio.sleep(0.05)
    print(
        f"a removal: applied in {answered:.2f} s, scrubbed in {time.perf_counter() - started:.1f} s"
    )


async def dashboard(client):
    async with client.stream("GET", "/api/pulse") as pulse:
        beat = 0
        async for line in pulse.aiter_lines():
            if line and (beat := beat + 1) % REFRESH_BEATS == 1:
                for reply in await asyncio.gather(*(client.get(f"/api/{p}") for p in FRONT_PAGE)):
                    reply.raise_for_status()


async def stalled_reader(client):
    async with client.stream("GET", "/api/events"):
        await asyncio.Future()


async def cpu_seconds(client):
    text = (await client.get("/metrics")).text
    return float(re.search(r"^process_cpu_seconds_total (.*)", text, re.MULTILINE)[1])


async def play(files, dashboards):
    """The seconds, and the detector's process's CPU seconds, in which `demo` plays the files."""
    demo = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tdtstream", "demo", "--port", "0", *files),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    url = (await demo.stdout.readline()).split()[-1].decode()
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(demo.wait)
        stack.callback(demo.terminate)
        # One each: a shared pool of a hundred connections would cost more than the server does.
        client, *browsers = [
            await stack.enter_async_context(
                httpx.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=60)
            )
            for _ in range(1 + dashboards)
        ]
        while not (await client.get("/api/status")).json()["articles"]:
            await asyncio.sleep(0.05)
        started, cpu = time.perf_counter(), await cpu_seconds(client)
        async with asyncio.TaskGroup() as group:
            watchers = [stalled_reader, *[dashboard] * dashboards][:dashboards]
            tasks = [
                group.create_task(watch(each))
                for watch, each in zip(watchers, browsers, strict=True)
            ]
            await demo.stderr.readuntil(b"\nPlayed ")
            result = time.perf_counter() - started, await cpu_seconds(client) - cpu
            for task in tasks:
                task.cancel()
    return result


async def measure_dashboards(data, pairs):
    files = [corpus_file(data, name) for name in CORPORA[1::-1]]
    runs = [(await play(files, 0), await play(files, DASHBOARDS)) for _ in range(pairs)]
    for index, name in enumerate(("time", "CPU time")):
        costs = [watched[index] / alone[index] - 1 for alone, watched in runs]
        base = statistics.median(alone[index] for alone, _ in runs)
        print(
            f"{DASHBOARDS} dashboards, one stalled: {statistics.median(costs):+.1%} {name} "
            f"({min(costs):+.1%} to {max(costs):+.1%}) on {base:.1f} s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--pairs", type=int, default=5, help="runs with and without dashboards")
    parser.add_argument("--only", choices=("intake", "size", "dashboards"))
    arguments = parser.parse_args()
    if arguments.only in (None, "intake"):
        asyncio.run(measure_intake(arguments.data))
    if arguments.only in (None, "size"):
        asyncio.run(measure_size(arguments.data, arguments.articles))
    if arguments.only in (None, "dashboards"):
        asyncio.run(measure_dashboards(arguments.data, arguments.pairs))


if __name__ == "__main__":
    main()
