"""Corrections are kept for as long as they can be undone."""

from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.stream import Ledger


def keep(ledger: Ledger, change: changes.Keep) -> None:
    ledger.corrections[change.correction.command_id] = change.correction


def lapse(ledger: Ledger, change: changes.Lapse) -> None:
    del ledger.corrections[change.command_id]
