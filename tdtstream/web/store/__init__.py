"""The read model: the topic records in SQLite, with the articles and history from the events."""

from tdtstream.web.store.model import ReadModel

__all__ = ["ReadModel"]
