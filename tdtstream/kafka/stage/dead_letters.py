"""A dead letter is the record as it came, with headers that say where from and what was wrong."""

from aiokafka import ConsumerRecord, TopicPartition

from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.step import Output
from tdtstream.records.articles import Rejection

# Kafka Connect's names, which tools for dead letters already know.
TOPIC = "__connect.errors.topic"
PARTITION = "__connect.errors.partition"
OFFSET = "__connect.errors.offset"
STAGE = "__connect.errors.stage"
CAUSE = "__connect.errors.exception.class.name"
MESSAGE = "__connect.errors.exception.message"
#: The original record's, in epoch milliseconds.
TIMESTAMP = "tdtstream.timestamp"
#: The original's size in bytes. Present only if the record did not fit, and was cut.
TRUNCATED = "tdtstream.truncated"

ADDED_HEADERS = frozenset({TOPIC, PARTITION, OFFSET, STAGE, CAUSE, MESSAGE, TIMESTAMP, TRUNCATED})

_MESSAGE_CHARACTERS = 1000
_HEADER_FRAMING_BYTES = 10
_CUT_KEY_BYTES = 1024


def add_dead_letter(
    output: Output, deployment: Deployment, stage: str, record: ConsumerRecord, why: Rejection
) -> None:
    """Make the record's dead letter a part of `output`."""
    topic = deployment.names.dead_letters
    target = TopicPartition(topic, record.partition % deployment.topics[topic].partitions)
    output.records[target].append(_letter(record, stage, why, deployment.room(topic)))
    output.after_commit.append(lambda _: deployment.metrics.rejections.labels(why.cause).inc())


def _letter(record: ConsumerRecord, stage: str, why: Rejection, room: int) -> Outgoing:
    notes = {
        TOPIC: record.topic,
        PARTITION: record.partition,
        OFFSET: record.offset,
        TIMESTAMP: record.timestamp,
        STAGE: stage,
        CAUSE: why.cause,
        MESSAGE: why.message[:_MESSAGE_CHARACTERS],
    }
    key, value = record.key, record.value
    headers = [(name, data) for name, data in record.headers if name not in ADDED_HEADERS]
    size = len(key or b"") + len(value or b"")
    size += sum(len(n.encode()) + len(data or b"") + _HEADER_FRAMING_BYTES for n, data in headers)
    if size > room:
        notes[TRUNCATED] = size
        key, value, headers = key and key[:_CUT_KEY_BYTES], value and value[:room], []
    added = [(name, str(note).encode(errors="replace")) for name, note in notes.items()]
    return Outgoing(key, value, headers + added)
