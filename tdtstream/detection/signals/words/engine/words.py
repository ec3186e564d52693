"""An analysed text, as kernels see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel

#: The subject of a headline is usually among this many of its first tokens.
SUBJECT_TOKENS = 3


#: The fields of `Words` as bytes, which is how `Text` has them.
PackedWords = tuple[bytes, bytes, bytes, int, bytes, bytes]


class Words(NamedTuple):
    terms: NDArray[np.uint32]
    kinds: NDArray[np.uint8]
    tokens: NDArray[np.uint16]
    title_tokens: int
    sentence_ends: NDArray[np.uint16]
    sentence_hashes: NDArray[np.int64]


@kernel
def view(packed: PackedWords) -> Words:
    terms, kinds, tokens, title_tokens, sentence_ends, sentence_hashes = packed
    return Words(
        np.frombuffer(terms, np.uint32),
        np.frombuffer(kinds, np.uint8),
        np.frombuffer(tokens, np.uint16),
        title_tokens,
        np.frombuffer(sentence_ends, np.uint16),
        np.frombuffer(sentence_hashes, np.int64),
    )
