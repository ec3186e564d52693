"""The events that say what became of an article."""

from typing import Any

from tdtstream.detection.state.model import Topic
from tdtstream.detection.turn import Turn, moment
from tdtstream.records import events
from tdtstream.records.analysed import Analysed


def describe(turn: Turn, article: Analysed) -> dict[str, Any]:
    """The fields that every outcome has."""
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


def tell_placement(
    turn: Turn,
    article: Analysed,
    topic: Topic,
    kind: type[events.Placement],
    fields: dict[str, Any],
) -> None:
    """Say which topic the article is in, and then what its tags are."""
    fields |= describe(turn, article)
    fields["opening"] = None if article.title else article.headline
    turn.emit_about(topic, kind, fields)
    tell_tags(turn, article)


def tell_tags(turn: Turn, article: Analysed) -> None:
    tagging = article.tagging
    if tagging is not None and not turn.state.members[article.id].tagged_by_hand:
        fields = {"tags": tagging.tags, "keywords": tagging.keywords, "model": tagging.model}
        turn.emit(events.ArticleTagged, {"article_id": article.id, **fields})


def rounded(score: float) -> float:
    # `round(score, 4)` would take a long way round, through decimal digits.
    return round(score * 1e4) / 1e4
