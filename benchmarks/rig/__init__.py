"""Drives real `tdtstream run` processes on a real broker, for tests and benchmarks."""

from benchmarks.rig.deployment import Rig
from benchmarks.rig.process import Process, until

__all__ = ["Process", "Rig", "until"]
