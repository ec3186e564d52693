"""Keeps a SQLite table of the live topics, however long the deployment has been running.

python live_topics.py 127.0.0.1:9092 tdtstream topics.sqlite
"""

import asyncio
import contextlib
import json
import sqlite3
import sys

from aiokafka import AIOKafkaConsumer, TopicPartition

SCHEMA = """CREATE TABLE IF NOT EXISTS topics (
    topic_id TEXT PRIMARY KEY, stream TEXT, headline TEXT, size INTEGER, parent_id TEXT
)"""
PUT = "REPLACE INTO topics VALUES (:topic_id, :stream, :headline, :size, :parent_id)"
UPDATE = """UPDATE topics
    SET headline = :headline, size = :size, parent_id = coalesce(:parent_id, parent_id)
    WHERE topic_id = :topic_id"""
DELETE = "DELETE FROM topics WHERE topic_id = :topic_id"


def load(db, record):
    """Take a record of NAME.topics. A tombstone has no value."""
    topic = json.loads(record.value or "{}")
    if topic.get("type") == "topic" and topic["state"] == "live":
        db.execute(PUT, topic)
    else:
        db.execute(DELETE, {"topic_id": record.key.decode()})


def apply(db, event):
    match event["type"]:
        case "topic.new" | "topic.split" | "topic.followed" | "topic.reopened":
            db.execute(PUT, {"parent_id": event["topic_id"], **event})
        case "topic.merged" | "topic.closed":
            db.execute(DELETE, event)
        case "storyline.merged":
            db.execute("UPDATE topics SET parent_id = :into WHERE parent_id = :parent_id", event)
        case _ if "headline" in event:
            db.execute(UPDATE, {"parent_id": None, **event})


@contextlib.asynccontextmanager
async def reading(servers, kafka_topic, isolation_level="read_committed"):
    """A consumer of every partition, and where each of them ends now."""
    consumer = AIOKafkaConsumer(
        kafka_topic,
        bootstrap_servers=servers,
        isolation_level=isolation_level,
        # If retention overtakes it, it fails, and the next start loads the table again.
        auto_offset_reset="none",
    )
    async with consumer:
        numbers = consumer.partitions_for_topic(kafka_topic)
        yield (
            consumer,
            await consumer.end_offsets([TopicPartition(kafka_topic, n) for n in numbers]),
        )


async def load_all(db, servers, kafka_topic):
    """Fill the table, and return the `seq` as of which each key is known."""
    # These ends also cover a transaction that is still being committed.
    async with reading(servers, kafka_topic, "read_uncommitted") as (_, ends):
        known = {}
    async with reading(servers, kafka_topic) as (consumer, _):
        await consumer.seek_to_beginning()
        with db:
            db.execute("DELETE FROM topics")
            for partition, end in ends.items():
                while await consumer.position(partition) < end:
                    batch = await consumer.getmany(partition, timeout_ms=100)
                    for record in batch.get(partition, ()):
                        load(db, record)
                        known[record.key.decode()] = int(dict(record.headers)["seq"])
    return known


async def main(servers, name, file):
    db = sqlite3.connect(file)
    db.execute("PRAGMA journal_mode = WAL")  # So that others can read it meanwhile.
    db.execute(SCHEMA)
    # The ends of the events are noted first, so the topic records reflect all before them.
    async with reading(servers, f"{name}.events") as (events, ends):
        for partition, end in ends.items():
            events.seek(partition, end)
        known = await load_all(db, servers, f"{name}.topics")
        print("loaded", flush=True)
        while True:
            batch = await events.getmany(timeout_ms=1000)
            with db:
                for records in batch.values():
                    for event in (json.loads(record.value) for record in records):
                        if event["seq"] > known.get(event.get("topic_id"), 0):
                            apply(db, event)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main(*sys.argv[1:]))
