"""Reads the embedding that a record brings."""

import logging
import math
from contextlib import suppress

import msgspec

from tdtstream.records.limits import MAX_VECTOR_LENGTH

logger = logging.getLogger(__name__)


class VectorReader:
    """A bad vector is not worth losing the article for, so it is left out, with one warning."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._warned = False

    def read(self, value: object) -> list[float] | None:
        if value in ("", []):
            return None
        with suppress(ValueError, msgspec.ValidationError):
            if isinstance(value, str):  # A CSV cell: JSON, or as NumPy prints an array.
                value = list(map(float, value.strip("[] \n").replace(",", " ").split()))
            vector = msgspec.convert(value, list[float])
            if 1 < len(vector) <= MAX_VECTOR_LENGTH and 0 < math.hypot(*vector) < math.inf:
                return vector
        if not self._warned:
            self._warned = True
            logger.warning(
                "a record's %r is not a list of 2 to %d finite numbers, or is all zeros, "
                "so its article is matched by words alone",
                self._path,
                MAX_VECTOR_LENGTH,
            )
        return None
