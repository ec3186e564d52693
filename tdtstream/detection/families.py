"""Gathers related topics under one parent: an earthquake, its rescue and its inquiry."""

from collections.abc import Sequence

from tdtstream.detection.engine import Match
from tdtstream.detection.language import Language
from tdtstream.detection.model import Topic

#: Kinship is a cosine, raised by the size of the family and lowered by days apart.
MIN_KINSHIP = 0.2
SIZE_POWER, DAYS_POWER = 0.15, -0.3


def find_parent(language: Language, matches: Sequence[Match], topic: Topic | None) -> str | None:
    """The family, of those near an article, for its `topic`, or for the one that it will open.

    A topic that has relatives already keeps its parent, so that parents' ids stay stable.
    """
    if topic is not None and language.family_sizes[topic.parent_id] > topic.size:
        return None
    parent_id, best = None, MIN_KINSHIP
    for match in matches:
        other = language.topics.get(match.slot)
        if other is None or other is topic:
            continue
        if topic is None:
            cosine = match.cosine
        else:
            cosine = language.engine.topic_cosine(topic.live_slot, match.slot)
        family_size = language.family_sizes[other.parent_id]
        kinship = cosine * family_size**SIZE_POWER * (1 + match.idle_days) ** DAYS_POWER
        if kinship > best:
            parent_id, best = other.parent_id, kinship
    return parent_id
