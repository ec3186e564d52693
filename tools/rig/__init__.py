"""Drives real `tdtstream run` processes on a real broker, for tests and benchmarks."""

from tools.rig.deployment import Rig
from tools.rig.process import Process, until

__all__ = ["Process", "Rig", "until"]
