"""How articles are split into words."""

from pydantic import FilePath

from tdtstream.settings.section import Section


class TextSettings(Section):
    user_dictionary: FilePath | None = None
    """Japanese words to keep whole."""
