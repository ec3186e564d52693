"""Puts records from files and feeds on the input Kafka topic."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aiokafka import AIOKafkaProducer

from tdtstream.errors import RejectedError
from tdtstream.kafka.client.admin import TopicFacts
from tdtstream.kafka.client.connections import close, start_producer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.reader import STREAM_HEADER
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.records.limits import MAX_RECORD_BYTES
from tdtstream.settings import Settings
from tdtstream.steps.parsing import Parser


class Receipt(NamedTuple):
    """What became of one batch."""

    sent: int
    #: For each record that Kafka cannot carry, where it is and why.
    refusals: list[str]


def send_batches(settings: Settings, batches: Iterable[RecordBatch]) -> Iterator[Receipt]:
    """Send records as they are. Judging them is left to the daemon, whose settings may differ."""
    topic = settings.kafka.input_topic
    # The loop runs only while a batch is sent, so reading may block for as long as it likes.
    with asyncio.Runner() as runner:
        facts = runner.run(ensure_topics(settings, only=[topic]))[topic]
        producer = runner.run(start_producer(settings.kafka))
        sender = _Sender(settings, producer, facts)
        try:
            for batch in batches:
                yield runner.run(sender.send(batch))
        finally:
            runner.run(close(producer, seconds=0))


class _Sender:
    def __init__(self, settings: Settings, producer: AIOKafkaProducer, facts: TopicFacts) -> None:
        self._kafka = settings.kafka
        self._parser = Parser(settings.input)
        self._producer = producer
        self._facts = facts

    async def send(self, batch: RecordBatch) -> Receipt:
        """Return once Kafka has all that it can carry of `batch`."""
        topic, deliveries, refusals = self._kafka.input_topic, [], []
        async with deadline(self._kafka, f"send {batch.origin} to the Kafka topic {topic}"):
            for index, record in enumerate(batch.records):
                key = record.key or self._article_id(record)
                headers = [(STREAM_HEADER, record.stream)] if record.stream else []
                if record.defect:
                    refusals.append(f"{batch.where(index)}: {record.defect}")
                elif len(record.value or b"") > MAX_RECORD_BYTES:  # The reader has cut it short.
                    refusals.append(f"{batch.where(index)}: over {MAX_RECORD_BYTES:,} bytes")
                elif not self._facts.can_hold(key, record.value, headers):
                    refusals.append(f"{batch.where(index)}: over the max.message.bytes of {topic}")
                else:
                    stamp = round(record.timestamp * 1000) if record.timestamp else None
                    deliveries.append(
                        await self._producer.send(topic, record.value, key, None, stamp, headers)
                    )
            await asyncio.gather(*deliveries)
        return Receipt(len(deliveries), refusals)

    def _article_id(self, record: InputRecord) -> bytes | None:
        """As the key, it keeps an article's edits and its removal in order on one partition."""
        try:
            return self._parser.parse(record).id.encode()
        except RejectedError:
            return None
