"""What happens to topics, whether an article, re-estimation, time or a person brings it about."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

from tdtstream.detection import labels
from tdtstream.detection.state import changes
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn
from tdtstream.records import events
from tdtstream.records.events import Cause

#: The most topics that one record closes. The rest follow, so that no batch of events is huge.
MAX_CLOSINGS = 1000
#: The most sources that an event lists.
MAX_SOURCES = 20
#: Independent reports that a burst needs among its latest.
BURST_REPORTS = 3


def new_topic(topic_id: str, lang: str, first: Member, parent_id: str) -> Topic:
    """A topic labelled by the article that is about to be its first."""
    keywords = labels.keywords_of(first)
    return Topic(topic_id, lang, first.headline, keywords, parent_id, headline_from=first.id)


def close(
    turn: Turn, topic: Topic, cause: Literal["quiet", "evicted", "emptied", "command"]
) -> None:
    turn.emit_about(topic, events.TopicClosed, {"cause": cause})
    turn.commit(changes.Shut(topic.id))


def merge(turn: Turn, topic: Topic, into: Topic, cause: Cause) -> None:
    turn.emit_about(topic, events.TopicMerged, {"into": into.id, "cause": cause})
    turn.commit(changes.Absorb(topic.id, into.id, by_hand=cause == "command"))
    labels.relabel(turn, into)
    turn.relabelled[into.id] = into
    announce(turn, into)


def move(turn: Turn, members: Sequence[Member], source: Topic, into: Topic, cause: Cause) -> None:
    """Move articles, each with its reprints."""
    article_ids = [member.id for member in members if member.original is None]
    for member in members:
        article_ids += [member.id] if member.original else member.reprints or ()
    for article_id in dict.fromkeys(article_ids):
        turn.commit(changes.Relocate(article_id, into.id, by_hand=cause == "command"))
        turn.emit_about(
            into,
            events.ArticleReassigned,
            {"article_id": article_id, "from_topic_id": source.id, "cause": cause},
        )
    labels.relabel(turn, into)
    settle(turn, source)
    announce(turn, into)


def split(turn: Turn, members: Sequence[Member], source: Topic, cause: Cause) -> None:
    first = members[0]
    topic = new_topic(turn.new_id(f"split\0{first.id}"), source.lang, first, source.parent_id)
    turn.commit(changes.Open(topic))
    turn.emit_about(
        topic,
        events.TopicSplit,
        {
            "from_topic_id": source.id,
            "cause": cause,
            "lang": topic.lang,
            "keywords": list(topic.keywords),
            "parent_id": topic.parent_id,
        },
    )
    move(turn, members, source, topic, "split" if cause == "re-estimation" else cause)


def remove(turn: Turn, member: Member, topic: Topic, cause: Literal["deleted", "takedown"]) -> None:
    live = topic.slot is not None
    turn.commit(changes.Withdraw(member.id))
    turn.emit(
        events.ArticleRemoved,
        {"article_id": member.id, "cause": cause, "topic_id": topic.id if live else None},
    )
    if live or topic.articles:
        settle(turn, topic)


def settle(turn: Turn, topic: Topic) -> None:
    """Bring a topic up to date after articles have left it."""
    labels.relabel(turn, topic)
    if topic.slot is not None and not topic.articles and not topic.permanent:
        close(turn, topic, "emptied")


def announce(turn: Turn, topic: Topic) -> None:
    """Say so if a topic that has gained articles is now confirmed, or trending."""
    confirmed = topic.confirmed or topic.independent_reports >= turn.policy.confirm_reports
    trending = turn.state.clock.now != 0 and turn.state.usual_heat.is_burst(topic)
    if confirmed and not topic.confirmed:
        sources = [source for source in islice(topic.sources, MAX_SOURCES) if source]
        turn.emit_about(topic, events.TopicConfirmed, {"sources": sources})
    if trending and not topic.trending:
        latest = _latest_sources(turn, topic)
        sources = list(dict.fromkeys(source for source in latest if source))
        trending = len(sources) + latest.count(None) >= BURST_REPORTS
        if trending:
            turn.emit_about(topic, events.TopicTrending, {"sources": sources})
    if (confirmed, trending) != (topic.confirmed, topic.trending):
        turn.commit(changes.Flag(topic.id, confirmed, trending))


def _latest_sources(turn: Turn, topic: Topic) -> list[str | None]:
    """The sources of the reports that make up a topic's heat."""
    latest = (turn.state.members[i] for i in islice(reversed(topic.articles), 10 * MAX_SOURCES))
    sources = (member.source or None for member in latest if member.serial is not None)
    return list(islice(sources, min(round(topic.heat) + 1, MAX_SOURCES)))


def expire(turn: Turn, reached: float) -> None:
    """Close the topics that have been idle for too long, now that the stream has `reached` here."""
    deadline, state = reached - turn.policy.idle_seconds, turn.state
    for topic in state.idle.idle_since(deadline, state.clock.now, MAX_CLOSINGS):
        close(turn, topic, "quiet")
