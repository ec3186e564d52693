"""What happens to topics, whether an article, re-estimation, time or a person brings it about."""

from collections.abc import Sequence
from typing import Literal

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import alerts, labels, storylines
from tdtstream.detection.rules.turn import Turn
from tdtstream.records import events
from tdtstream.records.events import Cause
from tdtstream.records.topics import STORYLINE_PREFIX

#: The most topics that one record closes. The rest follow, so that no batch of events is huge.
MAX_CLOSINGS = 1000


def new_topic(topic_id: str, first: Article) -> Topic:
    """A topic labelled by the article that is about to be its first."""
    keywords = labels.keywords_of(first)
    return Topic(topic_id, first.lang, first.headline, keywords, topic_id, first.id)


def close(
    turn: Turn, topic: Topic, cause: Literal["quiet", "evicted", "emptied", "command"]
) -> None:
    turn.emit_about(topic, events.TopicClosed, {"cause": cause})
    turn.updated_topics.pop(topic.id, None)
    turn.commit(changes.Park(topic.id) if cause == "command" else changes.Shut(topic.id))
    drop_if_spent(turn, topic)


def drop_if_spent(turn: Turn, topic: Topic) -> None:
    """A closed topic leaves the ledger, and loses its record, with its last remembered article."""
    if topic.live or topic.parked or topic.articles:
        return
    turn.told.setdefault(topic.id, topic.seq)
    if storyline := turn.ledger.storylines.get(topic.parent_id):
        turn.told.setdefault(STORYLINE_PREFIX + storyline.id, storyline.seq)
        if not topic.size:
            turn.updated_storylines[storyline.id] = storyline
    turn.commit(changes.Drop(topic.id))
    storylines.after_headline_lapses(turn, topic.parent_id, topic.headline)


def expire(turn: Turn, reached: float) -> None:
    """Close the topics that have been idle for too long, now that the stream has `reached` here."""
    deadline, ledger = reached - turn.policy.idle_seconds, turn.ledger
    for topic in ledger.idle.idle_since(deadline, ledger.clock.now, MAX_CLOSINGS):
        close(turn, topic, "quiet")


def merge(turn: Turn, topic: Topic, into: Topic, cause: Cause) -> None:
    turn.emit_about(topic, events.TopicMerged, {"into": into.id, "cause": cause})
    storylines.before_merging(turn, topic, into)
    turn.commit(changes.Absorb(topic.id, into.id, by_hand=cause == "command"))
    turn.updated_topics.pop(topic.id, None)
    if topic.parent_id != into.parent_id:
        storylines.after_loss(turn, topic.parent_id)
    storylines.after_headline_lapses(turn, into.parent_id, topic.headline)
    labels.relabel(turn, into)
    turn.updated_topics[into.id] = into
    alerts.confirm_if_due(turn, into, topic.confirmed)


def merge_twins(turn: Turn, topic: Topic, twin: Topic) -> Topic:
    """Merge two topics that are one story, unless that would undo what a person did.

    Returns the topic that now has the articles of the first.
    """
    lesser, greater = sorted((topic, twin), key=lambda each: (not each.absorbable, each.size))
    if not lesser.absorbable or greater.shaped_by_hand:
        return topic
    merge(turn, lesser, greater, "re-estimation")
    return greater


def with_reprints(articles: Sequence[Article]) -> list[str]:
    """The ids of these articles and of their reprints, the originals first."""
    ids = [article.id for article in articles if article.original is None]
    for article in articles:
        ids += [article.id] if article.original else article.reprints or ()
    return list(dict.fromkeys(ids))


def move(turn: Turn, article_ids: Sequence[str], source: Topic, into: Topic, cause: Cause) -> None:
    for article_id in article_ids:
        turn.commit(changes.Relocate(article_id, into.id, by_hand=cause == "command"))
        tell_reassigned(turn, article_id, source, into, cause)
    after_gain(turn, into)
    after_loss(turn, source)


def split(turn: Turn, articles: Sequence[Article], source: Topic, cause: Cause) -> Topic:
    """Move some articles, each with its reprints, to a new topic."""
    topic = open_split(turn, articles[0], source, cause)
    why: Cause = "split" if cause == "re-estimation" else cause
    move(turn, with_reprints(articles), source, topic, why)
    return topic


def open_split(turn: Turn, first: Article, source: Topic, cause: Cause) -> Topic:
    topic = new_topic(turn.new_id(f"split\0{first.id}"), first)
    turn.commit(changes.Open(topic))
    if first.topic_id == source.id:
        storylines.relate(turn, topic, source, first)
    label = {"lang": topic.lang, "keywords": topic.keywords, "parent_id": topic.parent_id}
    turn.emit_about(topic, events.TopicSplit, {"from_topic_id": source.id, "cause": cause, **label})
    return topic


def tell_reassigned(turn: Turn, article_id: str, source: Topic, into: Topic, cause: Cause) -> None:
    fields = {"article_id": article_id, "from_topic_id": source.id, "cause": cause}
    turn.emit_about(into, events.ArticleReassigned, fields)


def after_gain(turn: Turn, topic: Topic) -> None:
    """Bring a topic up to date after articles have come to it from another."""
    labels.relabel(turn, topic)
    turn.updated_topics[topic.id] = topic
    alerts.confirm_if_due(turn, topic)


def after_loss(turn: Turn, topic: Topic) -> None:
    """Bring a topic up to date after articles have left it."""
    labels.relabel(turn, topic)
    turn.updated_topics[topic.id] = topic
    storylines.after_loss(turn, topic.parent_id)
    if topic.live and not topic.articles and not topic.permanent:
        close(turn, topic, "emptied")
    else:
        drop_if_spent(turn, topic)
