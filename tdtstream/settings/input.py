"""How records are read as articles."""

from tdtstream.settings.section import Section


class InputSettings(Section):
    pass_through: tuple[str, ...] = ()
    """Input fields to copy to the `extra` of events."""
