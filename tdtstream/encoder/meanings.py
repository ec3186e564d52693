"""Vectors, in the form that analysed records carry."""

import math

import numpy as np

from tdtstream.records.analysed import Meaning

STORED = np.dtype("<f2")


def brought_meaning(vector: list[float]) -> Meaning:
    """Of a record's own vector. Its length is all that is known of the model that made it."""
    unit = np.array(vector) / math.hypot(*vector)
    return Meaning(f"input:{len(vector)}", unit.astype(STORED).tobytes())
