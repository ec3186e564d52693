"""The watches' section of a snapshot."""

import msgspec
from msgspec import Raw

from tdtstream.detection.ledger.watches import Watch
from tdtstream.detection.state import CommonState

_Row = tuple[str, str, str | None]


def freeze(common: CommonState) -> list[_Row]:
    watches = common.watches.by_name.values()
    return [(each.name, each.query, each.former_topic) for each in watches]


def fill(common: CommonState, data: Raw) -> None:
    for row in msgspec.msgpack.decode(data, type=list[_Row]):
        common.apply(Watch(*row))
