"""Notices missed events by a jump in a stream's `seq`.

Offsets do not always show them. If ``NAME.events`` is made anew and grows past a reader's position,
reading goes on there with no error.
"""

from collections.abc import Mapping, Sequence

import msgspec
from aiokafka import ConsumerRecord
from msgspec import Struct


class _Numbered(Struct):
    stream: str
    seq: int


_decode = msgspec.json.Decoder(_Numbered).decode


class Continuity:
    def __init__(self, seqs: Mapping[str, int]) -> None:
        """`seqs` gives the last event that was read of each stream, or 0 if none was."""
        self._seqs = dict(seqs)

    def start_again(self) -> None:
        """Accept any `seq` next, after a gap that has been dealt with."""
        self._seqs.clear()

    def find_break(self, records: Sequence[ConsumerRecord]) -> str | None:
        """Take the next batch, and name a stream that has skipped events before it, if one has."""
        firsts = _first_seqs(records).items()
        broken = next((s for s, seq in firsts if 0 < self._seqs.get(s, 0) < seq - 1), None)
        if broken:
            self.start_again()
        self._seqs |= _first_seqs(records[::-1])
        return broken


def _first_seqs(records: Sequence[ConsumerRecord]) -> dict[str, int]:
    """Records are keyed by stream, so only one of each key is decoded."""
    found: dict[bytes | None, _Numbered] = {}
    for record in records:
        if record.key not in found:
            try:
                found[record.key] = _decode(record.value or b"")
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
    return {event.stream: event.seq for event in found.values()}
