"""How articles are split into words."""

from pydantic import FilePath

from tdtstream.settings.section import Section


class TextSettings(Section):
    user_dictionary: FilePath | None = None
    """A UTF-8 file of Japanese words, one to a line, that become terms beside their pieces."""
