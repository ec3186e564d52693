"""Measures `tdtstream run` on a real broker, and prints JSON Lines.

    python -m benchmarks.kafka DATA [streams] [backlog] [speed] [takeover] [--tagger MODEL]

streams   three whole streams: every article has one outcome, and the events equal `replay`'s
backlog   quality from six partitions and two analysers, beside quality in file order
speed     throughput beside `replay`, and latency beside a bare transactional copy
takeover  a cold restore and a standby's takeover, with many live topics

`speed` and `takeover` are timed, and need an idle machine.
"""

import argparse
import asyncio
import gzip
import json
import statistics
import sys
import tempfile
import time
import zlib
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
from aiokafka import TopicPartition

from benchmarks.dirty import b_cubed_f1
from benchmarks.latency import latencies
from benchmarks.speed.editions import Editions
from tdtstream.kafka.client.cursor import Cursor
from tdtstream.records.events import AnyEvent
from tools.broker import Broker
from tools.rig import Rig, until
from tools.rig.audit import audit

ANSWERS = {"gold_topic", "gold_parent", "tags", "split"}
STREAMS = ("wikinews_en", "wikinews_ja", "reuters21578_stream")
#: The first two are under a week long. Of the others, the busiest week and the whole are taken.
BACKLOGS = ("uci_news_aggregator", "reuters_wire", "gun_violence", "allsides_2021_leads")
WEEK_SECONDS = 7 * 86_400
LATENCY_SECONDS = 12
ROUNDS = 3

MakeRig = Callable[..., Rig]
Results = AsyncIterator[dict[str, object]]


def read(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def blind(articles: list[dict]) -> list[dict]:
    return [{key: value for key, value in each.items() if key not in ANSWERS} for each in articles]


async def streams(make_rig: MakeRig, options: argparse.Namespace) -> Results:
    for name in STREAMS:
        articles = blind(read(options.data / f"streams/{name}.jsonl.gz"))
        async with make_rig(tagger={"model": options.tagger}) as rig:
            await rig.send_at_once(articles)
            rig.start(fork=False)
            await rig.drained()
            rig.halt()
            events = await rig.events()
            yield {
                "stream": name,
                "articles": len(articles),
                "events": len(events),
                "given_tags": sum(bool(event.get("tags")) for event in events),
                "dead_letters": len(await rig.read(rig.names.dead_letters)),
                "violations": await audit(rig, await rig.replay_of(articles)),
            }


async def backlog(make_rig: MakeRig, options: argparse.Namespace) -> Results:
    for name in BACKLOGS:
        whole = read(options.data / f"topics/{name}.jsonl.gz")
        week = _busiest_week(whole)
        yield {"corpus": name, "span": "week", **await _spread(make_rig, week)}
        if len(week) < len(whole):
            yield {"corpus": name, "span": "whole", **await _spread(make_rig, whole)}


def _busiest_week(articles: list[dict]) -> list[dict]:
    times = [datetime.fromisoformat(article["published_at"]).timestamp() for article in articles]
    weeks = (range(start, bisect_left(times, t + WEEK_SECONDS)) for start, t in enumerate(times))
    return [articles[index] for index in max(weeks, key=len)]


async def _spread(make_rig: MakeRig, labelled: list[dict]) -> dict[str, object]:
    gold, articles = {str(each["id"]): each["gold_topic"] for each in labelled}, blind(labelled)
    partitions: list[list[dict]] = [[] for _ in range(6)]
    for article in articles:
        partitions[zlib.crc32(str(article["id"]).encode()) % 6].append(article)
    async with make_rig(input_partitions=6, input={"workers": 1}) as rig:
        analysers = [rig.start("analyser"), rig.start("analyser")]
        await rig.start("detector").ready()

        async def are_even() -> bool:
            return [await each.metric("owned_partitions") for each in analysers] == [3, 3]

        await until(are_even, "three partitions each")
        for analyser in analysers:
            await analyser.ready()
        await rig.send_at_once(*partitions)
        await rig.drained()
        rig.halt()
        spread, in_order = (
            b_cubed_f1(gold, msgspec.convert(events, list[AnyEvent]))
            for events in (await rig.events(), await rig.replay_of(articles))
        )
    return {"articles": len(articles), "in_order": in_order, "spread": spread}


async def speed(make_rig: MakeRig, options: argparse.Namespace) -> Results:
    articles = blind(read(options.data / "streams/wikinews_en.jsonl.gz"))
    async with make_rig() as rig:
        replay = [await _replay_rate(rig, articles) for _ in range(ROUNDS)]
    rates = {}
    for roles in (("analyser", "detector"), ("analyser", "detector", "viewer")):
        rates[roles] = [await _run_rate(make_rig, roles, articles) for _ in range(ROUNDS)]
        ratio = statistics.median(rates[roles]) / statistics.median(replay)
        yield {"roles": roles, "run_per_second": rates[roles], "replay": replay, "ratio": ratio}

    load = statistics.median(rates[roles]) / 4
    some = articles[: int(load * LATENCY_SECONDS)]
    for _ in range(ROUNDS):
        bare = await _bare(make_rig, some, load)
        for partitions in (1, 6):
            ours = await _run_latency(partial(make_rig, partitions), some, load)
            figures = {"run": ours, "bare": bare, "ratio": ours["p99"] / bare["p99"]}
            yield {"per_second": load, "partitions": partitions, **figures}


async def _replay_rate(rig: Rig, articles: list[dict]) -> float:
    """Start-up is taken off, as the time of a run over one article."""
    seconds = []
    for some in (articles[:1], articles):
        file = rig.folder / "timed.jsonl"
        file.write_text("".join(f"{json.dumps(article)}\n" for article in some))
        start = time.monotonic()
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tdtstream", "replay", file, stdout=asyncio.subprocess.DEVNULL
        )
        await child.wait()
        seconds.append(time.monotonic() - start)
    return len(articles) / (seconds[1] - seconds[0])


async def _run_rate(make_rig: MakeRig, roles: tuple[str, ...], articles: list[dict]) -> float:
    async with make_rig() as rig:
        await rig.start(*roles, fork=False).ready()
        await asyncio.sleep(2)  # Ready means one worker.
        start = await rig.send_at_once(articles)
        return len(articles) / (await _time_of_last_event(rig) - start)


async def _time_of_last_event(rig: Rig) -> float:
    while not await rig.is_drained():  # Seldom, since asking takes CPU from the daemon.
        await asyncio.sleep(2)
    source = TopicPartition(rig.names.events, 0)
    async with Cursor.open(rig.settings.kafka, source) as cursor:
        _, end = await cursor.bounds()
        cursor.seek(end - 2)
        return (await cursor.read(1)).records[0].timestamp / 1000


async def _run_latency(make_rig: MakeRig, articles: list[dict], load: float) -> dict[str, float]:
    async with make_rig() as rig:
        await rig.start(fork=False).ready()
        await asyncio.sleep(2)
        return _quantiles(await latencies(rig, articles, load))


async def _bare(make_rig: MakeRig, articles: list[dict], load: float) -> dict[str, float]:
    async with make_rig() as rig:
        topics = rig.names.articles, rig.names.analysed, rig.names.events
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "benchmarks.latency", rig.settings.kafka.bootstrap_servers),
            *topics,
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            for _ in range(2):
                await child.stdout.readline()
            return _quantiles(await latencies(rig, articles, load))
        finally:
            child.kill()
            await child.wait()


def _quantiles(seconds: list[float]) -> dict[str, float]:
    """Without the first sixth, in which connections are still being made."""
    cuts = statistics.quantiles(seconds[len(seconds) // 6 :], n=100)
    return {"p50": cuts[49], "p99": cuts[98]}


async def takeover(make_rig: MakeRig, options: argparse.Namespace) -> Results:
    """The build is timed from each backlog's arrival to its last event."""
    source = Editions(read(options.data / "streams/wikinews_en.jsonl.gz")).stream(per_day=2e6)
    async with make_rig(detector={"max_topics": options.topics}) as rig:
        await rig.start("analyser", fork=False).ready()
        owner, build, articles = rig.start("detector", fork=False), 0.0, 0
        await owner.ready()
        while await owner.metric("live_topics") < options.topics:
            start = await rig.send_at_once(list(islice(source, options.topics // 5)))
            build += await _time_of_last_event(rig) - start
            articles += options.topics // 5
        sizes = {name: await owner.metric(name) for name in ("snapshot_bytes", "journal_bytes")}
        owner.kill()
        await rig.group_is_empty("detector")

        owner = rig.start("detector", fork=False)
        cold = (await owner.says("is working"))["seconds"]
        yield {"articles": articles, **sizes, "build": build, "cold": cold, "ratio": cold / build}

        for how in ("SIGKILL", "SIGTERM"):
            standby = rig.start("detector", fork=False)
            await standby.says("stands by")
            stopped_at = time.time()
            owner.kill() if how == "SIGKILL" else await owner.stop()
            await rig.send([next(source)])
            first_event_at = await _time_of_last_event(rig)
            given_at = datetime.fromisoformat((await standby.says("owns partitions [0]"))["time"])
            yield {
                "owner_ended_by": how,
                "from_the_signal": first_event_at - stopped_at,
                "from_being_given_the_partition": first_event_at - given_at.timestamp(),
            }
            owner = standby


PARTS = {part.__name__: part for part in (streams, backlog, speed, takeover)}


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds streams/ and topics/")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help="by default, all")
    parser.add_argument("--tagger", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--topics", type=int, default=100_000, help="live topics, for takeover")
    parser.add_argument("--servers", help="a broker to use, in place of a new local one")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = options.servers or stack.enter_context(Broker(folder / "kafka")).servers
        for part in options.parts:
            async for result in PARTS[part](partial(Rig, servers, folder), options):
                print(json.dumps({"part": part, **result}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
