"""The handling of one record: the changes that it makes, and the events that tell of them."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, get_args

from xxhash import xxh3_128_hexdigest

from tdtstream.detection.ledger.model import Storyline, Topic
from tdtstream.detection.ledger.records import dates, headlines
from tdtstream.detection.rules.policy import Policy
from tdtstream.detection.state import CommonState, StreamState
from tdtstream.records.events import AnyEvent, Event, StorylineUpdated, TopicEvent, TopicUpdated
from tdtstream.records.topics import STORYLINE_PREFIX

_ID_LENGTH = 24
_TYPES = {kind: kind.__struct_config__.tag for kind in get_args(AnyEvent)}


def make_id(origin: str) -> str:
    return xxh3_128_hexdigest(origin.encode())[:_ID_LENGTH]


@lru_cache(maxsize=4)
def moment(seconds: float) -> datetime:
    """Cached, since an article's date and the clock are usually the same."""
    return datetime.fromtimestamp(seconds, UTC)


class Turn:
    """One record's effect on one stream. All the ids that it gives rise to derive from `cause`."""

    __slots__ = (
        "_cause",
        "_events",
        "commit",
        "common",
        "late",
        "ledger",
        "policy",
        "state",
        "told",
        "updated_storylines",
        "updated_topics",
        "words",
    )

    def __init__(self, state: StreamState, common: CommonState, policy: Policy, cause: str) -> None:
        self.state, self.common, self.policy = state, common, policy
        self.ledger, self.words = state.ledger, state.words
        #: Applies a change to `state`, and journals it.
        self.commit = state.commit
        #: These are each announced once, as they then stand, when the turn ends.
        self.updated_topics: dict[str, Topic] = {}
        self.updated_storylines: dict[str, Storyline] = {}
        #: The key of each record that has changed, and its `seq`.
        self.told: dict[str, int] = {}
        #: Whether its article is part of a backfill. The events from then on say so.
        self.late = False
        self._cause = f"{state.ledger.stream}\0{cause}\0"
        self._events: list[Event] = []

    def new_id(self, purpose: str) -> str:
        return make_id(self._cause + purpose)

    def emit(self, kind: type[Event], fields: dict[str, Any]) -> Event:
        """It adds the fields that all events have to `fields`."""
        ledger = self.ledger
        ledger.seq = fields["seq"] = ledger.seq + 1
        # The same id must mean the same thing even after a reset, so it names the subject too.
        subject = fields.get("topic_id") or fields.get("parent_id")
        fields["id"] = make_id(
            f"{self._cause}{_TYPES[kind]}\0{subject}\0{fields.get('article_id')}"
        )
        fields["stream"], fields["time"] = ledger.stream, moment(ledger.clock.now)
        self._events.append(event := kind(**fields))
        event.late = self.late
        return event

    def emit_about(self, topic: Topic, kind: type[TopicEvent], fields: dict[str, Any]) -> None:
        fields["topic_id"] = topic.id
        if "size" not in fields:
            fields["size"], fields["headline"] = topic.size, topic.headline
        topic.seq = self.told[topic.id] = self.emit(kind, fields).seq
        if storyline := self.ledger.storylines.get(topic.parent_id):
            self.stamp(storyline)

    def stamp(self, storyline: Storyline) -> None:
        """The latest event concerns this storyline."""
        storyline.seq = self.told[STORYLINE_PREFIX + storyline.id] = self.ledger.seq

    def finish(self) -> list[Event]:
        if self.updated_topics or self.updated_storylines:
            self._announce_updates()
        return self._events

    def _announce_updates(self) -> None:
        ledger = self.ledger
        for topic in self.updated_topics.values():
            first_at, last_at = dates(ledger.period(topic))
            label: dict[str, Any] = {"keywords": topic.keywords, "parent_id": topic.parent_id}
            label["headlines"] = headlines(topic) if len(topic.languages) > 1 else None
            self.emit_about(topic, TopicUpdated, label | {"first_at": first_at, "last_at": last_at})
        for storyline in self.updated_storylines.values():
            size = ledger.size_of(storyline)
            self.emit(
                StorylineUpdated, {"parent_id": storyline.id, "name": storyline.name, "size": size}
            )
            self.stamp(storyline)


class Turns:
    """The turns of a record that may act in several streams. Each begins when it is asked for."""

    def __init__(
        self, streams: dict[str, StreamState], common: CommonState, policy: Policy, cause: str
    ) -> None:
        self.common = common
        self.begun: dict[str, Turn] = {}
        self._streams, self._policy, self._cause = streams, policy, cause

    def __getitem__(self, stream: str) -> Turn:
        if stream not in self.begun:
            state = self._streams[stream]
            # Its place in the stream is part of its cause, since the same record may come twice.
            cause = f"{self._cause}\0{state.ledger.seq}"
            self.begun[stream] = Turn(state, self.common, self._policy, cause)
        return self.begun[stream]

    def __contains__(self, stream: str) -> bool:
        return stream in self._streams

    def __iter__(self) -> Iterator[StreamState]:
        return iter(self._streams.values())
