"""Keeps a stream within its limits, by evicting topics and forgetting articles and terms."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.rules import lifecycle
from tdtstream.detection.rules.lifecycle import MAX_CLOSINGS
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.changes import Prune

#: An article is forgotten once this many times `max_articles` edits have come after it.
_EDITS_PER_ARTICLE = 4
#: The vocabulary is looked at once in this many articles.
_VOCABULARY_INTERVAL = 8


def enforce(turn: Turn) -> None:
    ledger, policy = turn.ledger, turn.policy
    if len(ledger.topics) > policy.max_topics:
        for _ in range(min(len(ledger.idle) - policy.max_topics, MAX_CLOSINGS)):
            lifecycle.close(turn, ledger.idle.most_expendable(), "evicted")
    if len(ledger.articles) > policy.max_articles:
        for _ in range(min(len(ledger.articles) - policy.max_articles, MAX_CLOSINGS)):
            _forget_oldest(turn)
    if ledger.count % _VOCABULARY_INTERVAL == 0:
        for lang, language in turn.words.languages.items():
            if language.engine.vocabulary() > policy.max_vocabulary:
                turn.commit(Prune(lang, keep=policy.max_vocabulary // 2))


def enforce_after_edit(turn: Turn, lang: str) -> None:
    """Each edit leaves a gap in the engine, which lasts until all older articles have gone."""
    if turn.words.language(lang).engine.overhang() > _EDITS_PER_ARTICLE * turn.policy.max_articles:
        _forget_oldest(turn)


def _forget_oldest(turn: Turn) -> None:
    topic = turn.ledger.topics.get(next(iter(turn.ledger.articles.values())).topic_id)
    if topic and topic.live and len(topic.articles) == 1 and not topic.permanent:
        lifecycle.close(turn, topic, "evicted")
    turn.commit(changes.Forget(turn.policy.max_ids))
    if topic:
        lifecycle.drop_if_spent(turn, topic)
