"""How a stored format spells out the layouts of its arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Layouts = dict[str, np.dtype[Any]]
Arrays = dict[str, NDArray[Any]]


def fields(text: str) -> np.dtype[Any]:
    """A packed little-endian row, from words such as ``key:i8``."""
    pairs = (word.split(":") for word in text.split())
    return np.dtype([(name, f"<{kind}") for name, kind in pairs])


def read_arrays(stored: Mapping[str, memoryview], layouts: Layouts) -> Arrays:
    return {name: np.frombuffer(stored[name], layout) for name, layout in layouts.items()}
