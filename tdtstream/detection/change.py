"""The only way in which a detector's state changes."""

from msgspec import Struct


class Change(Struct, array_like=True, gc=False):
    """A decision already taken, so applying it scores nothing and reads no setting.

    The journal stores changes by tag and position: never reuse a tag, and add a field at the end,
    with a default. The ledger's tags are under 100, and each signal has a hundred of its own.
    """
