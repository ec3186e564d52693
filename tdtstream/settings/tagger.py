"""How articles are tagged."""

from pydantic import FilePath

from tdtstream.settings.section import Section


class TaggerSettings(Section):
    model: FilePath | None = None
    """The model file. Without one, articles are not tagged."""
