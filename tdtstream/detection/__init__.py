"""Topic detection and tracking. See docs/architecture.md for the way through these modules."""

from tdtstream.detection.detector import Detector
from tdtstream.detection.loading import warm_up, warm_up_engine
from tdtstream.detection.storage.snapshot import FrozenState

__all__ = ["Detector", "FrozenState", "warm_up", "warm_up_engine"]
