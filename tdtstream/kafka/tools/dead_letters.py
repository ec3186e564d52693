"""Lists dead letters and sends them again. A group's offsets mark those that were sent."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any

from aiokafka import AIOKafkaProducer, ConsumerRecord, TopicPartition

from tdtstream.kafka.client.admin import TopicFacts, find_partitions
from tdtstream.kafka.client.connections import closing, start_consumer, start_producer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of, producer_id_of
from tdtstream.kafka.client.reader import read_records
from tdtstream.kafka.deployment.topics import Names, ensure_topics
from tdtstream.kafka.stage.dead_letters import (
    ADDED_HEADERS,
    CAUSE,
    MESSAGE,
    OFFSET,
    PARTITION,
    STAGE,
    TIMESTAMP,
    TOPIC,
    TRUNCATED,
)
from tdtstream.kafka.stage.markers import Markers
from tdtstream.kafka.stage.settling import settle
from tdtstream.settings import Settings

_PURPOSE = "resend"


async def list_dead_letters(
    settings: Settings, *, everything: bool = False
) -> AsyncIterator[dict[str, Any]]:
    starts = {} if everything else await _first_waiting(settings)
    topic = Names(settings).dead_letters
    async with aclosing(read_records(settings.kafka, topic, starts=starts)) as batches:
        async for letters in batches:
            for letter in letters:
                yield _describe(letter)


async def resend_dead_letters(settings: Settings) -> tuple[int, list[str]]:
    """Return how many were sent, and a line on each that could not be."""
    kafka, names = settings.kafka, Names(settings)
    await find_partitions(kafka, names.dead_letters)  # Before anything is made for a wrong name.
    topics = await ensure_topics(settings, only=[names.articles, names.analysed])
    sent, refusals = 0, []
    name, group = names.transactional_id(_PURPOSE, 0), names.group(_PURPOSE)
    source = TopicPartition(names.dead_letters, 0)
    targets = {topic: list(range(facts.partitions)) for topic, facts in topics.items()}
    every_target = [TopicPartition(topic, each) for topic in targets for each in targets[topic]]
    # The producer comes first: it fences any other resend, whose offsets are then final.
    await settle(kafka, name, group, source, targets)
    async with closing(await start_producer(kafka, transactional_id=name)) as producer:
        markers = Markers(link_of(producer), group, source)
        batches = read_records(kafka, names.dead_letters, starts=await _first_waiting(settings))
        async with aclosing(batches):
            async for letters in batches:
                async with deadline(kafka, "send dead letters again"):
                    refused = await _resend(producer, names, topics, letters)
                    await markers.written(producer_id_of(producer), every_target)
                sent += len(letters) - len(refused)
                refusals += refused
    return sent, refusals


async def _resend(
    producer: AIOKafkaProducer,
    names: Names,
    topics: dict[str, TopicFacts],
    letters: list[ConsumerRecord],
) -> list[str]:
    """Send `letters` and mark them as sent, in one transaction."""
    deliveries, refusals = [], []
    await producer.begin_transaction()
    for letter in letters:
        notes = _notes(letter)
        topic = names.analysed if notes.get(STAGE) == "detector" else names.articles
        headers = [(name, value) for name, value in letter.headers if name not in ADDED_HEADERS]
        if TRUNCATED in notes or not topics[topic].can_hold(letter.key, letter.value, headers):
            refusals.append(f"dead letter {letter.offset} is too large to send again")
            continue
        partition = _number(notes.get(PARTITION))
        delivery = await producer.send(
            topic,
            letter.value,
            letter.key,
            partition if partition in range(topics[topic].partitions) else None,
            _number(notes.get(TIMESTAMP)),
            headers,
        )
        deliveries.append(delivery)
    await asyncio.gather(*deliveries)
    offsets = {TopicPartition(each.topic, each.partition): each.offset + 1 for each in letters}
    await producer.send_offsets_to_transaction(offsets, names.group(_PURPOSE))
    await producer.commit_transaction()
    return refusals


async def _first_waiting(settings: Settings) -> dict[TopicPartition, int]:
    kafka, names = settings.kafka, Names(settings)
    partitions = await find_partitions(kafka, names.dead_letters)
    consumer = await start_consumer(kafka, group_id=names.group(_PURPOSE))
    async with closing(consumer), deadline(kafka, f"read the group {names.group(_PURPOSE)}"):
        offsets = {partition: await consumer.committed(partition) for partition in partitions}
    return {partition: offset for partition, offset in offsets.items() if offset is not None}


def _describe(letter: ConsumerRecord) -> dict[str, Any]:
    notes = _notes(letter)
    return {
        "letter": letter.offset,
        "time": datetime.fromtimestamp(letter.timestamp / 1000, UTC).isoformat(timespec="seconds"),
        "cause": notes.get(CAUSE),
        "message": notes.get(MESSAGE),
        "stage": notes.get(STAGE),
        "topic": notes.get(TOPIC),
        "partition": _number(notes.get(PARTITION)),
        "offset": _number(notes.get(OFFSET)),
        "truncated": TRUNCATED in notes,
        **_as_text("key", letter.key),
        **_as_text("value", letter.value),
    }


def _notes(letter: ConsumerRecord) -> dict[str, str]:
    return {
        name: (value or b"").decode(errors="replace")
        for name, value in letter.headers
        if name in ADDED_HEADERS
    }


def _number(note: str | None) -> int | None:
    return int(note) if note and note.isdecimal() else None


def _as_text(name: str, data: bytes | None) -> dict[str, str | None]:
    if data is None:
        return {name: None}
    try:
        return {name: data.decode()}
    except UnicodeDecodeError:
        return {f"{name}_base64": base64.b64encode(data).decode()}
