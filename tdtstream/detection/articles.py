"""Sorts each article into a removal, a resend, an edit or a new one, and gives it one outcome."""

from typing import Any

from tdtstream.detection import caps, labels, lifecycle, outcomes, placing
from tdtstream.detection.identity import ban_hash
from tdtstream.detection.state import changes
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, TermKind, Text

_NUMBER = bytes([TermKind.NUMBER])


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
        if topic is None:
            outcomes.tell_tags(turn, article)
    elif member and topic:
        _edit(turn, article, member, topic)
    else:
        placing.place(turn, article)


def has_words(text: Text) -> bool:
    """Whether it has any term that is not a number."""
    return bool(text.kinds.strip(_NUMBER))


def _skip(turn: Turn, article: Analysed, reason: str, **overrides: Any) -> None:
    if article.id not in turn.state.members:
        url_hash = ban_hash("url", article.url)
        member = Member(id=article.id, published_at=article.published_at, url_hash=url_hash)
        turn.commit(changes.Admit(member))
    fields = outcomes.describe(turn, article) | overrides | {"reason": reason}
    turn.emit(events.ArticleSkipped, fields)


def _edit(turn: Turn, article: Analysed, old: Member, topic: Topic) -> None:
    """The article stays in its topic, with the same standing unless it has ceased to be a copy."""
    language = turn.state.languages[topic.lang]
    time = turn.state.clock.believe(article.published_at, article.partition)
    reading = language.engine.read(article.text, time, turn.policy.scoring, replaces=old.serial)
    member = placing.member_of(article, reading, topic.id, old.placed_by_hand)
    member.tagged_by_hand = old.tagged_by_hand
    copied = language.reports.get(reading.original)
    still_a_copy = copied is not None and copied.id == old.original
    report = None
    if topic.slot is None or still_a_copy:
        member.original = old.original
    elif old.serial is not None or old.original is not None:
        report = placing.report_of(reading, terms=b"", scored=False)
    turn.commit(changes.Admit(member, report))
    labels.relabel(turn, topic)
    outcomes.tell_placement(turn, article, topic, events.ArticleUpdated, {})
    if report is not None:
        lifecycle.announce(turn, topic)
        caps.enforce_after_edit(turn, language)
