"""An analysed text, as kernels see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import kernel

#: The subject of a headline is usually among this many of its first tokens.
SUBJECT_TOKENS = 3


class PackedWords(NamedTuple):
    """The fields of `Text`, in the only kind of struct that a kernel can be handed."""

    terms: bytes
    kinds: bytes
    spellings: bytes
    tokens: bytes
    title_tokens: int
    sentence_ends: bytes
    sentence_hashes: bytes


class Words(NamedTuple):
    """Arrays over the same bytes."""

    terms: NDArray[np.uint32]
    kinds: NDArray[np.uint8]
    tokens: NDArray[np.uint16]
    title_tokens: int
    sentence_ends: NDArray[np.uint16]
    sentence_hashes: NDArray[np.int64]


@kernel
def view(packed: PackedWords) -> Words:
    return Words(
        np.frombuffer(packed.terms, np.uint32),
        np.frombuffer(packed.kinds, np.uint8),
        np.frombuffer(packed.tokens, np.uint16),
        packed.title_tokens,
        np.frombuffer(packed.sentence_ends, np.uint16),
        np.frombuffer(packed.sentence_hashes, np.int64),
    )
