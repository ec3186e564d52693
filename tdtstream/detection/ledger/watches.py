"""The standing queries. Like bans, they belong to the whole detector, and hold in every stream."""

from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.records.watches import WatchRecord, WatchRecords


class Watch(Change, tag=400):
    """A watch begins, in place of any with its name."""

    name: str
    query: str
    former_topic: str | None = None


class Unwatch(Change, tag=401):
    name: str


class Watches:
    def __init__(self) -> None:
        self.by_name: dict[str, WatchRecord] = {}
        #: The length of all the queries together.
        self.characters = 0
        self._inboxes: list[WatchRecords] = []

    def subscribe(self) -> WatchRecords:
        """An inbox that receives every later change. Its reader clears it."""
        self._inboxes.append({})
        return self._inboxes[-1]

    def put(self, name: str, watch: WatchRecord | None) -> None:
        if old := self.by_name.pop(name, None):
            self.characters -= len(old.query)
        if watch:
            self.by_name[name] = watch
            self.characters += len(watch.query)
        for inbox in self._inboxes:
            inbox[name] = watch

    def _watch(self, change: Watch) -> None:
        self.put(change.name, WatchRecord(change.name, change.query, change.former_topic))

    def _unwatch(self, change: Unwatch) -> None:
        self.put(change.name, None)


EFFECTS: dict[type[Change], Callable[[Watches, Any], None]] = {
    Watch: Watches._watch,
    Unwatch: Watches._unwatch,
}
