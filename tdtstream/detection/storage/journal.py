"""Changes as bytes. An entry holds all those made since the previous entry was taken."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.state.changes import AnyChange, Change
from tdtstream.detection.state.stream import StreamState
from tdtstream.detection.storage import envelope

C = TypeVar("C")


class Progress(Struct, Generic[C], array_like=True):
    """What became of one stream."""

    stream: str
    changes: list[C]
    #: The number of its latest event.
    seq: int


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Progress[AnyChange]]).decode


class Journal:
    def __init__(self) -> None:
        self._pending: dict[StreamState, list[Raw]] = {}

    def committer(self, state: StreamState) -> Callable[[Change], None]:
        """A function that records a change and applies it, until the next `take`."""
        return partial(_commit, state, self._pending.setdefault(state, []))

    def take(self) -> bytes:
        pending, self._pending = self._pending, {}
        entry = [Progress(state.name, changes, state.seq) for state, changes in pending.items()]
        return envelope.seal("journal entry", _encode(entry)) if entry else b""


def read_entry(entry: bytes) -> list[Progress[AnyChange]]:
    return _decode(envelope.unseal("journal entry", entry))


def _commit(state: StreamState, recorded: list[Raw], change: Change) -> None:
    # Encoded first, because a change's topic or member goes on changing once it is applied.
    recorded.append(Raw(_encode(change)))
    state.apply(change)
