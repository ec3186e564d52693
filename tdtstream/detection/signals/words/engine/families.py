"""Gathers related topics under one parent: an earthquake, its rescue and its inquiry."""

import numpy as np

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.structure import topic_cosine
from tdtstream.jit import kernel

#: Kinship is a cosine, raised by the size of the family and lowered by days apart.
MIN_KINSHIP = 0.3
SIZE_POWER, DAYS_POWER = 0.15, -0.1
#: Articles past this many add nothing, or a large family would draw in whatever came near.
MAX_SIZE = 100
_MIN_COSINE = MIN_KINSHIP / MAX_SIZE**SIZE_POWER


@kernel
def closest_relative(memory: Memory, nearby: bytes, slot: int) -> int:
    """Of the topics `nearby` an article, the one whose family the article's topic should join.

    `slot` is -1 for a topic that the article is about to open, and so is the answer "none".
    A topic that has relatives already keeps them, so that parents' ids stay stable.
    """
    candidates, topics = np.frombuffer(nearby, CANDIDATE), memory.topics
    if slot >= 0 and _size(memory, topics[slot]["family"]) > topics[slot]["size"]:
        return -1
    relative, best = -1, MIN_KINSHIP
    for candidate in candidates:
        if candidate["slot"] == slot:
            continue
        cosine = candidate["cosine"] if slot < 0 else topic_cosine(memory, slot, candidate["slot"])
        if cosine < _MIN_COSINE:
            continue
        # One stray member does not speak for its family, or families would chain on and on.
        other, members = topics[candidate["slot"]], 0
        for each in candidates:
            members += topics[each["slot"]]["family"] == other["family"]
        size = min(_size(memory, other["family"]) if members > 1 else other["size"], MAX_SIZE)
        kinship = cosine * size**SIZE_POWER * (1 + candidate["idle_days"]) ** DAYS_POWER
        if kinship > best:
            relative, best = candidate["slot"], kinship
    return relative


@kernel
def adopt(memory: Memory, slot: int, family: int) -> None:
    topic = memory.topics[slot]
    resize(memory, topic["family"], -topic["size"])
    topic["family"] = family
    resize(memory, family, topic["size"])


@kernel
def resize(memory: Memory, family: int, change: int) -> None:
    if table.is_crowded(memory.families, memory.family_count + 1):
        for each in memory.families:
            each["key"] *= each["size"] > 0
        memory.families, memory.family_count = table.build(memory.families, 1)
    row, is_new = table.claim(memory.families, family)
    memory.family_count += is_new
    memory.families[row]["size"] += change


@kernel
def _size(memory: Memory, family: int) -> int:
    return int(memory.families[table.find(memory.families, family)]["size"])
