"""The outlines signal's section of a snapshot."""

from collections.abc import Callable

import msgspec
from msgspec import Raw

from tdtstream.detection.signals.outlines.signal import Outlines
from tdtstream.detection.state import StreamState
from tdtstream.detection.storage.ledger import frozen


def freeze(state: StreamState) -> Callable[[], Raw]:
    return frozen(state.outlines.languages)


def fill(state: StreamState, data: Raw) -> None:
    state.outlines.languages = msgspec.msgpack.decode(data, type=dict[str, Outlines])
