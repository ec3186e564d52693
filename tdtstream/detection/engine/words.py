"""An analysed text, as kernels see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel


class Words(NamedTuple):
    """The fields of `Text`, as arrays over the same bytes."""

    terms: NDArray[np.uint32]
    kinds: NDArray[np.uint8]
    tokens: NDArray[np.uint16]
    title_tokens: int
    sentence_ends: NDArray[np.uint16]
    sentence_hashes: NDArray[np.int64]


@kernel
def view(
    terms: bytes, kinds: bytes, tokens: bytes, title_tokens: int, ends: bytes, hashes: bytes
) -> Words:
    return Words(
        np.frombuffer(terms, np.uint32),
        np.frombuffer(kinds, np.uint8),
        np.frombuffer(tokens, np.uint16),
        title_tokens,
        np.frombuffer(ends, np.uint16),
        np.frombuffer(hashes, np.int64),
    )
