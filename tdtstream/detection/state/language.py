"""Ties the topics and articles of one language to their slots and serials in its engine."""

from collections.abc import Iterable

from xxhash import xxh3_64_intdigest

from tdtstream.detection.engine import Engine, Reading
from tdtstream.detection.state.model import Member, Topic


class Language:
    def __init__(
        self, engine: Engine, topics: Iterable[Topic] = (), reports: Iterable[Member] = ()
    ) -> None:
        self.engine = engine
        self.topics = {topic.slot: topic for topic in topics if topic.slot is not None}
        self.reports = {member.serial: member for member in reports if member.serial is not None}
        self.known = {t.known_as: t for t in self.topics.values() if t.known_as is not None}
        self.followed = {topic.id: topic for topic in self.topics.values() if topic.followed}
        slots = range(max(self.topics, default=0))
        self._free_slots = [slot for slot in slots if slot not in self.topics]

    def open(self, topic: Topic, seeds: tuple[bytes, ...]) -> None:
        topic.slot = self._free_slots.pop() if self._free_slots else len(self.topics)
        self.topics[topic.slot] = topic
        self.engine.open(topic.slot, topic.permanent, _family_key(topic))
        for seed in seeds:
            self.engine.seed(topic.slot, seed)
        if topic.known_as is not None:
            self.known[topic.known_as] = topic
        elif topic.permanent:
            self.followed[topic.id] = topic
            self.engine.watch(topic.slot)

    def close(self, topic: Topic) -> None:
        slot = topic.live_slot
        self.engine.close(slot)
        del self.topics[slot]
        self._free_slots.append(slot)
        if topic.known_as is not None:
            del self.known[topic.known_as]
        elif topic.permanent:
            del self.followed[topic.id]
        topic.slot = None

    def adopt(self, topic: Topic, parent_id: str) -> None:
        topic.parent_id = parent_id
        self.engine.adopt(topic.live_slot, _family_key(topic))

    def find_parent(self, reading: Reading, slot: int = -1) -> str | None:
        """The family near an article for the topic in `slot`, or for one that it will open."""
        relative = self.engine.closest_relative(reading.nearby, slot)
        return self.topics[relative].parent_id if relative >= 0 else None

    def retire(self, member: Member) -> None:
        """Drop an article's vector, but leave what it gave to its topic."""
        if member.serial is not None:
            self.engine.retire(member.serial)
            del self.reports[member.serial]
            member.serial = None

    def withdraw(self, member: Member) -> None:
        """Drop an article's vector, and all that it gave."""
        if member.serial is not None:
            self.engine.withdraw(member.serial)
            del self.reports[member.serial]
            member.serial = None


def _family_key(topic: Topic) -> int:
    """Positive, as the engine's tables need."""
    return xxh3_64_intdigest(topic.parent_id.encode()) >> 2 | 1 << 62
