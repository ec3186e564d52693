"""What takedowns refuse. Bans belong to the whole detector, since one may hold in every stream."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from tdtstream.detection.change import Change

#: A stream, or ``None`` for all, and the hash of an id or an address that is refused there.
#: A hash, since a ban must not keep the text itself.
Entry = tuple[str | None, int]


class Ban(Struct, array_like=True, gc=False):
    command_id: str
    sent_at: float
    #: Where its addresses are refused: in one stream, or in all.
    scope: str | None
    entries: list[Entry]


class Impose(Change, tag=60):
    """A ban begins, or the one from the same command gains entries."""

    ban: Ban


class Lift(Change, tag=61):
    command_id: str


class Bans:
    def __init__(self) -> None:
        self.by_command: dict[str, Ban] = {}
        self._by_entry: dict[Entry, list[Ban]] = {}

    def find(self, stream: str, hashes: Iterable[int]) -> Ban | None:
        """A ban that refuses any of these in a stream."""
        for value in hashes:
            if bans := self._by_entry.get((stream, value)) or self._by_entry.get((None, value)):
                return bans[0]
        return None

    def add(self, new: Ban) -> None:
        ban = self.by_command.setdefault(
            new.command_id, Ban(new.command_id, new.sent_at, new.scope, [])
        )
        for entry in new.entries:
            bans = self._by_entry.setdefault(entry, [])
            if all(other is not ban for other in bans):
                bans.append(ban)
                ban.entries.append(entry)

    def _impose(self, change: Impose) -> None:
        self.add(change.ban)

    def _lift(self, change: Lift) -> None:
        ban = self.by_command.pop(change.command_id)
        for entry in ban.entries:
            self._by_entry[entry].remove(ban)
            if not self._by_entry[entry]:
                del self._by_entry[entry]


EFFECTS: dict[type[Change], Callable[[Bans, Any], None]] = {Impose: Bans._impose, Lift: Bans._lift}
