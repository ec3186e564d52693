"""What goes into an encoder, and the form in which analysed records carry a vector."""

import math

import numpy as np

from tdtstream.records.analysed import Meaning

STORED = np.dtype("<f2")
#: More than an encoder reads, so that the rest need not be looked at.
_OPENING_CHARACTERS = 1024


def brought_meaning(vector: list[float]) -> Meaning:
    """Of a record's own vector. Its length is all that is known of the model that made it."""
    unit = np.array(vector) / math.hypot(*vector)
    return Meaning(f"input:{len(vector)}", unit.astype(STORED).tobytes())


def opening(title: str, text: str) -> str:
    """What an encoder reads of an article, with no difference left between copies in spacing."""
    return " ".join(f"{title} {text.lstrip()[:_OPENING_CHARACTERS]}".split())
