"""Turns a stream of news articles into a stream of stories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdtstream.api import Pipeline
    from tdtstream.errors import RejectedError, TdtstreamError
    from tdtstream.records import events
    from tdtstream.settings import Settings, load_settings

__all__ = ["Pipeline", "RejectedError", "Settings", "TdtstreamError", "events", "load_settings"]

_HOMES = {
    "Pipeline": "api",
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
