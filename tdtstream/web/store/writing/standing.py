"""How each topic and storyline stands, as the detector has said.

Both records and events tell of that, and either may arrive first. So each row keeps the `seq` that
it reflects, and takes only what is newer. A row may never get a record, since the detector
withdraws the records of old topics while their events can still be read.
"""

import time
from collections.abc import Callable, Collection, Iterable
from datetime import datetime

from tdtstream.records import events
from tdtstream.records.topics import STORYLINE_PREFIX, AnyRecord, StorylineRecord, TopicRecord
from tdtstream.web.store.database import Database
from tdtstream.web.store.writing import rows
from tdtstream.web.store.writing.rows import State, StorylineRow, Subject, TopicRow

#: These can be about a closed topic. Any other event shows that its topic is live.
_ALSO_WHEN_CLOSED = (events.TopicUpdated, events.ArticleUpdated)


class Standing:
    """The rows that one batch concerns. `load` them before they are used."""

    def __init__(self, database: Database, next_key: Callable[[], int]) -> None:
        self._database = database
        self._next_key = next_key
        self.topics: dict[str, TopicRow] = {}
        self.storylines: dict[str, StorylineRow] = {}
        self._united: list[events.StorylineMerged] = []

    def load(self, batch: Collection[events.AnyEvent], record_keys: Iterable[str]) -> None:
        names = "topic_id", "from_topic_id", "into"
        topic_ids = {getattr(event, name, None) for name in names for event in batch}
        kinds = events.StorylineUpdated, events.StorylineMerged
        storyline_ids = {event.parent_id for event in batch if isinstance(event, kinds)}
        for key in record_keys:
            if key.startswith(STORYLINE_PREFIX):
                storyline_ids.add(key.removeprefix(STORYLINE_PREFIX))
            else:
                topic_ids.add(key)
        database = self._database
        self.topics = {t.id: t for t in rows.load(database, TopicRow, "id", topic_ids)}
        self.storylines = {s.id: s for s in rows.load(database, StorylineRow, "id", storyline_ids)}

    def store(self) -> None:
        for merge in self._united:
            self._database.run(
                """UPDATE topics SET parent_id = :into, told_parent_id = :into WHERE key IN (
                    SELECT key FROM topics WHERE parent_id = :old AND parent_id != id
                    UNION ALL SELECT key FROM topics WHERE id = :old AND parent_id = :old
                ) AND seq < :seq""",
                into=merge.into,
                old=merge.parent_id,
                seq=merge.seq,
            )
        self._united = []
        rows.store_topics(self._database, self.topics.values())
        rows.store_storylines(self._database, self.storylines.values())

    def topic(self, topic_id: str, stream: str) -> TopicRow:
        if (topic := self.topics.get(topic_id)) is None:
            topic = TopicRow(self._next_key(), topic_id, stream, parent_id=topic_id)
            topic.ended_at = time.time()
            self.topics[topic_id] = topic
        return topic

    def has(self, record: AnyRecord) -> bool:
        return self._find(record.key) is not None

    def hear(self, event: events.TopicEvent) -> TopicRow:
        """The event's topic, with whatever the event says of it."""
        topic = self.topic(event.topic_id, event.stream)
        if event.seq <= topic.seq:
            return topic
        topic.seq, topic.size, topic.headline = event.seq, event.size, event.headline
        topic.keywords = getattr(event, "keywords", topic.keywords)
        topic.parent_id = getattr(event, "parent_id", topic.parent_id)
        if isinstance(event, events.TopicMerged):
            topic.merged_into = event.into
            _set_state(topic, "merged")
        elif isinstance(event, events.TopicClosed):
            _set_state(topic, "closed")
        else:
            _set_state(topic, topic.state if isinstance(event, _ALSO_WHEN_CLOSED) else "live")
        return topic

    def hear_update(self, event: events.StorylineUpdated) -> None:
        storyline = self._storyline(event.parent_id, event.stream)
        if event.seq > storyline.seq:
            storyline.seq, storyline.size, storyline.merged_into = event.seq, event.size, None
            storyline.name = event.name if event.size else ""
            if not event.size:
                storyline.state = "emptied"
            elif storyline.state != "live":
                storyline.state = "closed"

    def hear_merger(self, event: events.StorylineMerged) -> None:
        storyline = self._storyline(event.parent_id, event.stream)
        if event.seq > storyline.seq:
            storyline.seq, storyline.merged_into = event.seq, event.into
            storyline.state, storyline.name, storyline.size = "merged", "", 0
        # Its topics move too. No event names them, and archived ones get no new record.
        self._united.append(event)
        for topic in self.topics.values():
            if topic.told_parent_id == event.parent_id:
                topic.told_parent_id = event.into
            if topic.parent_id == event.parent_id and topic.seq < event.seq:
                topic.parent_id = event.into

    def take(self, record: AnyRecord) -> None:
        row: Subject
        if isinstance(record, TopicRecord):
            row = self.topic(record.topic_id, record.stream)
        else:
            row = self._storyline(record.parent_id, record.stream)
        if record.seq < row.seq and row.state in ("merged", "emptied"):
            return
        row.record_seq, row.importance = record.seq, record.importance
        row.first_at, row.last_at = _seconds(record.first_at), _seconds(record.last_at)
        if isinstance(record, TopicRecord):
            _take_topic(self.topics[row.id], record)
        else:
            _take_storyline(self.storylines[row.id], record)

    def withdraw(self, key: str) -> None:
        """A tombstone does not say how its topic ended, so the events must."""
        if (row := self._find(key)) is None:
            return
        row.record_seq = None
        if isinstance(row, TopicRow):
            row.source_names = row.source_count = row.languages = None
            if row.state == "live":
                _set_state(row, "closed")

    def _find(self, key: str) -> Subject | None:
        if key.startswith(STORYLINE_PREFIX):
            return self.storylines.get(key.removeprefix(STORYLINE_PREFIX))
        return self.topics.get(key)

    def _storyline(self, parent_id: str, stream: str) -> StorylineRow:
        if parent_id not in self.storylines:
            self.storylines[parent_id] = StorylineRow(self._next_key(), parent_id, stream)
        return self.storylines[parent_id]


def _take_topic(topic: TopicRow, record: TopicRecord) -> None:
    topic.source_names, topic.source_count = record.sources, record.source_count
    topic.languages, topic.known_topic = record.languages, record.known_topic
    topic.lang = topic.lang or next(iter(record.languages), None)
    if record.seq >= topic.seq:
        topic.seq, topic.size, topic.parent_id = record.seq, record.size, record.parent_id
        topic.headline, topic.keywords = record.headline, record.keywords
        topic.headlines, topic.named = record.headlines, record.named
        topic.confirmed, topic.followed = record.confirmed, record.followed
        _set_state(topic, record.state)


def _take_storyline(storyline: StorylineRow, record: StorylineRecord) -> None:
    storyline.topics, storyline.state = record.topics, record.state
    if record.seq >= storyline.seq:
        storyline.seq, storyline.name, storyline.size = record.seq, record.name, record.size
        storyline.merged_into = None


def _set_state(topic: TopicRow, state: State) -> None:
    if state == "closed" and not (topic.size or topic.followed):
        state = "emptied"
    topic.state = state
    if state != "merged":
        topic.merged_into = None
    # A merged id is kept for as long as its survivor is.
    topic.ended_at = None if state in ("live", "merged") else topic.ended_at or time.time()
    if state in ("merged", "emptied"):
        # Its label came from articles that are now elsewhere, where a takedown would miss it.
        topic.headline, topic.headlines, topic.keywords, topic.size = "", {}, [], 0


def _seconds(date: datetime | None) -> int:
    return int(date.timestamp()) if date else 0
