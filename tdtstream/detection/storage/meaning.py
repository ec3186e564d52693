"""The meaning signal's section of a snapshot."""

import msgspec
import numpy as np
from msgspec import Raw, Struct

from tdtstream.detection.signals.meaning.space import Entry
from tdtstream.detection.state import StreamState


class StoredSpace(Struct):
    #: Oldest first.
    entries: list[Entry]
    #: A row for each entry, of int8 and of little-endian uint16.
    vectors: bytes
    peaks: bytes


def freeze(state: StreamState) -> dict[str, StoredSpace]:
    stored = {}
    for model, space in state.meaning.spaces.items():
        entries, vectors, peaks = space.held()
        stored[model] = StoredSpace(entries, vectors.tobytes(), peaks.astype("<u2").tobytes())
    return stored


def fill(state: StreamState, data: Raw) -> None:
    for model, stored in msgspec.msgpack.decode(data, type=dict[str, StoredSpace]).items():
        vectors = np.frombuffer(stored.vectors, np.int8).reshape(len(stored.entries), -1)
        peaks = np.frombuffer(stored.peaks, "<u2").reshape(len(stored.entries), -1)
        state.meaning.space_for(model, vectors.shape[1]).load(stored.entries, vectors, peaks)
