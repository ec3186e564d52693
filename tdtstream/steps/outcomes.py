"""What became of each record of an input, once all of it has been played."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from tdtstream.records import events
from tdtstream.records.membership import Member, Membership, OutcomeEvent
from tdtstream.records.topics import AnyRecord, TopicRecord
from tdtstream.records.wire import DetectorInput
from tdtstream.steps.playback import Played

if TYPE_CHECKING:
    from tdtstream.detection import Detector


class Outcome(Struct, kw_only=True, gc=False):
    """One record of the input. All the versions of an article end in the same topic."""

    article_id: str | None = None
    topic_id: str | None = None
    parent_id: str | None = None
    topic_headline: str | None = None
    #: Null unless the topic is in a storyline.
    storyline_name: str | None = None
    outcome: Literal["placed", "edited", "skipped", "removed", "rejected"]
    #: Why it was skipped or rejected.
    outcome_reason: str | None = None
    predicted_tags: tuple[str, ...] = ()
    watches: tuple[str, ...] = ()
    stream: str | None = None
    published_at: datetime | None = None
    lang: str | None = None
    source: str | None = None
    title: str | None = None
    url: str | None = None


class Outcomes:
    """Stands in front of a detector. Play through its `process`, and `add` what was played."""

    def __init__(self, detector: "Detector") -> None:
        self.membership = Membership()
        #: The last of each topic, and the last name of each storyline.
        self.headlines: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self._detector = detector
        self._tags: dict[Member, tuple[str, ...]] = {}
        self._rows: list[tuple[Outcome, Member | None]] = []
        #: Those of the batch that is being played, which lack its rejections.
        self._accepted: deque[tuple[Outcome, Member | None]] = deque()
        for record in detector.records():
            self._take_record(record)

    def process(self, record: DetectorInput) -> list[events.Event]:
        caused = self._detector.process(record)
        row: Outcome | None = None
        member = None
        for event in caused:
            self.membership.take(event)
            if isinstance(event, events.TopicEvent):
                self.headlines[event.topic_id] = event.headline
            elif isinstance(event, events.StorylineUpdated):
                self.names[event.parent_id] = event.name
            elif isinstance(event, events.ArticleTagged) and member:
                self._tags[member] = tuple(tag.tag for tag in event.tags)
            elif isinstance(event, events.ArticleMatched) and row:
                row.watches += tuple(event.watches)
            if row is None and isinstance(event, OutcomeEvent):
                row, member = _describe(event), self._member(event)
        assert row, "every article has an outcome"
        self._accepted.append((row, member))
        return caused

    def add(self, played: Played) -> None:
        for index in range(len(played.batch.records)):
            if rejection := played.rejections.get(index):
                reason = f"{played.batch.where(index)}: {rejection.message}"
                self._rows.append((Outcome(outcome="rejected", outcome_reason=reason), None))
            else:
                self._rows.append(self._accepted.popleft())

    def __iter__(self) -> Iterator[Outcome]:
        """In the order of the input."""
        for row, member in self._rows:
            if member and member.topic_id:
                row.topic_id, row.topic_headline = member.topic_id, self.headlines[member.topic_id]
                row.parent_id = self.membership.parents[member.topic_id]
                row.storyline_name = self.names.get(row.parent_id)
            if member and member.removed:
                row = Outcome(article_id=row.article_id, stream=row.stream, outcome="removed")
            elif member:
                row.predicted_tags = self._tags.get(member, ())
            yield row

    def _member(self, event: OutcomeEvent) -> Member:
        member = self.membership.articles[event.stream, event.article_id]
        if isinstance(event, events.ArticleSkipped) and not member.topic_id:
            # A resend's event names no topic, and an earlier run may have placed the article.
            self.membership.place(member, self._detector.topic_of(event.stream, event.article_id))
        return member

    def _take_record(self, record: AnyRecord) -> None:
        if isinstance(record, TopicRecord):
            self.membership.adopt(record.topic_id, record.parent_id)
            self.headlines[record.topic_id] = record.headline
        else:
            self.names[record.parent_id] = record.name


def _describe(event: OutcomeEvent) -> Outcome:
    if isinstance(event, events.ArticleRemoved):
        return Outcome(article_id=event.article_id, stream=event.stream, outcome="removed")
    row = Outcome(
        article_id=event.article_id,
        outcome="edited" if isinstance(event, events.ArticleUpdated) else "placed",
        stream=event.stream,
        # Until it has seen a date, the stream's clock stands at 1970.
        published_at=event.published_at if event.published_at.timestamp() else None,
        lang=event.lang,
        source=event.source,
        title=event.title,
        url=event.url,
    )
    if isinstance(event, events.ArticleSkipped):
        row.outcome, row.outcome_reason = "skipped", event.reason
    else:
        row.title = event.opening or event.title
    return row
