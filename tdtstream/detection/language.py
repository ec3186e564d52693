"""Ties the topics and articles of one language to their slots and serials in its engine."""

from collections import Counter
from collections.abc import Iterable

from tdtstream.detection.engine import Engine
from tdtstream.detection.model import Member, Topic


class Language:
    def __init__(
        self, engine: Engine, topics: Iterable[Topic] = (), reports: Iterable[Member] = ()
    ) -> None:
        self.engine = engine
        self.topics = {topic.slot: topic for topic in topics if topic.slot is not None}
        self.reports = {member.serial: member for member in reports if member.serial is not None}
        self.known = {t.known_as: t for t in self.topics.values() if t.known_as is not None}
        self.followed = {topic.id: topic for topic in self.topics.values() if topic.followed}
        #: The articles in the live topics of each parent.
        self.family_sizes: Counter[str] = Counter()
        for topic in self.topics.values():
            self._count(topic, topic.size)
        slots = range(max(self.topics, default=0))
        self._free_slots = [slot for slot in slots if slot not in self.topics]

    def open(self, topic: Topic, seeds: tuple[bytes, ...]) -> None:
        topic.slot = self._free_slots.pop() if self._free_slots else len(self.topics)
        self.topics[topic.slot] = topic
        self.engine.open(topic.slot, topic.permanent)
        for seed in seeds:
            self.engine.seed(topic.slot, seed)
        if topic.known_as is not None:
            self.known[topic.known_as] = topic
        if topic.followed:
            self.followed[topic.id] = topic
            self.engine.watch(topic.slot)

    def close(self, topic: Topic) -> None:
        slot = topic.live_slot
        self.engine.close(slot)
        del self.topics[slot]
        self._free_slots.append(slot)
        if topic.known_as is not None:
            del self.known[topic.known_as]
        self.followed.pop(topic.id, None)
        self._count(topic, -topic.size)
        topic.slot = None

    def resize(self, topic: Topic, change: int) -> None:
        topic.size += change
        if topic.slot is not None:
            self._count(topic, change)

    def adopt(self, topic: Topic, parent_id: str) -> None:
        self._count(topic, -topic.size)
        topic.parent_id = parent_id
        self._count(topic, topic.size)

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

    def _count(self, topic: Topic, change: int) -> None:
        sizes = self.family_sizes
        if size := sizes.get(topic.parent_id, 0) + change:
            sizes[topic.parent_id] = size
        else:
            sizes.pop(topic.parent_id, None)
