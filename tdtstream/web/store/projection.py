"""What each event means for the read model.

Any event may be the first that is read, so none assumes that its topic or article is known.
"""

import time
import zlib
from collections.abc import Sequence

import msgspec

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store import erasure
from tdtstream.web.store.changes import (
    ArticleName,
    ArticleRow,
    Changes,
    EventRow,
    Milestone,
    Move,
    State,
    TopicRow,
    load_topics,
)
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.search import index_words

#: How many events a live stream can fall behind and still resume.
KEPT_EVENTS = 100_000
#: An article is charted at its own date, unless that is further than this behind the clock.
_LATENESS_SECONDS = 30 * 86_400


class Projection:
    """Folds events into the database. Its caller owns the transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_key: int = database.value("SELECT last_key FROM progress")
        self.last_event: int = database.value("SELECT last_event FROM progress")
        self._checksum: int = database.value("SELECT checksum FROM progress")
        self._seqs = msgspec.json.decode(
            database.value("SELECT json_group_object(name, seq) FROM streams"), type=dict[str, int]
        )
        self._changes = Changes()
        self._removals: dict[ArticleName, erasure.Removal] = {}

    def apply(self, batch: Sequence[tuple[AnyEvent, bytes]]) -> None:
        """Take events, each with its encoding."""
        self._load_topics(batch)
        for done, (event, body) in enumerate(batch):
            restarted = event.seq <= self._seqs.get(event.stream, 0)
            if restarted or (self._removals and self._restores_article(event)):
                self._store()
                if restarted:
                    self._close_stream(event.stream)
                self._load_topics(batch[done:])
            at = int(event.time.timestamp())
            self._seqs[event.stream] = event.seq
            self._changes.streams[event.stream] = event.seq, at
            self._log(event, body)
            self._fold(event, at)
        self._store()

    def _restores_article(self, event: AnyEvent) -> bool:
        return (
            isinstance(event, events.Placement)
            and (event.stream, event.article_id) in self._removals
        )

    def _close_stream(self, stream: str) -> None:
        """A detector that began anew will never close the topics of the one before."""
        self._database.run(
            """UPDATE topics SET state = 'closed', ended_at = :now
            WHERE state = 'live' AND stream = :stream""",
            now=time.time(),
            stream=stream,
        )

    def _load_topics(self, batch: Sequence[tuple[AnyEvent, bytes]]) -> None:
        ids = {
            getattr(event, name, None)
            for name in ("topic_id", "from_topic_id", "into")
            for event, _ in batch
        }
        self._changes.topics = {t.id: t for t in load_topics(self._database, "id IN {}", ids)}

    def _store(self) -> None:
        changes, self._changes = self._changes, Changes()
        changes.store(self._database)
        erasure.drop_untraceable_labels(self._database, changes.topics.values())
        erasure.erase(self._database, self._removals.values())
        self._removals = {}
        self._database.run(
            "DELETE FROM events WHERE number <= :old", old=self.last_event - KEPT_EVENTS
        )
        self._database.run(
            "UPDATE progress SET last_key = :key, last_event = :event, checksum = :checksum",
            key=self._last_key,
            event=self.last_event,
            checksum=self._checksum,
        )

    def _log(self, event: AnyEvent, body: bytes) -> None:
        self.last_event += 1
        # A sum names the set of events so far, in whatever order the partitions were read.
        self._checksum = (self._checksum + zlib.crc32(event.id.encode())) & 0xFFFFFFFF
        redacted = erasure.redact(event)
        self._changes.events.append(
            EventRow(
                self.last_event,
                self._checksum,
                event.stream,
                event.type,
                event.command_id,
                getattr(event, "article_id", None),
                getattr(event, "topic_id", None),
                getattr(redacted, "headline", None),
                body.decode() if redacted is event else to_json(redacted),
            )
        )

    def _fold(self, event: AnyEvent, at: int) -> None:
        if isinstance(event, events.ArticleTagged):
            self._tag(event)
        elif isinstance(event, events.ArticleRemoved):
            self._remove(event)
        elif isinstance(event, events.TopicEvent):
            topic = self._topic(event.topic_id, event.stream, at)
            size_before, topic.size, topic.headline = topic.size, event.size, event.headline
            if isinstance(event, events.TopicNew | events.TopicFollowed | events.TopicSplit):
                self._open(topic, event, at)
            if isinstance(event, events.Placement):
                self._place(topic, event, at)
            elif isinstance(event, events.TopicMerged):
                self._merge(topic, size_before, event, at)
            else:
                self._alter(topic, event, at)

    def _topic(self, topic_id: str, stream: str, at: int) -> TopicRow:
        topic = self._changes.topics.get(topic_id)
        if topic is None:
            topic = TopicRow(self._next_key(), topic_id, stream, at, at, parent_id=topic_id)
            self._changes.topics[topic_id] = topic
        return topic

    def _next_key(self) -> int:
        self._last_key += 1
        return self._last_key

    def _open(
        self,
        topic: TopicRow,
        event: events.TopicNew | events.TopicFollowed | events.TopicSplit,
        at: int,
    ) -> None:
        topic.state, topic.merged_into, topic.ended_at, topic.partial = "live", None, None, False
        topic.lang, topic.keywords = event.lang, event.keywords
        if isinstance(event, events.TopicFollowed):
            topic.followed = True
            self._note(topic, "followed", event, at)
        else:
            topic.parent_id = event.parent_id
        if isinstance(event, events.TopicSplit):
            self._note(topic, "split_from", event, at, event.from_topic_id)
            if origin := self._changes.topics.get(event.from_topic_id):
                self._note(origin, "split_off", event, at, topic.id)

    def _place(self, topic: TopicRow, event: events.Placement, at: int) -> None:
        name = event.stream, event.article_id
        published = int(event.published_at.timestamp())
        if at - _LATENESS_SECONDS <= published < at:
            at = published
        title = event.title or event.opening or ""
        words = index_words(title)
        article = ArticleRow(
            self._next_key(),
            *name,
            topic.key,
            at,
            event.published_at,
            title,
            None if words == title else words,
            event.url,
            event.source,
        )
        earlier = self._changes.articles.get(name)
        if isinstance(event, events.TopicTracked):
            article.joined, article.score = "tracked", event.score
            article.shared_words, article.duplicate_of = event.shared_words, event.duplicate_of
        elif isinstance(event, events.TopicNew):
            article.joined, article.score = "first_story", event.score
            topic.last_at = at
        elif earlier is not None:
            article.key, article.at = earlier.key, earlier.at
            article.joined, article.score = earlier.joined, earlier.score
            article.shared_words, article.duplicate_of = earlier.shared_words, earlier.duplicate_of
        if not isinstance(event, events.ArticleUpdated):
            topic.first_at, topic.last_at = min(topic.first_at, at), max(topic.last_at, at)
            self._changes.moves.pop(name, None)
        topic.lang = topic.lang or event.lang
        article.tags = earlier.tags if earlier else self._changes.taggings.pop(name, None)
        self._changes.articles[name] = article
        self._changes.mentions.pop(name, None)
        if event.shares:
            self._changes.mentions[name] = [(s.topic_id, s.share) for s in event.shares]

    def _merge(self, topic: TopicRow, size: int, event: events.TopicMerged, at: int) -> None:
        survivor = self._topic(event.into, event.stream, at)
        survivor.size += size
        survivor.headline = survivor.headline or topic.headline
        survivor.partial |= topic.partial
        survivor.first_at = min(survivor.first_at, topic.first_at)
        survivor.last_at = max(survivor.last_at, topic.last_at)
        self._note(survivor, "absorbed", event, at, topic.id)
        topic.merged_into = survivor.id
        self._end(topic, "merged")
        self._changes.merged.append(topic)

    def _alter(self, topic: TopicRow, event: events.TopicEvent, at: int) -> None:
        match event:
            case events.TopicUpdated():
                topic.keywords, topic.parent_id = event.keywords, event.parent_id
                if event.command_id:
                    self._note(topic, "relabelled", event, at)
            case events.ArticleReassigned():
                name = event.stream, event.article_id
                self._changes.moves[name] = Move(*name, topic.key, event.cause, event.actor)
                self._shrink(event.from_topic_id)
            case events.TopicConfirmed():
                topic.confirmed = True
                self._note(topic, "confirmed", event, at)
            case events.TopicTrending():
                topic.trending_at = at
                self._note(topic, "trending", event, at)
            case events.TopicClosed():
                self._note(topic, "closed", event, at)
                self._end(topic, "closed" if topic.size or topic.followed else "emptied")

    def _end(self, topic: TopicRow, state: State) -> None:
        topic.state = state
        # A merged id is kept for as long as its survivor is.
        topic.ended_at = None if state == "merged" else time.time()
        if state != "closed":
            # Its label came from articles that are now elsewhere, where a takedown would miss it.
            topic.headline, topic.keywords, topic.size = "", [], 0

    def _shrink(self, topic_id: str) -> None:
        if topic := self._changes.topics.get(topic_id):
            topic.size = max(topic.size - 1, 0)

    def _tag(self, event: events.ArticleTagged) -> None:
        name = event.stream, event.article_id
        if article := self._changes.articles.get(name):
            article.tags = event.tags
        else:
            self._changes.taggings[name] = event.tags
        tags = [tag.tag for tag in event.tags]
        self._changes.tag_names.update(tags)
        if event.command_id:
            self._changes.corrections[name] = tags, event.actor

    def _remove(self, event: events.ArticleRemoved) -> None:
        if event.topic_id is not None:
            self._shrink(event.topic_id)
        name = event.stream, event.article_id
        counted = event.topic_id is not None
        self._removals.setdefault(name, erasure.Removal(*name, counted, self.last_event))

    def _note(
        self, topic: TopicRow, kind: str, event: events.Event, at: int, other: str | None = None
    ) -> None:
        cause = getattr(event, "cause", None)
        self._changes.milestones.append(Milestone(topic.key, at, kind, cause, event.actor, other))
