"""The arguments that every entry point shares."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tdtstream.errors import TdtstreamError
from tdtstream.settings import Settings, load_settings
from tdtstream.sources.watches import read_watches

#: Settings, a settings file, or values by their dotted keys: ``{"input.fields.title": "name"}``.
AnySettings = Settings | Mapping[str, Any] | str | PathLike[str] | None
#: A `Tagger`, or the path of its file.
AnyTagger = str | PathLike[str] | None
#: Queries by their names, or a file of them.
Watches = Mapping[str, str] | str | PathLike[str] | None


def resolve_settings(settings: AnySettings, tagger: AnyTagger = None) -> Settings:
    """Whatever is not given comes from the environment or the defaults."""
    if isinstance(settings, Mapping):
        settings = load_settings(flags=dict(settings))
    elif isinstance(settings, str | PathLike | None):
        settings = load_settings(None if settings is None else fspath(settings))
    elif not isinstance(settings, Settings):
        raise TdtstreamError("settings must be a dict of values by their keys, or a file's path")
    if tagger is None:
        return settings
    section = settings.tagger.model_copy(update={"model": Path(fspath(tagger))})
    return settings.model_copy(update={"tagger": section})


def resolve_watches(watches: Watches) -> Mapping[str, str | None]:
    if isinstance(watches, str | PathLike):
        return read_watches(str(watches))
    if watches is None:
        return {}
    if isinstance(watches, Mapping) and all(
        isinstance(name, str) and isinstance(query, str | None) for name, query in watches.items()
    ):
        return watches
    raise TdtstreamError("watches must be a dict of queries by their names, or a file's path")
