"""The numerical half of the detector: vectors, the index and scoring, compiled by numba."""

from tdtstream.detection.engine.engine import Engine, Match, Reading, Scoring, to_words
from tdtstream.detection.engine.image import FrozenMemory, Image
from tdtstream.detection.engine.warming import warm_up

__all__ = ["Engine", "FrozenMemory", "Image", "Match", "Reading", "Scoring", "to_words", "warm_up"]
