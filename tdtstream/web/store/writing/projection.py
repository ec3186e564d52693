"""What each event means for the read model. A new type of event gets a case in `_fold`.

Any event may be the first that is read, so none assumes that its topic or article is known.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import assert_never

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.records.topics import AnyRecord
from tdtstream.web.store import log
from tdtstream.web.store.database import Database
from tdtstream.web.store.matches import store_matches
from tdtstream.web.store.queries import inventory
from tdtstream.web.store.search import respell
from tdtstream.web.store.writing import archive, erasure, rows
from tdtstream.web.store.writing.changes import Changes
from tdtstream.web.store.writing.rows import ArticleName, ArticleRow, Move, TopicRow
from tdtstream.web.store.writing.standing import Standing


class Projection:
    """Folds events and records into the database. Its caller owns the transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_key: int = database.value("SELECT last_key FROM progress")
        self.last_event = log.end(database).number
        #: Articles whose outcome has been folded since the start, whether stored or skipped.
        self.articles_read = 0
        self._seqs = inventory.seqs(database)
        self._seqs_at_start = dict(self._seqs)
        self._standing = Standing(database, self._next_key)
        self._changes = Changes()
        self._removals: dict[ArticleName, erasure.Removal] = {}
        #: The id of the latest undo, and the topic that it has brought back.
        self._undo: str | None = None
        self._reopened: str | None = None

    def apply(self, batch: Sequence[AnyEvent], records: Mapping[str, AnyRecord | None]) -> None:
        """Fold all in memory and then store the result. A few events need an earlier store."""
        self._standing.load(batch, records)
        for done, event in enumerate(batch):
            restarted = event.seq <= self._seqs.get(event.stream, 0)
            if restarted or self._reverses_a_change(event):
                self._store()
                if restarted:
                    self._close_stream(event.stream)
                self._standing.load(batch[done:], records)
            self._changes.events.append(erasure.redact(event))
            self._changes.clocks[event.stream] = event.time
            self._seqs[event.stream] = event.seq
            self._fold(event)
            if event.command_id:
                self._changes.history.note_command(event)
        for key, record in records.items():
            if record is None:
                self._standing.withdraw(key)
            elif not self._was_dropped(record):
                self._take(record)
        self._store()

    def erase(self, removals: Iterable[erasure.Removal]) -> None:
        """Apply removals whose events were missed."""
        self._standing.load([], [])
        self._removals = {(each.stream, each.id): each for each in removals}
        self._store()

    def _reverses_a_change(self, event: AnyEvent) -> bool:
        """Whether it undoes a merge or a removal of this batch. Those are stored last, and so
        would wrongly win."""
        if isinstance(event, events.TopicReopened):
            return bool(self._changes.merges)
        return (
            bool(self._removals)
            and isinstance(event, events.Placement)
            and (event.stream, event.article_id) in self._removals
        )

    def _was_dropped(self, record: AnyRecord) -> bool:
        """Whether retention has dropped its topic here. Each start reads such records again."""
        return (
            record.state == "closed"
            and record.seq <= self._seqs_at_start.get(record.stream, 0)
            and not self._standing.has(record)
        )

    def _take(self, record: AnyRecord) -> None:
        self._standing.take(record)
        if not self._seqs.get(record.stream):
            self._changes.untold_streams.add(record.stream)

    def _close_stream(self, stream: str) -> None:
        """A detector that began anew counts from 1, and will never close the earlier topics."""
        self._seqs_at_start.pop(stream, None)
        for sql in (
            """UPDATE topics SET state = 'closed', ended_at = :now
            WHERE state = 'live' AND stream = :stream""",
            "UPDATE storylines SET state = 'closed' WHERE state = 'live' AND stream = :stream",
            "UPDATE topics SET seq = 0 WHERE stream = :stream",
            "UPDATE storylines SET seq = 0 WHERE stream = :stream",
        ):
            self._database.run(sql, now=time.time(), stream=stream)

    def _store(self) -> None:
        database, standing = self._database, self._standing
        changes, self._changes = self._changes, Changes()
        self.last_event = log.append(database, changes.events).number
        changes.store_streams(database, self._seqs)
        standing.store()
        deserted = changes.deserted(database)
        changes.store(database)
        store_matches(database, changes.events)
        topics = [*standing.topics.values(), *erasure.erase(database, self._removals.values())]
        topics += rows.load(database, TopicRow, "key", deserted)
        archive.describe(database, topics, changes.reshaped, deserted)
        parent_ids = {topic.parent_id for topic in topics}
        archive.describe_storylines(database, parent_ids.union(standing.storylines))
        self._removals = {}
        database.run("UPDATE progress SET last_key = :key", key=self._last_key)

    def _fold(self, event: AnyEvent) -> None:  # noqa: C901
        hear, note = self._standing.hear, self._changes.history.note
        # The commonest come first, since each case is tried in turn.
        match event:
            case events.TopicTracked():
                article = self._add_article(hear(event), event, "tracked")
                article.shared_words, article.duplicate_of = event.shared_words, event.duplicate_of
            case events.TopicNew():
                self._add_article(self._open(event), event, "first_story")
            case events.TopicClosed():
                note(hear(event).key, "closed", event)
            case events.ArticleTagged():
                self._tag(event)
            case events.TopicUpdated():
                self._update(event)
            case events.StorylineUpdated():
                self._standing.hear_update(event)
            case events.TopicConfirmed():
                topic = hear(event)
                topic.confirmed = True
                note(topic.key, "confirmed", event)
            case events.TopicTrending():
                topic = hear(event)
                alert = note(topic.key, "trending", event)
                topic.trending_at = alert.at
                topic.importance = max(topic.importance, alert.importance or 0)
            case events.TopicFollowed():
                topic = self._open(event)
                topic.followed = True
                note(topic.key, "followed", event)
            case events.TopicSplit():
                self._note_move(self._open(event), event, "split_from", "split_off")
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
                topic = hear(event)
                topic.confirmed, topic.told_parent_id = event.confirmed, event.parent_id
                self._reopened = topic.id
                note(topic.key, "reopened", event)
            case events.StorylineMerged():
                self._standing.hear_merger(event)
            case events.CommandUndone():
                self._undo, self._reopened = event.command_id, None
            case events.ArticleBlocked() | events.CommandRejected():
                pass
            case events.ArticleMatched() | events.WatchAdded() | events.WatchRemoved():
                pass
            case _:
                assert_never(event)

    def _next_key(self) -> int:
        self._last_key += 1
        return self._last_key

    def _is_undo(self, event: events.Event) -> bool:
        return event.command_id is not None and event.command_id == self._undo

    def _open(self, event: events.TopicNew | events.TopicFollowed | events.TopicSplit) -> TopicRow:
        topic = self._standing.hear(event)
        topic.partial, topic.lang = False, event.lang
        topic.told_parent_id = getattr(event, "parent_id", topic.id)
        return topic

    def _update(self, event: events.TopicUpdated) -> None:
        topic, history = self._standing.hear(event), self._changes.history
        before, topic.told_parent_id = topic.told_parent_id, event.parent_id
        if before not in (None, event.parent_id):
            history.note(topic.key, "regrouped", event, event.parent_id)
            history.note_command(event, "regroup")
        elif event.command_id and not history.has_noted(event.command_id):
            history.note(topic.key, "relabelled", event)

    def _note_move(
        self, into: TopicRow, event: events.TopicSplit | events.ArticleReassigned, *kinds: str
    ) -> None:
        """`kinds` are those of the entries for the topic that gains, and the one that loses."""
        changes = self._changes
        changes.history.note_move(into.key, kinds[0], event, event.from_topic_id)
        changes.reshaped.add(into.key)
        if origin := self._standing.topics.get(event.from_topic_id):
            changes.history.note_move(origin.key, kinds[1], event, into.id)
            changes.reshaped.add(origin.key)

    def _merge(self, event: events.TopicMerged) -> None:
        topic, survivor = self._standing.hear(event), self._standing.topic(event.into, event.stream)
        survivor.partial |= topic.partial
        self._changes.history.note(survivor.key, "absorbed", event, topic.id).articles = event.size
        self._changes.merges[topic.key] = event.headline, survivor
        self._changes.reshaped.add(survivor.key)

    def _add_article(
        self, topic: TopicRow, event: events.TopicNew | events.TopicTracked, joined: str
    ) -> ArticleRow:
        article = self._place(topic, event)
        article.joined, article.score = joined, event.score
        self._changes.moves.pop((event.stream, event.article_id), None)
        return article

    def _edit(self, event: events.ArticleUpdated) -> None:
        earlier = self._changes.articles.get((event.stream, event.article_id))
        article = self._place(self._standing.hear(event), event)
        if earlier is not None:
            article.key = earlier.key
            article.joined, article.score = earlier.joined, earlier.score
            article.shared_words, article.duplicate_of = earlier.shared_words, earlier.duplicate_of

    def _place(self, topic: TopicRow, event: events.Placement) -> ArticleRow:
        """Put in the article's new text. It keeps any tags that it has."""
        changes, name = self._changes, (event.stream, event.article_id)
        title = event.title or event.opening or ""
        earlier = changes.articles.get(name)
        article = changes.articles[name] = ArticleRow(
            self._next_key(),
            event.stream,
            event.article_id,
            topic.key,
            int(event.published_at.timestamp()),
            event.published_at,
            title,
            respell(title),
            event.url,
            event.source,
            earlier.tags if earlier else changes.taggings.pop(name, None),
            event.lang,
        )
        changes.mentions.pop(name, None)
        if event.shares:
            changes.mentions[name] = [(each.topic_id, each.share) for each in event.shares]
        topic.lang = topic.lang or event.lang
        self.articles_read += 1
        return article

    def _move(self, event: events.ArticleReassigned) -> None:
        name = event.stream, event.article_id
        topic = self._standing.hear(event)
        # An undone merge keeps each article's first reason for joining.
        cause = None if self._is_undo(event) and topic.id == self._reopened else event.cause
        self._changes.moves[name] = Move(*name, topic.key, cause, event.actor)
        self._note_move(topic, event, "moved_in", "moved_out")

    def _remove(self, event: events.ArticleRemoved) -> None:
        name, number = (event.stream, event.article_id), self.last_event + len(self._changes.events)
        self._removals.setdefault(name, erasure.Removal(*name, event.seq, number))
        self._changes.history.note_removal(event)

    def _tag(self, event: events.ArticleTagged) -> None:
        name = event.stream, event.article_id
        if article := self._changes.articles.get(name):
            article.tags = event.tags
        else:
            self._changes.taggings[name] = event.tags
        if event.command_id and not self._is_undo(event):
            tags = [tag.tag for tag in event.tags]
            self._changes.retags.append((*name, tags, event.actor, event.command_id))
