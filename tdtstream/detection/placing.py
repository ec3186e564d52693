"""Puts a new article in a live topic, or opens one for it."""

from tdtstream.detection import labels, lifecycle, outcomes, review
from tdtstream.detection.choice import Choice, choose
from tdtstream.detection.engine import Reading
from tdtstream.detection.identity import ban_hash
from tdtstream.detection.state import changes
from tdtstream.detection.state.language import Language
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn
from tdtstream.errors import RejectedError
from tdtstream.records import events
from tdtstream.records.analysed import Analysed


def place(turn: Turn, article: Analysed) -> None:
    language = turn.state.language(article.text.lang)
    if article.known_topic is not None:
        _check_room(turn, language, article.known_topic)
    time = _advance_clock(turn, article)

    reading = language.engine.read(article.text, time, turn.policy.scoring)
    choice = choose(language, article, reading, turn.policy.scoring)
    if choice.topic is None:
        parent_id = None if choice.by_hand else language.find_parent(reading)
        member, topic = _start_topic(turn, article, reading, choice, parent_id)
    else:
        member, topic = _join_topic(turn, article, reading, choice, choice.topic), choice.topic
    if member.serial is not None and not choice.by_hand:
        review.after_report(turn, reading, member.serial, topic)


def member_of(article: Analysed, reading: Reading, topic_id: str, by_hand: bool) -> Member:
    return Member(
        id=article.id,
        published_at=article.published_at,
        fingerprint=article.fingerprint,
        topic_id=topic_id,
        headline=article.headline,
        source=article.source,
        url_hash=ban_hash("url", article.url),
        key_terms=reading.key_terms,
        key_words=reading.key_words,
        placed_by_hand=by_hand,
    )


def report_of(reading: Reading, terms: bytes, scored: bool) -> changes.Report:
    return changes.Report(
        reading.vector, terms, reading.passages, reading.self_contained, reading.time, scored
    )


def _check_room(turn: Turn, language: Language, name: str) -> None:
    """Known topics never expire, so only refusing more can bound them."""
    if name not in language.known and len(language.known) >= turn.policy.max_topics:
        raise RejectedError(
            "too_many_topics",
            f"known topic {name!r} would be past detector.max_topics, {turn.policy.max_topics}",
        )


def _advance_clock(turn: Turn, article: Analysed) -> float:
    """Take in an article's date, close the topics that it outdates, and return its time."""
    state, date = turn.state, article.published_at
    time = state.clock.believe(date, article.partition)
    if date is not None:
        turn.commit(changes.Observe(date, time, article.partition, article.id))
        if state.idle.earliest < state.clock.now - turn.policy.idle_seconds:
            lifecycle.expire(turn, state.clock.watermark(state.count))
    return time


def _start_topic(
    turn: Turn, article: Analysed, reading: Reading, choice: Choice, parent_id: str | None
) -> tuple[Member, Topic]:
    topic_id = turn.new_id("topic")
    member = member_of(article, reading, topic_id, choice.by_hand)
    topic = lifecycle.new_topic(topic_id, article.text.lang, member, parent_id or topic_id)
    if article.known_topic is not None:
        topic.known_as, topic.permanent = article.known_topic, True
    turn.commit(changes.Open(topic))
    turn.commit(changes.Admit(member, report_of(reading, article.text.terms, not choice.by_hand)))
    fields = {
        "score": outcomes.rounded(choice.score),
        "keywords": topic.keywords.copy(),
        "parent_id": topic.parent_id,
    }
    outcomes.tell_placement(turn, article, topic, events.TopicNew, fields)
    return member, topic


def _join_topic(
    turn: Turn, article: Analysed, reading: Reading, choice: Choice, topic: Topic
) -> Member:
    language, slot = turn.state.languages[topic.lang], topic.live_slot
    member = member_of(article, reading, topic.id, choice.by_hand)
    member.original = choice.original
    fields = {
        "score": outcomes.rounded(choice.score),
        "shared_words": language.engine.shared_words(article.text, reading.vector, slot),
        "duplicate_of": choice.original,
        "shares": choice.shares,
    }
    if choice.original is not None or choice.shares is not None:
        # A reprint or a roundup is filed under the topic, but has no say in what that is about.
        turn.commit(changes.Admit(member))
        outcomes.tell_placement(turn, article, topic, events.TopicTracked, fields)
        return member

    turn.commit(changes.Admit(member, report_of(reading, article.text.terms, not choice.by_hand)))
    if labels.is_due(topic):
        labels.relabel(turn, topic, None if choice.by_hand else language.find_parent(reading, slot))
    outcomes.tell_placement(turn, article, topic, events.TopicTracked, fields)
    lifecycle.announce(turn, topic)
    return member
