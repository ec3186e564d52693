"""The watches as a viewer knows them. Detectors hold the truth, and tell it of each change."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from tdtstream.records.watches import WatchRecord, WatchRecords


class Catalogue:
    def __init__(self) -> None:
        #: False until the first `replace`.
        self.is_ready = False
        self._by_name: dict[str, WatchRecord] = {}
        self._in_order: list[str] | None = None

    def __len__(self) -> int:
        return len(self._by_name)

    def get(self, name: str) -> WatchRecord | None:
        return self._by_name.get(name)

    def after(self, name: str = "") -> Iterator[WatchRecord]:
        """Those that follow a name in alphabetical order. Use them up before the next change."""
        if self._in_order is None:
            self._in_order = sorted(self._by_name, key=_alphabetical)
        start = bisect_right(self._in_order, _alphabetical(name), key=_alphabetical)
        return map(self._by_name.__getitem__, islice(self._in_order, start, None))

    def replace(self, watches: WatchRecords) -> None:
        self._by_name, self._in_order, self.is_ready = {}, None, True
        self.update(watches)

    def update(self, changed: WatchRecords) -> None:
        for name, watch in changed.items():
            self._in_order = None
            if watch:
                self._by_name[name] = watch
            else:
                self._by_name.pop(name, None)


def _alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name
