"""Gives each article its one outcome."""

from array import array
from typing import Any, Literal

from xxhash import xxh3_64_intdigest

from tdtstream.detection import changes, labels, lifecycle, review
from tdtstream.detection.choice import Choice, choose
from tdtstream.detection.engine import Engine, Reading
from tdtstream.detection.model import Member, Topic
from tdtstream.detection.state import StreamState
from tdtstream.detection.turn import Turn, moment
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, TermKind, Text

_NUMBER = bytes([TermKind.NUMBER])


def cause_of(state: StreamState, article: Analysed) -> str:
    """What the ids of an article's events derive from.

    A record that has been, or may have been, seen before also takes its place in the stream,
    since its events must not repeat the ids that it gave rise to then.
    """
    cause = f"{article.id}\0{article.fingerprint}"
    forgotten = state.forgotten_until
    if article.id in state.members or (
        forgotten is not None and (article.published_at or 0.0) <= forgotten
    ):
        return f"{cause}\0{state.seq}"
    return cause


def ban_hash(kind: Literal["id", "url"], value: str | None) -> int:
    return xxh3_64_intdigest(f"{kind}\0{value}".encode()) if value else 0


def has_words(text: Text) -> bool:
    return bool(text.kinds.strip(_NUMBER))


def handle(turn: Turn, article: Analysed) -> None:
    state = turn.state
    member = state.members.get(article.id)
    topic = state.topic_of(member)
    if state.banned and not state.banned.isdisjoint(
        (ban_hash("id", article.id), ban_hash("url", article.url))
    ):
        _skip(turn, article, "taken_down", title="", url=None, source=None, extra=None)
    elif article.deleted:
        if member and topic:
            lifecycle.remove(turn, member, topic, "deleted")
        else:
            _skip(turn, article, "nothing_to_remove")
    elif member and topic and member.fingerprint == article.fingerprint:
        _skip(turn, article, "unchanged")
    elif not has_words(article.text):
        _skip(turn, article, "no_words")
        if topic is None:
            _tell_tags(turn, article)
    elif member and topic:
        _edit(turn, article, member, topic)
    else:
        _place(turn, article)


def _skip(turn: Turn, article: Analysed, reason: str, **overrides: Any) -> None:
    if article.id not in turn.state.members:
        turn.commit(changes.Admit(Member(id=article.id, published_at=article.published_at)))
    turn.emit(events.ArticleSkipped, reason=reason, **(_describe(turn, article) | overrides))


def _place(turn: Turn, article: Analysed) -> None:
    state, text = turn.state, article.text
    time = state.clock.believe(article.published_at, article.partition)
    if article.published_at is not None:
        turn.commit(changes.Observe(article.published_at, article.partition, article.id))
        lifecycle.expire(turn, state.clock.watermark(state.count))

    language = state.language(text.lang)
    reading = language.engine.read(text)
    choice = choose(language, article, reading, time, turn.settings)
    words = text.words()
    member = _member(language.engine, article, reading, words)
    member.placed_by_hand = choice.topic is not None and not choice.matches and not choice.original
    if choice.topic is None:
        _start_topic(turn, article, member, _report(reading, time), choice)
    else:
        shared = language.engine.telling_terms(text, reading.vector, choice.topic.live_slot)
        shared_words = labels.distinct(words[i] for i in shared)
        _join_topic(turn, article, member, _report(reading, time), choice, shared_words)
    if article.known_topic is None and choice.original is None:
        turn.commit(changes.Calibrate(text.lang, choice.score, choice.topic is not None))
    review.look_back(turn, member)


def _start_topic(
    turn: Turn, article: Analysed, member: Member, report: changes.Report, choice: Choice
) -> None:
    member.topic_id = turn.new_id("topic")
    member.placed_by_hand = article.known_topic is not None
    topic = Topic(
        id=member.topic_id,
        lang=article.text.lang,
        headline=article.headline,
        headline_from=article.id,
        keywords=labels.distinct(member.key_words.split("\n") if member.key_words else ()),
        parent_id=member.topic_id,
        known_as=article.known_topic,
    )
    turn.commit(changes.Open(topic))
    turn.commit(changes.Admit(member, report))
    turn.emit_about(
        topic,
        events.TopicNew,
        score=round(choice.score, 4) if choice.matches else 0.0,
        keywords=list(topic.keywords),
        parent_id=topic.parent_id,
        opening=None if article.title else article.headline,
        **_describe(turn, article),
    )
    _tell_tags(turn, article)


def _join_topic(
    turn: Turn,
    article: Analysed,
    member: Member,
    report: changes.Report,
    choice: Choice,
    shared_words: list[str],
) -> None:
    topic = choice.topic
    assert topic is not None
    member.topic_id = topic.id
    member.original = choice.original.id if choice.original else None
    turn.commit(changes.Admit(member, None if choice.original else report))
    if labels.is_due(topic):
        labels.relabel(turn, topic)
    turn.emit_about(
        topic,
        events.TopicTracked,
        score=round(choice.score, 4),
        shared_words=shared_words,
        duplicate_of=member.original,
        opening=None if article.title else article.headline,
        **_describe(turn, article),
    )
    _tell_tags(turn, article)
    if choice.original is None:
        lifecycle.announce(turn, topic)


def _edit(turn: Turn, article: Analysed, old: Member, topic: Topic) -> None:
    """The article stays in its topic, at least until re-estimation looks at it."""
    state = turn.state
    language = state.languages[topic.lang]
    reading = language.engine.read(article.text, -1 if old.serial is None else old.serial)
    member = _member(language.engine, article, reading, article.text.words())
    member.topic_id = topic.id
    member.placed_by_hand, member.tagged_by_hand = old.placed_by_hand, old.tagged_by_hand
    copied = language.reports.get(reading.original)
    if topic.slot is None or (copied is not None and copied.id == old.original):
        member.original, report = old.original, None
    else:
        report = _report(reading, state.clock.believe(article.published_at, article.partition))
    turn.commit(changes.Admit(member, report))
    labels.relabel(turn, topic)
    turn.emit_about(
        topic,
        events.ArticleUpdated,
        opening=None if article.title else article.headline,
        **_describe(turn, article),
    )
    if not member.tagged_by_hand:
        _tell_tags(turn, article)
    if report is not None:
        lifecycle.announce(turn, topic)
        review.look_back(turn, member)


def _member(engine: Engine, article: Analysed, reading: Reading, words: list[str]) -> Member:
    terms = memoryview(article.text.terms).cast("I")
    telling = engine.telling_terms(article.text, reading.vector)
    return Member(
        id=article.id,
        published_at=article.published_at,
        fingerprint=article.fingerprint,
        headline=article.headline,
        source=article.source,
        url_hash=ban_hash("url", article.url),
        key_terms=array("I", [terms[i] for i in telling]).tobytes(),
        key_words="\n".join([words[i] for i in telling]),
    )


def _report(reading: Reading, time: float) -> changes.Report:
    return changes.Report(reading.vector.tobytes(), reading.passages, reading.self_contained, time)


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


def _tell_tags(turn: Turn, article: Analysed) -> None:
    if (tagging := article.tagging) is not None:
        turn.emit(
            events.ArticleTagged,
            article_id=article.id,
            tags=tagging.tags,
            keywords=tagging.keywords,
            model=tagging.model,
        )
