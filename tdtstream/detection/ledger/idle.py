"""The live topics that can expire, in the order in which they would."""

import math
from collections import OrderedDict
from collections.abc import Iterable
from itertools import takewhile

from tdtstream.detection.ledger.model import Topic


class IdleQueue:
    """Topics by time since an article last joined. Lone articles queue apart from stories."""

    def __init__(self, lone: Iterable[Topic] = (), grown: Iterable[Topic] = ()) -> None:
        self.lone = OrderedDict((topic.id, topic) for topic in lone)
        self.grown = OrderedDict((topic.id, topic) for topic in grown)
        #: No topic has been idle since before this, which spares most articles a look.
        self.earliest = -math.inf

    def __len__(self) -> int:
        return len(self.lone) + len(self.grown)

    def touch(self, topic: Topic, now: float) -> None:
        topic.active_at = now
        if topic.size > 1 and topic.id in self.grown:
            self.grown.move_to_end(topic.id)
        elif not topic.permanent:
            self.remove(topic)
            (self.grown if topic.size > 1 else self.lone)[topic.id] = topic

    def remove(self, topic: Topic) -> None:
        if self.lone.pop(topic.id, None) is None:
            self.grown.pop(topic.id, None)

    def restart(self, now: float) -> None:
        for topic in (*self.lone.values(), *self.grown.values()):
            topic.active_at = now
        self.earliest = -math.inf

    def rewind(self, now: float) -> None:
        """The clock has gone back, and no topic may seem to have been active in its future."""
        for queue in (self.lone, self.grown):
            for topic in takewhile(lambda each: each.active_at > now, reversed(queue.values())):
                topic.active_at = now
        self.earliest = -math.inf

    def idle_since(self, time: float, now: float, limit: int) -> list[Topic]:
        """Up to `limit` topics that have had no article since `time`. Close them all."""
        found: list[Topic] = []
        self.earliest = now
        for queue in (self.lone, self.grown):
            for topic in queue.values():
                if topic.active_at >= time or len(found) == limit:
                    self.earliest = min(self.earliest, topic.active_at)
                    break
                found.append(topic)
        return found

    def most_expendable(self) -> Topic:
        """The idlest of the longer queue, so that a flood of one-offs cannot evict the stories."""
        return next(iter(max(self.lone, self.grown, key=len).values()))
