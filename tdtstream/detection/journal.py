"""Changes as bytes. An entry holds all those made since the previous entry was taken."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from tdtstream.detection import envelope
from tdtstream.detection.changes import AnyChange, Change
from tdtstream.detection.state import StreamState

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(dict[str, list[AnyChange]]).decode


class Journal:
    def __init__(self) -> None:
        self._pending: defaultdict[str, list[msgspec.Raw]] = defaultdict(list)

    def commit(self, state: StreamState, change: Change) -> None:
        # Encoded first, because a change's topic or member goes on changing once it is applied.
        self._pending[state.name].append(msgspec.Raw(_encode(change)))
        state.apply(change)

    def take(self) -> bytes:
        pending, self._pending = self._pending, defaultdict(list)
        return envelope.seal("journal entry", _encode(pending)) if pending else b""


def read_entry(entry: bytes) -> Iterator[tuple[str, list[AnyChange]]]:
    yield from _decode(envelope.unseal("journal entry", entry)).items()
