"""Puts a new article in a live topic, or opens one for it."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import (
    alerts,
    identity,
    labels,
    lifecycle,
    linking,
    outcomes,
    review,
    storylines,
)
from tdtstream.detection.rules.choice import Choice, choose
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.changes import Learn
from tdtstream.detection.signals.words.signal import Language
from tdtstream.errors import RejectedError
from tdtstream.records import events
from tdtstream.records.analysed import Analysed


def place(turn: Turn, record: Analysed, given_id: str | None) -> None:
    if record.known_topic is not None:
        _check_room(turn, record.text.lang, record.known_topic)
    if record.id in turn.ledger.lenders:
        _displace_lender(turn, record.id)
    date, time = _advance_clock(turn, record)
    turn.late = date is not None and date < turn.ledger.clock.now - alerts.LATE
    language = turn.words.language(record.text.lang)
    choice = choose(turn.ledger, language, turn.policy, record, time)
    links = record.meaning and linking.reconsider(turn.state, turn.policy, record, choice)
    article = article_of(record, choice, date, given_id)
    if choice.topic is None:
        topic = _start_topic(turn, record, article, choice)
    else:
        _join_topic(turn, record, article, choice, language, topic := choice.topic)
    if article.independent and choice.decided_by == "score":
        review.after_joining(turn, article, topic, choice.ranking)
    if links and article.topic_id == topic.id:
        linking.merge_translation(turn, topic, links[0])


def article_of(
    record: Analysed, choice: Choice, date: float | None, given_id: str | None
) -> Article:
    return Article(
        record.id,
        date,
        identity.addresses_of(record),
        identity.sketch_of(record.text),
        given_id,
        fingerprint=record.fingerprint,
        lang=record.text.lang,
        headline=record.headline,
        source=record.source,
        key_terms=choice.reading.key_terms,
        key_words=choice.reading.key_words,
        found_by_key=record.found_by_key,
        independent=choice.original is None and choice.shares is None,
        original=choice.original,
        shares=choice.shares,
        placed_by_hand=choice.decided_by == "rule",
    )


def admit(
    turn: Turn, record: Analysed, article: Article, choice: Choice, topic: Topic, is_new: bool
) -> None:
    """File an article under a topic. Only an independent one has a say in what that is about."""
    article.topic_id = topic.id
    has_say = article.independent and topic.live
    turn.commit(changes.Admit(article))
    if has_say:
        reading = choice.reading
        turn.commit(
            Learn(
                article.id,
                reading.vector,
                record.text.terms if is_new else b"",
                reading.passages,
                reading.self_contained,
                choice.time,
                is_new and choice.decided_by == "score",
                reading.figures,
                choice.titled if is_new else None,
            )
        )
        if record.meaning:
            linking.plot(turn, article, record.meaning)


def _check_room(turn: Turn, lang: str, name: str) -> None:
    """Known topics never expire, so only refusing more can bound them."""
    known, limit = turn.ledger.known, turn.policy.max_topics
    if (lang, name) not in known and len(known) >= limit:
        raise RejectedError(
            "too_many_topics", f"known topic {name!r} would be past detector.max_topics, {limit}"
        )


def _displace_lender(turn: Turn, article_id: str) -> None:
    """A forgotten article loses its id to a new one, so no removal could find its headline."""
    topic = turn.ledger.topics[turn.ledger.lenders[article_id].topic_id]
    turn.commit(changes.Withdraw(article_id))
    lifecycle.after_loss(turn, topic)


def _advance_clock(turn: Turn, record: Analysed) -> tuple[float | None, float]:
    """Take in an article's date, and close the topics that it outdates.

    Returns the date to publish, and the time at which to place the article.
    """
    ledger, date = turn.ledger, record.published_at
    clock = ledger.clock
    if date is None or (record.date_is_arrival and clock.doubts_arrival(date, ledger.count)):
        return clock.now or None, clock.now
    time = clock.believe(date, record.partition)
    turn.commit(changes.Observe(date, time, record.partition, record.id, record.date_is_arrival))
    if ledger.idle.earliest < clock.now - turn.policy.idle_seconds:
        lifecycle.expire(turn, clock.watermark(ledger.count))
    return date, time


def _start_topic(turn: Turn, record: Analysed, article: Article, choice: Choice) -> Topic:
    topic = lifecycle.new_topic(turn.new_id("topic"), article)
    if record.known_topic is not None:
        topic.known_as, topic.permanent = record.known_topic, True
    turn.commit(changes.Open(topic))
    admit(turn, record, article, choice, topic, is_new=True)
    may_alert = article.independent and _add_to_story(turn, record, choice, topic, seek=True)
    # `topic.new` gives its parent, so joining a storyline needs no `topic.updated`.
    turn.updated_topics.pop(topic.id, None)
    fields = {
        "score": outcomes.rounded(choice.score),
        "keywords": topic.keywords,
        "parent_id": topic.parent_id,
    }
    outcomes.tell_placement(turn, record, article, topic, events.TopicNew, fields)
    if may_alert:
        alerts.alert_if_bursting(turn, topic, record)
    return topic


def _join_topic(
    turn: Turn, record: Analysed, article: Article, choice: Choice, language: Language, topic: Topic
) -> None:
    fields = {
        "score": outcomes.rounded(choice.score),
        "shared_words": language.shared_words(record.text, choice.reading, topic),
        "duplicate_of": choice.original,
    }
    admit(turn, record, article, choice, topic, is_new=True)
    is_due = (article.independent or not topic.headline) and labels.is_due(topic)
    if is_due:
        labels.relabel(turn, topic)
    may_alert = article.independent and _add_to_story(turn, record, choice, topic, seek=is_due)
    outcomes.tell_placement(turn, record, article, topic, events.TopicTracked, fields)
    if article.independent:
        alerts.confirm_if_due(turn, topic)
    if may_alert:
        alerts.alert_if_bursting(turn, topic, record)


def _add_to_story(turn: Turn, record: Analysed, choice: Choice, topic: Topic, seek: bool) -> bool:
    """Add an article to its story's burst, and say whether it may set off an alert.

    With `seek`, look for the topic's storyline first.
    """
    if seek and choice.decided_by == "score":
        language = turn.words.languages[record.text.lang]
        storylines.seek_storyline(turn, topic, language, choice.ranking.candidates)
    return alerts.warm(turn, topic, record, choice)
