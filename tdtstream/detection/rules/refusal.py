"""The checks that commands share. Each command makes all its checks before it changes anything."""

from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.detection.ledger.stream import Ledger


class RefusedError(Exception):
    """Its message becomes the `reason` of a ``command.rejected``."""


def live_topic(ledger: Ledger, topic_id: str) -> Topic:
    topic = ledger.topics.get(topic_id)
    if topic is None or not topic.live:
        raise RefusedError(f"topic {topic_id} is not live")
    return topic


def held_topic(ledger: Ledger, topic_id: str) -> Topic:
    if topic_id not in ledger.topics:
        raise RefusedError(f"topic {topic_id} is unknown, or closed long ago")
    return ledger.topics[topic_id]


def held_storyline(ledger: Ledger, parent_id: str) -> Storyline:
    if parent_id not in ledger.storylines:
        raise RefusedError(f"storyline {parent_id} is unknown, or closed long ago")
    return ledger.storylines[parent_id]


def placed_article(ledger: Ledger, article_id: str) -> Article:
    article = ledger.articles.get(article_id)
    if article is None or not article.topic_id:
        raise RefusedError(f"article {article_id} is in no topic, or has been forgotten")
    return article
