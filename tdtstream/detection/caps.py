"""Keeps a stream's state within its limits, by evicting topics and forgetting articles."""

from tdtstream.detection import lifecycle
from tdtstream.detection.lifecycle import MAX_CLOSINGS
from tdtstream.detection.state import changes
from tdtstream.detection.state.language import Language
from tdtstream.detection.turn import Turn

#: An article is forgotten once this many times `max_articles` edits have come after it.
_EDITS_PER_ARTICLE = 4


def enforce(turn: Turn) -> None:
    state, policy = turn.state, turn.policy
    if len(state.topics) > policy.max_topics:
        for _ in range(min(len(state.idle) - policy.max_topics, MAX_CLOSINGS)):
            lifecycle.close(turn, state.idle.most_expendable(), "evicted")
    if len(state.members) > policy.max_articles:
        for _ in range(min(len(state.members) - policy.max_articles, MAX_CLOSINGS)):
            _forget_oldest(turn)


def enforce_after_edit(turn: Turn, language: Language) -> None:
    """Each edit leaves a gap in the engine, which lasts until all older reports have gone."""
    if language.engine.overhang() > _EDITS_PER_ARTICLE * turn.policy.max_articles:
        _forget_oldest(turn)


def _forget_oldest(turn: Turn) -> None:
    topic = turn.state.topic_of(next(iter(turn.state.members.values())))
    if topic and topic.slot is not None and len(topic.articles) == 1 and not topic.permanent:
        lifecycle.close(turn, topic, "evicted")
    turn.commit(changes.Forget())
    turn.forgotten += 1
