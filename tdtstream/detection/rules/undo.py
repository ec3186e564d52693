"""Undoes a person's command. What has happened since stays, as far as it can."""

from typing import assert_never

from tdtstream.detection.ledger import changes, corrections
from tdtstream.detection.ledger.bans import Lift
from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.rules import labels, lifecycle, outcomes, storylines
from tdtstream.detection.rules.identity import hash_of
from tdtstream.detection.rules.refusal import RefusedError, live_topic
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.state import CommonState
from tdtstream.records import events
from tdtstream.records.commands import UNDO_DAYS, Undo

#: The most corrections in a stream that can be undone.
MAX_CORRECTIONS = 10_000


def former(topic: Topic) -> corrections.FormerTopic:
    name = topic.headline if topic.headline_from is None else None
    return corrections.FormerTopic(
        topic.lang,
        name,
        topic.parent_id,
        topic.confirmed,
        topic.has_founded,
        topic.adopted_by_hand,
        topic.headline_from,
    )


def keep(turn: Turn, correction: corrections.AnyCorrection) -> None:
    """Keep a new correction, and let the old ones lapse."""
    kept = turn.ledger.corrections
    turn.commit(changes.Keep(correction))
    while (oldest := next(iter(kept.values()))) is not correction and (
        len(kept) > MAX_CORRECTIONS or _has_lapsed(oldest.sent_at, correction.sent_at)
    ):
        turn.commit(changes.Lapse(oldest.command_id))
        if isinstance(oldest, corrections.Closed):
            turn.commit(changes.Shut(oldest.topic_id))
            lifecycle.drop_if_spent(turn, turn.ledger.topics[oldest.topic_id])


def lift_ban(common: CommonState, command: Undo) -> bool:
    """What was removed stays so, since its text is gone, but it is taken if it comes again."""
    ban = common.bans.by_command.get(command.command_id)
    if ban is None or _has_lapsed(ban.sent_at, command.sent_at):
        return False
    common.commit(Lift(ban.command_id))
    return True


def undo(turn: Turn, command: Undo) -> None:
    correction = turn.ledger.corrections.get(command.command_id)
    if lift_ban(turn.common, command):
        turn.emit(events.CommandUndone, {"undone": command.command_id})
        return
    if correction is None or _has_lapsed(correction.sent_at, command.sent_at):
        raise RefusedError(
            f"command {command.command_id} is unknown, has been undone, is over {UNDO_DAYS} days "
            "old, or is of a kind that cannot be undone"
        )
    match correction:
        case corrections.Moved():
            _move_back(turn, correction)
        case corrections.SplitOff():
            topic = live_topic(turn.ledger, correction.topic_id)
            source = live_topic(turn.ledger, correction.source)
            _accept(turn, correction)
            lifecycle.merge(turn, topic, source, "command")
        case corrections.Renamed():
            topic = live_topic(turn.ledger, correction.topic_id)
            _check_is_latest(turn, correction, "topic_id")
            _accept(turn, correction)
            labels.rename(turn, topic, correction.name)
        case corrections.Closed():
            _reopen(turn, correction)
        case corrections.Retagged():
            _tag_back(turn, correction)
        case _:
            assert_never(correction)


def _has_lapsed(sent_at: float, now: float) -> bool:
    return now > sent_at + UNDO_DAYS * DAY


def _accept(turn: Turn, correction: corrections.Correction) -> None:
    """All the checks have passed."""
    turn.commit(changes.Lapse(correction.command_id))
    turn.emit(events.CommandUndone, {"undone": correction.command_id})


def _check_is_latest(turn: Turn, correction: corrections.Correction, subject: str) -> None:
    """No later correction of its kind may have the same value in the field `subject`."""
    for later in reversed(turn.ledger.corrections.values()):
        if later is correction:
            return
        if type(later) is type(correction) and getattr(later, subject) == getattr(
            correction, subject
        ):
            raise RefusedError(f"command {later.command_id} has replaced it: undo that first")


def _move_back(turn: Turn, moved: corrections.Moved) -> None:
    into = live_topic(turn.ledger, moved.into)
    article_ids = [article_id for article_id in moved.article_ids if article_id in into.articles]
    if not article_ids:
        raise RefusedError(f"none of its articles is still in topic {into.id}")
    heading = None
    if moved.former is None or moved.source in turn.ledger.topics:
        source = live_topic(turn.ledger, moved.source)
        _accept(turn, moved)
    else:
        _accept(turn, moved)
        if moved.former.headline_from in article_ids:
            heading = moved.former.headline_from
        source = _open_again(turn, moved.source, moved.former, heading or article_ids[0])
    articles = [turn.ledger.articles[article_id] for article_id in article_ids]
    lifecycle.move(turn, lifecycle.with_reprints(articles), into, source, "command")
    if heading and len(source.languages) == 1:
        headline = turn.ledger.articles[heading].headline
        labels.commit(turn, source, changes.Label(source.id, headline, heading, source.keywords))


def _open_again(turn: Turn, topic_id: str, was: corrections.FormerTopic, first_id: str) -> Topic:
    topic = lifecycle.new_topic(topic_id, turn.ledger.articles[first_id])
    topic.lang, topic.confirmed = was.lang, was.confirmed
    topic.has_founded, topic.adopted_by_hand = was.has_founded, was.adopted_by_hand
    topic.parent_id = storylines.lone_parent(turn, topic)
    if was.name:
        topic.headline, topic.headline_from = was.name, None
    turn.commit(changes.Open(topic))
    if storyline := turn.ledger.storylines.get(was.parent_id):
        storylines.join(turn, topic, storyline)
    _tell_reopened(turn, topic)
    return topic


def _reopen(turn: Turn, closed: corrections.Closed) -> None:
    topic = turn.ledger.topics[closed.topic_id]
    if (topic.lang, topic.known_as) in turn.ledger.known:
        raise RefusedError(f"another topic is now known as {topic.known_as!r}")
    if not topic.articles and not topic.permanent:
        raise RefusedError(f"topic {topic.id} has no article left")
    _accept(turn, closed)
    turn.commit(changes.Reopen(topic.id))
    _tell_reopened(turn, topic)


def _tell_reopened(turn: Turn, topic: Topic) -> None:
    label = {"lang": topic.lang, "keywords": topic.keywords, "parent_id": topic.parent_id}
    turn.emit_about(topic, events.TopicReopened, label | {"confirmed": topic.confirmed})


def _tag_back(turn: Turn, retagged: corrections.Retagged) -> None:
    ledger = turn.ledger
    article = ledger.articles.get(retagged.article_id) or ledger.trace_of(retagged.article_id)
    is_banned = turn.common.bans.find(turn.ledger.stream, [hash_of("id", retagged.article_id)])
    if is_banned or (article and not article.tagged_by_hand):
        raise RefusedError(f"article {retagged.article_id} has been removed")
    _check_is_latest(turn, retagged, "article_id")
    _accept(turn, retagged)
    if article:
        turn.commit(changes.HoldTags(retagged.article_id, retagged.was_tagged_by_hand))
    outcomes.tell_tags(turn, retagged.article_id, retagged.previous)
