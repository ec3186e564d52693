"""Bursts grow, and alerts are noted."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.stream import Ledger


def warm(ledger: Ledger, change: changes.Warm) -> None:
    topic, scale = ledger.topics[change.topic_id], ledger.scale
    storyline = ledger.storylines.get(topic.parent_id)
    scale.count(change.source)
    for story in (topic, storyline) if storyline else (topic,):
        story.burst.warm(change.weight, change.time, ledger.count)
        if story.burst.level or story.burst.peak:
            importance = scale.follow(story.burst, is_whole_story=story is (storyline or topic))
            story.importance = max(story.importance, importance)


def alert(ledger: Ledger, change: changes.Alert) -> None:
    topic = ledger.topics[change.topic_id]
    ledger.burst_of(topic).alerted = change.importance
    ledger.scale.overdraft += 1
    topic.importance = max(topic.importance, change.importance)
