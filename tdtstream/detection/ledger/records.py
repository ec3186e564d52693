"""The one public record of each topic and storyline."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from math import isfinite

from tdtstream.detection.ledger.model import Storyline, Topic
from tdtstream.detection.ledger.stream import Ledger, span
from tdtstream.records.topics import (
    MAX_LISTED_SOURCES,
    AnyRecord,
    StorylineRecord,
    Tombstone,
    TopicRecord,
)


def all_records(ledger: Ledger) -> Iterator[AnyRecord]:
    for topic in ledger.topics.values():
        yield _topic_record(ledger, topic)
    for storyline in ledger.storylines.values():
        yield _storyline_record(ledger, storyline)


def record_for(ledger: Ledger, key: str) -> AnyRecord | Tombstone:
    match ledger.subject(key):
        case Topic() as topic:
            return _topic_record(ledger, topic)
        case Storyline() as storyline:
            return _storyline_record(ledger, storyline)
    return Tombstone(ledger.stream, key)


def dates(period: tuple[float, float]) -> tuple[datetime, datetime] | tuple[None, None]:
    first, last = period
    if not isfinite(first):
        return None, None
    return datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC)


def headlines(topic: Topic) -> dict[str, str]:
    if topic.headlines:
        return {lang: headline for lang, (_, headline) in topic.headlines.items() if headline}
    return dict.fromkeys(topic.languages or [topic.lang], topic.headline)


def _topic_record(ledger: Ledger, topic: Topic) -> TopicRecord:
    first_at, last_at = dates(ledger.period(topic))
    return TopicRecord(
        topic_id=topic.id,
        stream=ledger.stream,
        seq=max(topic.seq, ledger.upgraded_at),
        state="live" if topic.live else "closed",
        headline=topic.headline,
        headlines=headlines(topic),
        keywords=topic.keywords,
        size=topic.size,
        sources=list(islice(filter(None, topic.sources), MAX_LISTED_SOURCES)),
        source_count=len(topic.sources) - ("" in topic.sources),
        languages=list(topic.languages) or [topic.lang],
        first_at=first_at,
        last_at=last_at,
        parent_id=topic.parent_id,
        importance=topic.importance,
        confirmed=topic.confirmed,
        followed=topic.followed,
        named=topic.headline_from is None,
        known_topic=topic.known_as,
    )


def _storyline_record(ledger: Ledger, storyline: Storyline) -> StorylineRecord:
    topics = [ledger.topics[topic_id] for topic_id in storyline.topics]
    first_at, last_at = dates(span(storyline.past_period, *map(ledger.period, topics)))
    return StorylineRecord(
        parent_id=storyline.id,
        stream=ledger.stream,
        seq=max(storyline.seq, ledger.upgraded_at),
        state="live" if any(topic.live for topic in topics) else "closed",
        name=storyline.name,
        size=ledger.size_of(storyline),
        topics=storyline.past_topics + len(topics),
        first_at=first_at,
        last_at=last_at,
        importance=max(storyline.importance, *(topic.importance for topic in topics)),
    )
