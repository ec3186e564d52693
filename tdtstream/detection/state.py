"""All that a detector knows: the ledger, and the signals that follow it."""

from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.detection.ledger import bans, effects, watches
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.signals.meaning import signal as meaning
from tdtstream.detection.signals.watches import WatchSignal
from tdtstream.detection.signals.words import signal as words

#: For each kind of change, the attribute of a state that it is applied to, and what it does there.
Effects = dict[type[Change], tuple[str, Callable[[Any, Any], None]]]


def _by_change(**parts: dict[type[Change], Callable[[Any, Any], None]]) -> Effects:
    return {kind: (part, effect) for part, table in parts.items() for kind, effect in table.items()}


class State:
    EFFECTS: Effects

    def __init__(self) -> None:
        #: How rules make a change. A journal puts itself in between.
        self.commit: Callable[[Change], None] = self.apply

    def apply(self, change: Change) -> None:
        part, effect = self.EFFECTS[type(change)]
        effect(getattr(self, part), change)


class StreamState(State):
    EFFECTS = _by_change(ledger=effects.EFFECTS, words=words.EFFECTS, meaning=meaning.EFFECTS)

    def __init__(self, stream: str) -> None:
        super().__init__()
        self.ledger = Ledger(stream)
        self.words = words.WordsSignal(self.ledger)
        self.meaning = meaning.MeaningSignal(self.ledger)
        self.ledger.listeners = [self.words]


class CommonState(State):
    """What holds in all streams, present and future."""

    EFFECTS = _by_change(bans=bans.EFFECTS, watches=watches.EFFECTS)

    def __init__(self) -> None:
        super().__init__()
        self.bans = bans.Bans()
        self.watches = watches.Watches()
        self.matches = WatchSignal(self.watches)

    def absorb(self, other: "CommonState") -> None:
        for ban in other.bans.by_command.values():
            self.bans.add(ban)
        for name, watch in other.watches.by_name.items():
            self.watches.put(name, watch)
