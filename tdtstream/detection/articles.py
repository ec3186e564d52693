"""Gives each article its one outcome."""

from typing import Any, Literal

from xxhash import xxh3_64_intdigest

from tdtstream.detection import changes, families, labels, lifecycle, review
from tdtstream.detection.choice import Choice, choose
from tdtstream.detection.engine import Reading
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic
from tdtstream.detection.state import StreamState
from tdtstream.detection.turn import Turn, moment
from tdtstream.errors import RejectedError
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, TermKind, Text

_NUMBER = bytes([TermKind.NUMBER])


def cause_of(state: StreamState, article: Analysed) -> str:
    """What the ids of an article's events derive from.

    A record that has been, or may have been, seen before also takes its place in the stream,
    since its events must not repeat the ids that it gave rise to then.
    """
    forgotten = state.forgotten_until
    if article.id in state.members or (
        forgotten is not None and (article.published_at or 0.0) <= forgotten
    ):
        return f"{article.id}\0{article.fingerprint}\0{state.seq}"
    if forgotten is not None:
        # It may be a forgotten one under a later date, as every resend of an undated record is.
        return f"{article.id}\0{article.fingerprint}\0@{article.published_at}"
    return f"{article.id}\0{article.fingerprint}"


def ban_hash(kind: Literal["id", "url"], value: str | None) -> int:
    return xxh3_64_intdigest(f"{kind}\0{value}".encode()) if value else 0


def has_words(text: Text) -> bool:
    return bool(text.kinds.strip(_NUMBER))


def handle(turn: Turn, article: Analysed) -> None:
    state = turn.state
    member = state.members.get(article.id)
    topic = state.topic_of(member)
    if article.deleted and member and topic:
        lifecycle.remove(turn, member, topic, "deleted")
    elif state.banned and not state.banned.isdisjoint(
        (ban_hash("id", article.id), ban_hash("url", article.url))
    ):
        _skip(turn, article, "taken_down", title="", url=None, source=None, extra=None)
    elif article.deleted:
        _skip(turn, article, "nothing_to_remove")
    elif member and topic and member.fingerprint == article.fingerprint:
        _skip(turn, article, "unchanged")
    elif not has_words(article.text):
        _skip(turn, article, "no_words")
        if topic is None and not (member and member.tagged_by_hand):
            _tell_tags(turn, article)
    elif member and topic:
        _edit(turn, article, member, topic)
    else:
        _place(turn, article)


def _skip(turn: Turn, article: Analysed, reason: str, **overrides: Any) -> None:
    if article.id not in turn.state.members:
        turn.commit(changes.Admit(Member(id=article.id, published_at=article.published_at)))
    turn.emit(events.ArticleSkipped, _describe(turn, article) | overrides | {"reason": reason})


def _place(turn: Turn, article: Analysed) -> None:
    state, text = turn.state, article.text
    if article.known_topic is not None:
        _check_room(turn, state.language(text.lang), article.known_topic)
    time = state.clock.believe(article.published_at, article.partition)
    if article.published_at is not None:
        turn.commit(changes.Observe(article.published_at, article.partition, article.id))
        lifecycle.expire(turn, state.clock.watermark(state.count))

    language = state.language(text.lang)
    reading = language.engine.read(text, turn.policy.scoring)
    choice = choose(language, article, reading, time, turn.policy)
    member = _member(article, reading, choice.by_hand)
    report = changes.Report(
        reading.vector, text.terms, reading.passages, reading.self_contained, time
    )
    if choice.topic is None:
        topic = _start_topic(turn, language, article, member, report, choice)
    else:
        topic = choice.topic
        _join_topic(turn, language, article, member, report, choice, topic)
    if member.serial is not None and not choice.by_hand:
        idle_days = None if choice.topic is None else choice.matches[0].idle_days
        if topic.permanent:
            # It is never taken to be idle, so it says nothing about the stream's pace.
            idle_days = language.engine.usual_idle_days()
        turn.commit(changes.Calibrate(text.lang, idle_days))
        review.after_report(turn, member.serial, topic, choice.matches)


def _check_room(turn: Turn, language: Language, name: str) -> None:
    """Known topics never expire, so only refusing more can bound them."""
    if name not in language.known and len(language.known) >= turn.policy.max_topics:
        raise RejectedError(
            "too_many_topics",
            f"known topic {name!r} would be past detector.max_topics, {turn.policy.max_topics}",
        )


def _start_topic(
    turn: Turn,
    language: Language,
    article: Analysed,
    member: Member,
    report: changes.Report,
    choice: Choice,
) -> Topic:
    member.topic_id = turn.new_id("topic")
    topic = Topic(
        id=member.topic_id,
        lang=article.text.lang,
        headline=article.headline,
        headline_from=article.id,
        keywords=labels.keywords_of(member),
        parent_id=families.find_parent(language, choice.matches, None) or member.topic_id,
        known_as=article.known_topic,
    )
    turn.commit(changes.Open(topic))
    turn.commit(changes.Admit(member, report))
    fields = {
        "score": round(choice.score, 4),
        "keywords": list(topic.keywords),
        "parent_id": topic.parent_id,
    }
    _tell_outcome(turn, article, topic, events.TopicNew, fields)
    _tell_tags(turn, article)
    return topic


def _join_topic(
    turn: Turn,
    language: Language,
    article: Analysed,
    member: Member,
    report: changes.Report,
    choice: Choice,
    topic: Topic,
) -> None:
    member.topic_id = topic.id
    member.original = choice.original.id if choice.original else None
    fields = {
        "score": round(choice.score, 4),
        "shared_words": language.engine.shared_words(article.text, report.vector, topic.live_slot),
        "duplicate_of": member.original,
        "shares": choice.shares,
    }
    has_a_say = choice.original is None and choice.shares is None
    turn.commit(changes.Admit(member, report if has_a_say else None))
    if has_a_say and labels.is_due(topic):
        labels.relabel(turn, topic, families.find_parent(language, choice.matches, topic))
    _tell_outcome(turn, article, topic, events.TopicTracked, fields)
    _tell_tags(turn, article)
    if has_a_say:
        lifecycle.announce(turn, topic)


def _edit(turn: Turn, article: Analysed, old: Member, topic: Topic) -> None:
    """The article stays in its topic, with the same standing unless it has ceased to be a copy."""
    state = turn.state
    language = state.languages[topic.lang]
    reading = language.engine.read(article.text, turn.policy.scoring, replaces=old.serial)
    member = _member(article, reading, old.placed_by_hand)
    member.topic_id, member.tagged_by_hand = topic.id, old.tagged_by_hand
    copied = language.reports.get(reading.original)
    still_a_copy = copied is not None and copied.id == old.original
    report = None
    if topic.slot is None or still_a_copy:
        member.original = old.original
    elif old.serial is not None or old.original is not None:
        time = state.clock.believe(article.published_at, article.partition)
        report = changes.Report(reading.vector, b"", reading.passages, reading.self_contained, time)
    turn.commit(changes.Admit(member, report))
    labels.relabel(turn, topic)
    _tell_outcome(turn, article, topic, events.ArticleUpdated, {})
    if not member.tagged_by_hand:
        _tell_tags(turn, article)
    if report is not None:
        lifecycle.announce(turn, topic)


def _member(article: Analysed, reading: Reading, placed_by_hand: bool) -> Member:
    return Member(
        id=article.id,
        published_at=article.published_at,
        fingerprint=article.fingerprint,
        headline=article.headline,
        source=article.source,
        url_hash=ban_hash("url", article.url),
        key_terms=reading.key_terms,
        key_words=reading.key_words,
        placed_by_hand=placed_by_hand,
    )


def _describe(turn: Turn, article: Analysed) -> dict[str, Any]:
    date = article.published_at
    return {
        "article_id": article.id,
        "title": article.title,
        "url": article.url,
        "source": article.source,
        "lang": article.text.lang,
        "published_at": moment(turn.state.clock.now if date is None else date),
        "extra": article.extra,
    }


def _tell_outcome(
    turn: Turn,
    article: Analysed,
    topic: Topic,
    kind: type[events.Placement],
    fields: dict[str, Any],
) -> None:
    fields["opening"] = None if article.title else article.headline
    turn.emit_about(topic, kind, _describe(turn, article) | fields)


def _tell_tags(turn: Turn, article: Analysed) -> None:
    if (tagging := article.tagging) is not None:
        fields = {"tags": tagging.tags, "keywords": tagging.keywords, "model": tagging.model}
        turn.emit(events.ArticleTagged, {"article_id": article.id, **fields})
