"""Keeps a topic's size, period, languages and sources in step with its articles."""

from sys import intern

from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.ledger.stream import Ledger

#: A topic that never closes would otherwise gather sources for ever.
MAX_COUNTED_SOURCES = 10_000


def move(ledger: Ledger, article: Article, source: Topic, into: Topic, by_hand: bool) -> None:
    leave(article, source)
    for listener in ledger.listeners:
        listener.moved(article, into)
    article.placed_by_hand |= by_hand
    into.shaped_by_hand |= by_hand
    enter(ledger, article, into)


def enter(ledger: Ledger, article: Article, topic: Topic) -> None:
    # A decoded article has its own copies of these strings, so sharing them saves memory.
    article.topic_id, article.lang = topic.id, intern(article.lang)
    topic.articles[article.id] = None
    count(article, topic, 1)
    if (date := article.published_at) is not None:
        if date < topic.first_at:
            topic.first_at = date
        if date > topic.last_at:
            topic.last_at = date
    if topic.live:
        ledger.idle.touch(topic, ledger.clock.now)


def leave(article: Article, topic: Topic) -> None:
    del topic.articles[article.id]
    count(article, topic, -1)
    topic.period_is_stale |= article.published_at in (topic.first_at, topic.last_at)


def count(article: Article, topic: Topic, change: int) -> None:
    topic.size += change
    tally(topic.languages, article.lang, change)
    if article.independent:
        tally(topic.sources, article.source or "", change)


def tally(counts: dict[str, int], key: str, change: int) -> None:
    total = counts.get(key, 0) + change
    if total <= 0:
        counts.pop(key, None)
    elif len(counts) < MAX_COUNTED_SOURCES or key in counts:
        counts[key] = total
