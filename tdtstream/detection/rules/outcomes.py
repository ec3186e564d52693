"""The events that say what became of an article."""

from typing import Any

from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import watches
from tdtstream.detection.rules.turn import Turn, moment
from tdtstream.records import events
from tdtstream.records.analysed import Analysed, Tagging


def describe(turn: Turn, record: Analysed, date: float | None) -> dict[str, Any]:
    """The fields that every outcome has."""
    return {
        "article_id": record.id,
        "title": record.title,
        "url": record.url,
        "source": record.source,
        "lang": record.text.lang,
        "published_at": moment(turn.ledger.clock.now if date is None else date),
        "extra": record.extra,
    }


def tell_placement(
    turn: Turn,
    record: Analysed,
    article: Article,
    topic: Topic,
    kind: type[events.Placement],
    fields: dict[str, Any],
) -> None:
    """Say which topic the article is in, then what its tags are, and which watches it matches."""
    fields |= describe(turn, record, article.published_at or 0.0)
    fields["opening"] = None if record.title else record.headline
    fields["shares"], fields["given_id"] = article.shares, article.given_id
    turn.emit_about(topic, kind, fields)
    if record.tagging is not None and not article.tagged_by_hand:
        tell_tags(turn, record.id, record.tagging)
    if turn.common.watches.by_name:
        watches.tell_matches(turn, record, article, topic.id, kind is events.ArticleUpdated)


def tell_tags(turn: Turn, article_id: str, tagging: Tagging) -> None:
    fields = {"tags": tagging.tags, "keywords": tagging.keywords, "model": tagging.model}
    turn.emit(events.ArticleTagged, {"article_id": article_id, **fields})


def rounded(score: float) -> float:
    # `round(score, 4)` would take a long way round, through decimal digits.
    return round(score * 1e4) / 1e4
