"""Gives an article its meaning: a vector that lies near those of like articles in any language."""

from tdtstream.encoder.meanings import brought_meaning

__all__ = ["brought_meaning"]
