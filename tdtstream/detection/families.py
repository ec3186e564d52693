"""Gathers related topics under one parent: an earthquake, its rescue and its inquiry."""

from collections.abc import Sequence

from tdtstream.detection.engine import Match
from tdtstream.detection.language import Language
from tdtstream.detection.model import Topic

#: Kinship is a cosine, raised by the size of the family and lowered by days apart.
MIN_KINSHIP = 0.3
SIZE_POWER, DAYS_POWER = 0.15, -0.1
#: Articles past this many add nothing, or a large family would draw in whatever came near.
MAX_SIZE = 100
_MIN_COSINE = MIN_KINSHIP / MAX_SIZE**SIZE_POWER


def find_parent(language: Language, matches: Sequence[Match], topic: Topic | None) -> str | None:
    """The family, of those near an article, for its `topic`, or for the one that it will open.

    A topic that has relatives already keeps its parent, so that parents' ids stay stable.
    """
    if topic is not None and language.family_sizes[topic.parent_id] > topic.size:
        return None
    near = [(match, language.topics.get(match.slot)) for match in matches]
    parents = [other.parent_id for _, other in near if other is not None]
    parent_id, best = None, MIN_KINSHIP
    for match, other in near:
        if other is None or other is topic:
            continue
        if topic is None:
            cosine = match.cosine
        else:
            cosine = language.engine.topic_cosine(topic.live_slot, match.slot)
        if cosine < _MIN_COSINE:
            continue
        # One stray member does not speak for its family, or families would chain on and on.
        several = parents.count(other.parent_id) > 1
        size = min(language.family_sizes[other.parent_id] if several else other.size, MAX_SIZE)
        kinship = cosine * size**SIZE_POWER * (1 + match.idle_days) ** DAYS_POWER
        if kinship > best:
            parent_id, best = other.parent_id, kinship
    return parent_id
