"""The handling of one record: the changes that it makes, and the events that tell of them."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from xxhash import xxh3_128_hexdigest

from tdtstream.detection.changes import Change, Count
from tdtstream.detection.model import Topic
from tdtstream.detection.state import StreamState
from tdtstream.records.commands import Command
from tdtstream.records.events import Event, TopicEvent, TopicUpdated
from tdtstream.settings.detector import DetectorSettings

_ID_LENGTH = 24


@lru_cache(maxsize=4)
def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Turn:
    """`cause` identifies the record, and all the ids that it gives rise to derive from it."""

    def __init__(
        self,
        state: StreamState,
        settings: DetectorSettings,
        record: Callable[[Change], None] | None,
        cause: str,
        command: Command | None = None,
    ) -> None:
        self.state = state
        self.settings = settings
        #: The topics to announce as updated, once each, when the turn ends.
        self.relabelled: dict[str, Topic] = {}
        self._record = record
        self._cause = f"{state.name}\0{cause}"
        self._command = command
        self._events: list[Event] = []

    def commit(self, change: Change) -> None:
        if self._record is not None:
            self._record(change)
        self.state.apply(change)

    def new_id(self, purpose: str) -> str:
        return xxh3_128_hexdigest(f"{self._cause}\0{purpose}".encode())[:_ID_LENGTH]

    def emit(self, kind: type[Event], **fields: Any) -> None:
        # The same id must mean the same thing even after a reset, so it names the subject too.
        subject = (
            f"{kind.__struct_config__.tag}\0{fields.get('topic_id')}\0{fields.get('article_id')}"
        )
        event = kind(
            id=self.new_id(subject),
            stream=self.state.name,
            seq=self.state.seq + len(self._events) + 1,
            time=moment(self.state.clock.now),
            **fields,
        )
        if self._command is not None:
            event.command_id, event.actor = self._command.id, self._command.actor
        self._events.append(event)

    def emit_about(self, topic: Topic, kind: type[TopicEvent], **fields: Any) -> None:
        self.emit(kind, topic_id=topic.id, headline=topic.headline, size=topic.size, **fields)

    def finish(self) -> list[Event]:
        for topic in self.relabelled.values():
            if topic.slot is not None:
                self.emit_about(
                    topic, TopicUpdated, keywords=list(topic.keywords), parent_id=topic.parent_id
                )
        if self._events:
            self.commit(Count(self._events[-1].seq))
        return self._events
