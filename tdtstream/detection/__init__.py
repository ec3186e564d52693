"""Topic detection and tracking. See docs/architecture.md for the way through these modules."""

from tdtstream.detection.detector import Detector, warm_up
from tdtstream.detection.storage.snapshot import FrozenState

__all__ = ["Detector", "FrozenState", "warm_up"]
