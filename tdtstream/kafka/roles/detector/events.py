"""Events as Kafka records: keyed by stream, with the headers of CloudEvents' binary mode."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import get_args
from urllib.parse import quote

from aiokafka import TopicPartition

from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.step import FirstOffsets, Output
from tdtstream.records import removals
from tdtstream.records.events import AnyEvent, ArticleRemoved, Event, TopicClosed, encode

_NAMES = {kind: str(kind.__struct_config__.tag) for kind in get_args(AnyEvent)}
_TYPES = {kind: ("ce_type", name.encode()) for kind, name in _NAMES.items()}
_VERSION = ("ce_specversion", b"1.0")
_CONTENT_TYPE = ("content-type", b"application/json")


def add_events(output: Output, deployment: Deployment, events: Sequence[Event]) -> None:
    """Make the events a part of `output`, with a lasting note of each removal."""
    for stream, some in groupby(events, attrgetter("stream")):
        target = deployment.place(deployment.names.events, stream)
        output.records[target] += _records(deployment.settings.name, stream, some)
    kinds = Counter(map(type, events))
    if ArticleRemoved in kinds:
        notes = [_note(each) for each in events if type(each) is ArticleRemoved]
        output.records[TopicPartition(deployment.names.removals, 0)] += notes
    evicted = sum(each.cause == "evicted" for each in events if type(each) is TopicClosed)

    def count(_: FirstOffsets) -> None:
        deployment.metrics.count_events({_NAMES[kind]: count for kind, count in kinds.items()})
        deployment.metrics.evicted.inc(evicted)

    output.after_commit.append(count)


def _note(event: ArticleRemoved) -> Outgoing:
    note = removals.RemovalNote(event.stream, event.seq, removals.hash_id(event.article_id))
    return Outgoing(event.stream.encode(), removals.encode(note))


def _records(deployment_name: str, stream: str, events: Iterable[Event]) -> Iterator[Outgoing]:
    key = stream.encode()
    source = ("ce_source", f"/{deployment_name}/{quote(stream, safe='')}".encode())
    for time, some in groupby(events, attrgetter("time")):
        shared = [_VERSION, source, ("ce_time", encode(time)[1:-1]), _CONTENT_TYPE]
        for event in some:
            own = ("ce_id", event.id.encode())
            yield Outgoing(key, encode(event), [own, _TYPES[type(event)], *shared])
