"""The ledger's sections of a snapshot."""

import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.ledger.bans import Ban
from tdtstream.detection.ledger.bursts import Scale
from tdtstream.detection.ledger.clock import Clock
from tdtstream.detection.ledger.corrections import AnyCorrection
from tdtstream.detection.ledger.idle import IdleQueue
from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.detection.state import CommonState, StreamState


class StoredLedger(Struct):
    """The fields of `Ledger`, without its indexes."""

    seq: int
    upgraded_at: int
    count: int
    clock: Clock
    scale: Scale
    articles: list[Article]
    has_forgotten: bool
    lenders: list[Article]
    topics: list[Topic]
    storylines: list[Storyline]
    corrections: list[AnyCorrection]
    idle_lone: list[str]
    idle_grown: list[str]
    watch_events: int = 0


def frozen(value: object) -> Raw:
    """For a value that goes on changing, and so has to be encoded at once."""
    return Raw(msgspec.msgpack.encode(value))


def freeze(state: StreamState) -> Raw:
    ledger = state.ledger
    # A period is worked out when it is read, and a snapshot must not depend on what was read.
    for topic in ledger.topics.values():
        ledger.period(topic)
    return frozen(
        StoredLedger(
            seq=ledger.seq,
            watch_events=ledger.watch_events,
            upgraded_at=ledger.upgraded_at,
            count=ledger.count,
            clock=ledger.clock,
            scale=ledger.scale,
            articles=list(ledger.articles.values()),
            has_forgotten=ledger.has_forgotten,
            lenders=list(ledger.lenders.values()),
            topics=list(ledger.topics.values()),
            storylines=list(ledger.storylines.values()),
            corrections=list(ledger.corrections.values()),
            idle_lone=list(ledger.idle.lone),
            idle_grown=list(ledger.idle.grown),
        )
    )


def fill(state: StreamState, data: Raw) -> None:
    load(state, msgspec.msgpack.decode(data, type=StoredLedger))


def load(state: StreamState, stored: StoredLedger) -> None:
    ledger = state.ledger
    ledger.seq, ledger.upgraded_at, ledger.count = stored.seq, stored.upgraded_at, stored.count
    ledger.clock, ledger.scale = stored.clock, stored.scale
    ledger.has_forgotten, ledger.watch_events = stored.has_forgotten, stored.watch_events
    ledger.lenders = {article.id: article for article in stored.lenders}
    ledger.corrections = {each.command_id: each for each in stored.corrections}
    ledger.load(stored.articles, stored.topics, stored.storylines)
    ledger.idle = IdleQueue(
        map(ledger.topics.__getitem__, stored.idle_lone),
        map(ledger.topics.__getitem__, stored.idle_grown),
    )


class StoredArchive(Struct):
    capacity: int
    buckets: dict[int, bytes]
    fates: dict[str, str | int]


def freeze_archive(state: StreamState) -> StoredArchive:
    archive = state.ledger.archive
    return StoredArchive(archive.capacity, archive.buckets.copy(), dict(archive.fates))


def fill_archive(state: StreamState, data: Raw) -> None:
    archive, stored = state.ledger.archive, msgspec.msgpack.decode(data, type=StoredArchive)
    archive.capacity, archive.buckets = stored.capacity, stored.buckets
    archive.fates.update(stored.fates)


def freeze_bans(common: CommonState) -> Raw:
    return frozen(list(common.bans.by_command.values()))


def fill_bans(common: CommonState, data: Raw) -> None:
    for ban in msgspec.msgpack.decode(data, type=list[Ban]):
        common.bans.add(ban)
