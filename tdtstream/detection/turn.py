"""The handling of one record: the changes that it makes, and the events that tell of them."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from tdtstream.detection.identity import make_id
from tdtstream.detection.policy import Policy
from tdtstream.detection.state.changes import Change
from tdtstream.detection.state.model import Topic
from tdtstream.detection.state.stream import StreamState
from tdtstream.records.events import Event, TopicEvent, TopicUpdated


@lru_cache(maxsize=4)
def moment(seconds: float) -> datetime:
    """Cached, since an article's date and the clock are usually the same."""
    return datetime.fromtimestamp(seconds, UTC)


class Turn:
    """`cause` identifies the record, and all the ids that it gives rise to derive from it."""

    __slots__ = ("_cause", "_events", "commit", "forgotten", "policy", "relabelled", "state")

    def __init__(
        self, state: StreamState, policy: Policy, commit: Callable[[Change], None], cause: str
    ) -> None:
        self.state = state
        self.policy = policy
        #: Applies a change to `state`, and journals it.
        self.commit = commit
        #: The topics to announce as updated, once each, when the turn ends.
        self.relabelled: dict[str, Topic] = {}
        #: How many articles were forgotten to stay within the caps.
        self.forgotten = 0
        self._cause = f"{state.name}\0{cause}\0"
        self._events: list[Event] = []

    def new_id(self, purpose: str) -> str:
        return make_id(self._cause + purpose)

    def emit(self, kind: type[Event], fields: dict[str, Any]) -> None:
        state = self.state
        state.seq += 1
        # The same id must mean the same thing even after a reset, so it names the subject too.
        fields["id"] = make_id(
            f"{self._cause}{kind.__struct_config__.tag}"
            f"\0{fields.get('topic_id')}\0{fields.get('article_id')}"
        )
        fields["stream"], fields["seq"] = state.name, state.seq
        fields["time"] = moment(state.clock.now)
        self._events.append(kind(**fields))

    def emit_about(self, topic: Topic, kind: type[TopicEvent], fields: dict[str, Any]) -> None:
        fields["topic_id"], fields["size"] = topic.id, topic.size
        fields["headline"] = topic.headline
        self.emit(kind, fields)

    def finish(self) -> list[Event]:
        for topic in self.relabelled.values():
            if topic.slot is not None:
                label = {"keywords": list(topic.keywords), "parent_id": topic.parent_id}
                self.emit_about(topic, TopicUpdated, label)
        return self._events
