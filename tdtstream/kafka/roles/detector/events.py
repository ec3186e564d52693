"""Events as Kafka records: keyed by stream, with the headers of CloudEvents' binary mode."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from urllib.parse import quote

from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.step import FirstOffsets, Output
from tdtstream.records.events import Event, TopicClosed, encode

_VERSION = ("ce_specversion", b"1.0")
_CONTENT_TYPE = ("content-type", b"application/json")


def add_events(output: Output, deployment: Deployment, events: Sequence[Event]) -> None:
    """Make the events a part of `output`."""
    for stream, some in groupby(events, attrgetter("stream")):
        key = stream.encode()
        source = ("ce_source", f"/{deployment.settings.name}/{quote(stream, safe='')}".encode())
        output.records[deployment.place(deployment.names.events, stream)] += [
            Outgoing(
                key,
                encode(event),
                [
                    _VERSION,
                    ("ce_id", event.id.encode()),
                    source,
                    ("ce_type", event.type.encode()),
                    ("ce_time", encode(event.time)[1:-1]),
                    _CONTENT_TYPE,
                ],
            )
            for event in some
        ]
    types = Counter(map(attrgetter("type"), events))
    evicted = sum(each.cause == "evicted" for each in events if isinstance(each, TopicClosed))

    def count(_: FirstOffsets) -> None:
        deployment.metrics.count_events(types)
        deployment.metrics.evicted.inc(evicted)

    output.after_commit.append(count)
