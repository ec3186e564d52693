"""Turns a stream of news articles into a stream of stories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdtstream.api.detection import Detection, detect
    from tdtstream.api.pipeline import CommandError, Pipeline
    from tdtstream.api.tagger import Tagger
    from tdtstream.errors import RejectedError, TdtstreamError
    from tdtstream.records import events
    from tdtstream.settings import Settings, load_settings

__all__ = [
    "CommandError",
    "Detection",
    "Pipeline",
    "RejectedError",
    "Settings",
    "Tagger",
    "TdtstreamError",
    "detect",
    "events",
    "load_settings",
]

_HOMES = {
    "detect": "api.detection",
    "Detection": "api.detection",
    "Pipeline": "api.pipeline",
    "Tagger": "api.tagger",
    "CommandError": "api.pipeline",
    "RejectedError": "errors",
    "TdtstreamError": "errors",
    "Settings": "settings",
    "load_settings": "settings",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line does not wait for numba."""
    if name == "events":
        return import_module("tdtstream.records.events")
    if name in _HOMES:
        return getattr(import_module(f"tdtstream.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """For a notebook's completion."""
    return __all__
