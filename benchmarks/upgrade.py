"""A rolling upgrade of a deployment that is at work, from an earlier release to this one.

    python -m benchmarks.upgrade DATA OLD_PYTHON [--articles 6000]

OLD_PYTHON is the interpreter of an environment that holds the earlier release. The exit status is
1 if an article, an event, a topic or a correction did not come through.
"""

import argparse
import asyncio
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import read_articles
from tools.broker import Broker
from tools.rig import Process, Rig, until
from tools.rig.audit import audit_records
from tools.rig.deployment import Event, is_outcome

SETTINGS = {"kafka": {"session_timeout_seconds": 6}, "input": {"workers": 1}}
FOLLOWED, NAMED = "A followed topic", "A name by hand"


async def main() -> None:
    parser = argparse.ArgumentParser(description="Upgrade a running deployment, and audit it.")
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("old_python", type=Path)
    parser.add_argument("--articles", type=int, default=6000)
    options = parser.parse_args()
    articles = read_articles(options.data, "streams/wikinews_en")[: options.articles]
    with tempfile.TemporaryDirectory() as scratch, Broker(Path(scratch, "broker")) as broker:
        async with Rig(broker.servers, Path(scratch), **SETTINGS) as rig:
            report = await upgrade(rig, options.old_python.absolute(), articles)
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["violations"]))


async def upgrade(rig: Rig, old_python: Path, articles: Sequence[Event]) -> dict[str, object]:
    await rig.go_back_to_first_release()
    old = {role: rig.start(role, python=old_python) for role in ("detector", "analyser", "viewer")}
    half = len(articles) // 2
    for start in range(0, half, 500):
        await rig.send(articles[start : min(start + 500, half)])
    await rig.drained()
    taken_down = articles[half - 1]
    await correct(rig, old["viewer"], taken_down)
    before = await rig.events()

    rest = list(articles[half:])
    upgraded = asyncio.Event()
    feeding = asyncio.create_task(trickle(rig, rest, upgraded))
    for role, process in old.items():
        await rig.start(role).ready()
        await process.stop()
    upgraded.set()
    await feeding
    during = len(articles) - half - len(rest)
    await rig.send([*rest, taken_down])
    await rig.drained()
    rig.halt()

    events = await rig.events()
    sent = len(await rig.read(rig.names.articles))
    return {
        "records": sent,
        "sent during the upgrade": during,
        "events before": len(before),
        "events": len(events),
        "live topics": len(live_sizes(events)),
        "violations": [*judge(events, sent, await rig.records()), *await audit_records(rig)],
    }


async def correct(rig: Rig, viewer: Process, taken_down: Event) -> None:
    await viewer.reaches("records_total", len(events := await rig.events()), stage="viewer")
    sizes = live_sizes(events)
    largest = max(sizes, key=sizes.__getitem__)
    requests = {
        "/api/topics": {"name": FOLLOWED, "keywords": ["volcano", "eruption"]},
        f"/api/topics/{largest}/rename": {"headline": NAMED},
        "/api/articles/take-down": {"article_id": taken_down["id"]},
    }
    for path, body in requests.items():
        (await viewer.request("POST", path, json=body)).raise_for_status()

    async def are_answered() -> bool:
        return len({e.get("command_id") for e in await rig.events()} - {None}) == len(requests)

    await until(are_answered, "the commands")


async def trickle(rig: Rig, articles: list[Event], stop: asyncio.Event) -> None:
    """Send from the front of `articles`, and take off what has been sent."""
    while articles and not stop.is_set():
        await rig.send(articles[:20])
        del articles[:20]
        await asyncio.sleep(0.2)


def live_sizes(events: Sequence[Event]) -> dict[str, int]:
    """What a consumer that has read every event, from both releases, takes to be live."""
    sizes = {}
    for event in events:
        kind, topic_id = event["type"], event.get("topic_id", "")
        if kind in ("topic.new", "topic.split", "topic.followed"):
            sizes[topic_id] = event["size"]
        elif kind in ("topic.merged", "topic.closed"):
            sizes.pop(topic_id)
        elif topic_id in sizes and "size" in event:
            sizes[topic_id] = event["size"]
    return sizes


def judge(events: Sequence[Event], sent: int, records: dict[str, Event]) -> list[str]:
    live = {k: r for k, r in records.items() if r["type"] == "topic" and r["state"] == "live"}
    outcomes = [event for event in events if is_outcome(event)]
    headlines = Counter(record["headline"] for record in records.values() if "headline" in record)
    claims = {
        "seq has no gap": [event["seq"] for event in events] == [*range(1, len(events) + 1)],
        "each record has one outcome": len(outcomes) == sent,
        "the live topics are those of the events": live.keys() == live_sizes(events).keys(),
        "the takedown holds": outcomes[-1].get("reason") == "taken_down",
        "the follow is kept": headlines[FOLLOWED] == 1,
        "the name is kept": headlines[NAMED] == 1,
    }
    return [f"not true: {claim}" for claim, holds in claims.items() if not holds]


if __name__ == "__main__":
    asyncio.run(main())
