"""Changes as bytes. An entry holds all those made since the previous entry was taken."""

from collections.abc import Callable
from functools import partial
from typing import Any, Union

import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.change import Change
from tdtstream.detection.state import CommonState, State, StreamState
from tdtstream.detection.storage import envelope
from tdtstream.detection.storage.format1 import migration


class _Progress(Struct, array_like=True):
    """What became of one stream."""

    stream: str
    changes: Raw
    #: The `seq` of its latest event, and that of each record which changed.
    seq: int
    told: dict[str, int]
    watch_events: int


class _Entry(Struct, array_like=True):
    common_changes: Raw
    streams: list[_Progress]


def _changes_decoder(state: type[State]) -> Callable[[Raw], list[Change]]:
    kinds: Any = Union[tuple(state.EFFECTS)]  # noqa: UP007
    return msgspec.msgpack.Decoder(list[kinds]).decode


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Entry).decode
_decode_common, _decode_stream = _changes_decoder(CommonState), _changes_decoder(StreamState)


class Journal:
    def __init__(self, common: CommonState) -> None:
        self._recorded: dict[State, list[Raw]] = {}
        self._told: dict[StreamState, dict[str, int]] = {}
        self._common = common
        common.commit = self.committer(common)

    def committer(self, state: State) -> Callable[[Change], None]:
        """A function that records a change and applies it."""
        return partial(_commit, state, self._recorded.setdefault(state, []))

    def note(self, state: StreamState, told: dict[str, int]) -> None:
        """A stream has had a turn."""
        self._told.setdefault(state, {}).update(told)

    def take(self) -> bytes:
        if not self._told and not self._recorded[self._common]:
            return b""
        streams = [
            _Progress(
                state.ledger.stream,
                self._take_changes(state),
                state.ledger.seq,
                told,
                state.ledger.watch_events,
            )
            for state, told in self._told.items()
        ]
        self._told = {}
        entry = _Entry(self._take_changes(self._common), streams)
        return envelope.seal("journal entry", [_encode(entry)])

    def _take_changes(self, state: State) -> Raw:
        changes = Raw(_encode(self._recorded[state]))
        self._recorded[state].clear()
        return changes


def apply_entry(data: bytes, common: CommonState, stream: Callable[[str], StreamState]) -> None:
    version, body = envelope.unseal("journal entry", data)
    if version == 1:
        migration.apply_entry(body, common, stream)
        return
    entry = _decode(body)
    for change in _decode_common(entry.common_changes):
        common.apply(change)
    for progress in entry.streams:
        state = stream(progress.stream)
        for change in _decode_stream(progress.changes):
            state.apply(change)
        state.ledger.seq, state.ledger.watch_events = progress.seq, progress.watch_events
        for key, seq in progress.told.items():
            if subject := state.ledger.subject(key):
                subject.seq = seq


def _commit(state: State, recorded: list[Raw], change: Change) -> None:
    # Encoded first, because a change's topic or article goes on changing once it is applied.
    recorded.append(Raw(_encode(change)))
    state.apply(change)
