"""Analysis in worker processes, which leaves the caller's process to the detector.

One *template* process loads everything that analysis needs, which takes a second, and each worker
is a fork of it. So workers start at once, and share its memory. Only the encoder's network is
loaded by each worker after the fork, since it has threads.
"""

from tdtstream.steps.pool.messages import AnalysedBatch, Encoded
from tdtstream.steps.pool.pool import AnalyserPool

__all__ = ["AnalysedBatch", "AnalyserPool", "Encoded"]
