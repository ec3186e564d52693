"""Changes as bytes. An entry holds all those made since the previous entry was taken."""

from collections.abc import Callable, Iterator

import msgspec

from tdtstream.detection import envelope
from tdtstream.detection.changes import AnyChange, Change

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(dict[str, list[AnyChange]]).decode


class Journal:
    def __init__(self) -> None:
        self._pending: dict[str, list[msgspec.Raw]] = {}

    def recorder(self, stream: str) -> Callable[[Change], None]:
        # Encoded at once, because a change's topic or member goes on changing once applied.
        def record(change: Change) -> None:
            self._pending.setdefault(stream, []).append(msgspec.Raw(_encode(change)))

        return record

    def take(self) -> bytes:
        pending, self._pending = self._pending, {}
        return envelope.seal("journal entry", _encode(pending)) if pending else b""


def read_entry(entry: bytes) -> Iterator[tuple[str, list[AnyChange]]]:
    yield from _decode(envelope.unseal("journal entry", entry)).items()
