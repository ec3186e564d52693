"""What each event means for the read model. A new type of event gets a case in `_fold`.

Any event may be the first that is read, so none assumes that its topic or article is known.
"""

import time
from collections.abc import Sequence
from typing import assert_never

import msgspec

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store import log
from tdtstream.web.store.database import Database
from tdtstream.web.store.search import respell
from tdtstream.web.store.writing import erasure
from tdtstream.web.store.writing.changes import (
    ArticleName,
    ArticleRow,
    Changes,
    Milestone,
    Move,
    State,
    TopicRow,
    load_topics,
)

#: An article is charted at its own date, unless that is further than this behind the clock.
_LATENESS_SECONDS = 30 * 86_400


class Projection:
    """Folds events into the database. Its caller owns the transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_key: int = database.value("SELECT last_key FROM progress")
        self.last_event = log.end(database).number
        #: Articles whose outcome has been folded since the start, whether stored or skipped.
        self.articles_read = 0
        self._seqs = msgspec.json.decode(
            database.value("SELECT json_group_object(name, seq) FROM streams"), type=dict[str, int]
        )
        self._changes = Changes()
        self._removals: dict[ArticleName, erasure.Removal] = {}
        #: The stream's clock at the event being folded.
        self._now = 0

    def apply(self, batch: Sequence[AnyEvent]) -> None:
        """Fold events in memory and store the result, in one go unless order forbids it."""
        self._load_topics(batch)
        for done, event in enumerate(batch):
            restarted = event.seq <= self._seqs.get(event.stream, 0)
            if restarted or (self._removals and self._restores_article(event)):
                self._store()
                if restarted:
                    self._close_stream(event.stream)
                self._load_topics(batch[done:])
            self._changes.events.append(erasure.redact(event))
            self._now = self._changes.clocks[event.stream] = int(event.time.timestamp())
            self._seqs[event.stream] = event.seq
            self._fold(event)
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

    def _load_topics(self, batch: Sequence[AnyEvent]) -> None:
        names = "topic_id", "from_topic_id", "into"
        ids = {getattr(event, name, None) for name in names for event in batch}
        self._changes.topics = {t.id: t for t in load_topics(self._database, "id", ids)}

    def _store(self) -> None:
        changes, self._changes = self._changes, Changes()
        self.last_event = log.append(self._database, changes.events).number
        changes.store(self._database, self._seqs)
        erasure.drop_untraceable_labels(self._database, changes.topics.values())
        erasure.erase(self._database, self._removals.values())
        self._removals = {}
        self._database.run("UPDATE progress SET last_key = :key", key=self._last_key)

    def _fold(self, event: AnyEvent) -> None:  # noqa: C901
        # The commonest come first, since each case is tried in turn.
        match event:
            case events.TopicTracked():
                article = self._add_article(self._topic_of(event), event, "tracked")
                article.shared_words, article.duplicate_of = event.shared_words, event.duplicate_of
            case events.TopicNew():
                topic = self._open(event)
                topic.parent_id = event.parent_id
                topic.last_at = self._add_article(topic, event, "first_story").at
            case events.TopicClosed():
                topic = self._topic_of(event)
                self._note(topic, "closed", event)
                self._end(topic, "closed" if topic.size or topic.followed else "emptied")
            case events.ArticleTagged():
                self._tag(event)
            case events.TopicUpdated():
                topic = self._topic_of(event)
                topic.keywords, topic.parent_id = event.keywords, event.parent_id
                if event.command_id:
                    self._note(topic, "relabelled", event)
            case events.TopicConfirmed():
                topic = self._topic_of(event)
                topic.confirmed = True
                self._note(topic, "confirmed", event)
            case events.TopicTrending():
                topic = self._topic_of(event)
                topic.trending_at = self._now
                self._note(topic, "trending", event)
            case events.TopicFollowed():
                topic = self._open(event)
                topic.followed = True
                self._note(topic, "followed", event)
            case events.TopicSplit():
                self._split(event)
            case events.TopicMerged():
                self._merge(event)
            case events.ArticleUpdated():
                self._edit(event)
            case events.ArticleReassigned():
                self._move(event)
            case events.ArticleRemoved():
                self._remove(event)
            case events.ArticleSkipped():
                self.articles_read += 1
            case events.TopicReopened():
                self._open(event).parent_id = event.parent_id
            case events.ArticleBlocked() | events.CommandRejected() | events.CommandUndone():
                pass
            case events.StorylineUpdated() | events.StorylineMerged():
                pass
            case events.ArticleMatched() | events.WatchAdded() | events.WatchRemoved():
                pass
            case _:
                assert_never(event)

    def _topic(self, topic_id: str, stream: str) -> TopicRow:
        topic = self._changes.topics.get(topic_id)
        if topic is None:
            topic = TopicRow(self._next_key(), topic_id, stream, self._now, self._now, topic_id)
            self._changes.topics[topic_id] = topic
        return topic

    def _topic_of(self, event: events.TopicEvent) -> TopicRow:
        """The event's topic, with the size and headline that the event gives it."""
        topic = self._topic(event.topic_id, event.stream)
        topic.size, topic.headline = event.size, event.headline
        return topic

    def _next_key(self) -> int:
        self._last_key += 1
        return self._last_key

    def _open(
        self,
        event: events.TopicNew | events.TopicFollowed | events.TopicSplit | events.TopicReopened,
    ) -> TopicRow:
        topic = self._topic_of(event)
        topic.state, topic.merged_into, topic.ended_at, topic.partial = "live", None, None, False
        topic.lang, topic.keywords = event.lang, event.keywords
        return topic

    def _split(self, event: events.TopicSplit) -> None:
        topic = self._open(event)
        topic.parent_id = event.parent_id
        self._note(topic, "split_from", event, event.from_topic_id)
        if origin := self._changes.topics.get(event.from_topic_id):
            self._note(origin, "split_off", event, topic.id)

    def _merge(self, event: events.TopicMerged) -> None:
        size = self._topic(event.topic_id, event.stream).size
        topic, survivor = self._topic_of(event), self._topic(event.into, event.stream)
        survivor.size += size
        survivor.headline = survivor.headline or topic.headline
        survivor.partial |= topic.partial
        survivor.cover(topic.first_at)
        survivor.cover(topic.last_at)
        self._note(survivor, "absorbed", event, topic.id)
        topic.merged_into = survivor.id
        self._end(topic, "merged")
        self._changes.merged.append(topic)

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

    def _note(
        self, topic: TopicRow, kind: str, event: events.Event, other_id: str | None = None
    ) -> None:
        cause = getattr(event, "cause", None)
        self._changes.milestones.append(
            Milestone(topic.key, self._now, kind, cause, event.actor, other_id)
        )

    def _add_article(
        self, topic: TopicRow, event: events.TopicNew | events.TopicTracked, joined: str
    ) -> ArticleRow:
        article = self._place(topic, event)
        article.joined, article.score = joined, event.score
        topic.cover(article.at)
        self._changes.moves.pop((event.stream, event.article_id), None)
        return article

    def _edit(self, event: events.ArticleUpdated) -> None:
        earlier = self._changes.articles.get((event.stream, event.article_id))
        article = self._place(self._topic_of(event), event)
        if earlier is not None:
            article.key, article.at = earlier.key, earlier.at
            article.joined, article.score = earlier.joined, earlier.score
            article.shared_words, article.duplicate_of = earlier.shared_words, earlier.duplicate_of

    def _place(self, topic: TopicRow, event: events.Placement) -> ArticleRow:
        """Put in the article's new text. It keeps any tags that it has."""
        changes, name = self._changes, (event.stream, event.article_id)
        at = int(event.published_at.timestamp())
        if not 0 <= self._now - at <= _LATENESS_SECONDS:
            at = self._now
        title = event.title or event.opening or ""
        earlier = changes.articles.get(name)
        article = changes.articles[name] = ArticleRow(
            self._next_key(),
            event.stream,
            event.article_id,
            topic.key,
            at,
            event.published_at,
            title,
            respell(title),
            event.url,
            event.source,
            earlier.tags if earlier else changes.taggings.pop(name, None),
        )
        changes.mentions.pop(name, None)
        if event.shares:
            changes.mentions[name] = [(each.topic_id, each.share) for each in event.shares]
        topic.lang = topic.lang or event.lang
        self.articles_read += 1
        return article

    def _move(self, event: events.ArticleReassigned) -> None:
        name = event.stream, event.article_id
        self._changes.moves[name] = Move(*name, self._topic_of(event).key, event.cause, event.actor)
        self._shrink(event.from_topic_id)

    def _tag(self, event: events.ArticleTagged) -> None:
        name = event.stream, event.article_id
        if article := self._changes.articles.get(name):
            article.tags = event.tags
        else:
            self._changes.taggings[name] = event.tags
        if event.command_id:
            self._changes.corrections[name] = [tag.tag for tag in event.tags], event.actor

    def _remove(self, event: events.ArticleRemoved) -> None:
        if event.topic_id is not None:
            self._shrink(event.topic_id)
        name = event.stream, event.article_id
        counted, number = event.topic_id is not None, self.last_event + len(self._changes.events)
        self._removals.setdefault(name, erasure.Removal(*name, counted, number))
