"""Gives each article its one outcome."""

from typing import Any, Literal

from xxhash import xxh3_64_intdigest

from tdtstream.detection import changes, labels, lifecycle, review
from tdtstream.detection.choice import Choice, choose
from tdtstream.detection.engine import Reading
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic
from tdtstream.detection.state import StreamState
from tdtstream.detection.turn import Turn, moment
from tdtstream.errors import RejectedError
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, Tagging, TermKind, Text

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
        if topic is None and article.tagging:
            _tell_tags(turn, article, article.tagging)
    elif member and topic:
        _edit(turn, article, member, topic)
    else:
        _place(turn, article)


def _skip(turn: Turn, article: Analysed, reason: str, **overrides: Any) -> None:
    if article.id not in turn.state.members:
        turn.commit(changes.Admit(Member(id=article.id, published_at=article.published_at)))
    turn.emit(events.ArticleSkipped, _describe(turn, article) | overrides | {"reason": reason})


def _place(turn: Turn, article: Analysed) -> None:
    text = article.text
    language = turn.state.language(text.lang)
    if article.known_topic is not None:
        _check_room(turn, language, article.known_topic)
    time = _advance_clock(turn, article)

    reading = language.engine.read(text, time, turn.policy.scoring)
    choice = choose(language, article, reading, time, turn.policy)
    member = _member(article, reading, choice.by_hand)
    scored = not choice.by_hand
    report = changes.Report(
        reading.vector, text.terms, reading.passages, reading.self_contained, time, scored
    )
    topic = choice.topic
    if topic is None:
        parent_id = language.find_parent(reading) if scored else None
        topic = _start_topic(turn, article, member, report, choice, parent_id)
    else:
        _join_topic(turn, article, member, report, choice, topic, reading)
    if scored and member.serial is not None:
        review.after_report(turn, turn.state.languages[text.lang], reading, member.serial, topic)


def _advance_clock(turn: Turn, article: Analysed) -> float:
    """Take in an article's date, close the topics that it outdates, and return its time."""
    state, date = turn.state, article.published_at
    time = state.clock.believe(date, article.partition)
    if date is not None:
        turn.commit(changes.Observe(date, time, article.partition, article.id))
        if state.clock.now - state.idle.earliest > turn.policy.idle_seconds:
            lifecycle.expire(turn, state.clock.watermark(state.count))
    return time


def _check_room(turn: Turn, language: Language, name: str) -> None:
    """Known topics never expire, so only refusing more can bound them."""
    if name not in language.known and len(language.known) >= turn.policy.max_topics:
        raise RejectedError(
            "too_many_topics",
            f"known topic {name!r} would be past detector.max_topics, {turn.policy.max_topics}",
        )


def _start_topic(
    turn: Turn,
    article: Analysed,
    member: Member,
    report: changes.Report,
    choice: Choice,
    parent_id: str | None,
) -> Topic:
    member.topic_id = topic_id = turn.new_id("topic")
    topic = lifecycle.new_topic(topic_id, article.text.lang, member, parent_id or topic_id)
    if article.known_topic is not None:
        topic.known_as, topic.permanent = article.known_topic, True
    turn.commit(changes.Open(topic))
    turn.commit(changes.Admit(member, report))
    fields = _describe(turn, article)
    fields["score"], fields["keywords"] = _rounded(choice.score), topic.keywords.copy()
    fields["parent_id"] = topic.parent_id
    _tell_outcome(turn, article, topic, events.TopicNew, fields)
    return topic


def _join_topic(
    turn: Turn,
    article: Analysed,
    member: Member,
    report: changes.Report,
    choice: Choice,
    topic: Topic,
    reading: Reading,
) -> None:
    language, slot = turn.state.languages[topic.lang], topic.live_slot
    member.topic_id = topic.id
    member.original = choice.original.id if choice.original else None
    fields = _describe(turn, article)
    fields["shared_words"] = language.engine.shared_words(article.text, reading.vector, slot)
    fields["score"], fields["shares"] = _rounded(choice.score), choice.shares
    fields["duplicate_of"] = member.original
    has_a_say = choice.original is None and choice.shares is None
    turn.commit(changes.Admit(member, report if has_a_say else None))
    if has_a_say and labels.is_due(topic):
        labels.relabel(turn, topic, language.find_parent(reading, slot) if report.scored else None)
    _tell_outcome(turn, article, topic, events.TopicTracked, fields)
    if has_a_say:
        lifecycle.announce(turn, topic)


def _edit(turn: Turn, article: Analysed, old: Member, topic: Topic) -> None:
    """The article stays in its topic, with the same standing unless it has ceased to be a copy."""
    state = turn.state
    language = state.languages[topic.lang]
    time = state.clock.believe(article.published_at, article.partition)
    reading = language.engine.read(article.text, time, turn.policy.scoring, replaces=old.serial)
    member = _member(article, reading, old.placed_by_hand)
    member.topic_id, member.tagged_by_hand = topic.id, old.tagged_by_hand
    copied = language.reports.get(reading.original)
    still_a_copy = copied is not None and copied.id == old.original
    report = None
    if topic.slot is None or still_a_copy:
        member.original = old.original
    elif old.serial is not None or old.original is not None:
        report = changes.Report(
            reading.vector, b"", reading.passages, reading.self_contained, time, scored=False
        )
    turn.commit(changes.Admit(member, report))
    labels.relabel(turn, topic)
    _tell_outcome(turn, article, topic, events.ArticleUpdated, _describe(turn, article))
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
    turn.emit_about(topic, kind, fields)
    if article.tagging:
        _tell_tags(turn, article, article.tagging)


def _tell_tags(turn: Turn, article: Analysed, tagging: Tagging) -> None:
    if not turn.state.members[article.id].tagged_by_hand:
        fields = {"tags": tagging.tags, "keywords": tagging.keywords, "model": tagging.model}
        turn.emit(events.ArticleTagged, {"article_id": article.id, **fields})


def _rounded(score: float) -> float:
    # The same as `round(score, 4)`, which takes a long way round through decimal digits.
    return round(score * 1e4) / 1e4
