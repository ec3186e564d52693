"""The read model: a SQLite picture of the topics, made from the events alone."""

from tdtstream.web.store.model import ReadModel

__all__ = ["ReadModel"]
