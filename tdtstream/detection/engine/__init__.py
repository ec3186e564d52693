"""The numerical half of the detector: vectors, the index and scoring, compiled by numba."""

from tdtstream.detection.engine.engine import Engine, Match, Reading, to_words, warm_up
from tdtstream.detection.engine.image import Image
from tdtstream.detection.engine.measures import MEASURES
from tdtstream.detection.engine.ranking import Scoring

__all__ = ["MEASURES", "Engine", "Image", "Match", "Reading", "Scoring", "to_words", "warm_up"]
