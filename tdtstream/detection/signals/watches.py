"""Which watches an article matches, by an index that follows the ledger and is never stored."""

from functools import cached_property
from typing import TYPE_CHECKING

from tdtstream.detection.ledger.watches import Watches
from tdtstream.records.analysed import Analysed, Text, Wording

if TYPE_CHECKING:
    from tdtstream.watching.matcher import Matcher


class WatchSignal:
    def __init__(self, watches: Watches) -> None:
        self._watches = watches
        self._changed = watches.subscribe()

    def match(self, article: Analysed) -> list[str]:
        """Their names, sorted."""
        if self._changed:
            self._catch_up()
        return self._matcher.match(article) if self._watches.by_name else []

    def _catch_up(self) -> None:
        for name, watch in self._changed.items():
            if watch:
                self._matcher.add(name, watch.query)
            else:
                self._matcher.remove(name)
        self._changed.clear()

    @cached_property
    def _matcher(self) -> "Matcher":
        # Without a watch, its kernels are never loaded.
        from tdtstream.watching.matcher import Matcher

        return Matcher()


def warm_up() -> None:
    """Load the kernels, so that the first watch does not hold up a stream."""
    from tdtstream.watching.matcher import Matcher

    matcher, text = Matcher(), Text("en", b"", b"", "", b"", 0, b"", b"")
    for size in (1, 100):  # The second makes the index grow.
        matcher.add("", " ".join(f"word{number} lang:en" for number in range(size)))
        matcher.match(
            Analysed(
                id="", stream="", fingerprint=0, title="", headline="", text=text,
                wording=Wording(b"word"),
            )
        )  # fmt: skip
