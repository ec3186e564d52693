"""Reading events, also those of release 0.1.0, which Kafka and a kept log may still hold."""

import msgspec

from tdtstream.records import events
from tdtstream.records.events import AnyEvent

#: Its alerts named no article.
_BARE_ALERT = {"article_id": "", "title": "", "url": None, "importance": 0.0}

_decode_lines = msgspec.json.Decoder(AnyEvent).decode_lines


def decode_event(body: bytes | str) -> AnyEvent:
    try:
        return events.decode(body)
    except msgspec.ValidationError:
        fields = msgspec.json.decode(body, type=dict[str, object])
        if fields.get("type") != "topic.trending":
            raise
        missing = _BARE_ALERT | {"parent_id": fields.get("topic_id")}
        return msgspec.convert(missing | fields, events.TopicTrending)


def decode_lines(lines: str) -> list[AnyEvent]:
    try:
        return _decode_lines(lines)
    except msgspec.ValidationError:
        return [decode_event(line) for line in lines.split("\n") if line]
