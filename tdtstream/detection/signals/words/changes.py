"""What the words signal is told besides what happens in the ledger. Journals store these."""

import numpy as np
from msgspec import Struct

from tdtstream.detection.change import Change

#: One term of an article's vector, as it is stored and as it travels between kernels.
PACKED = np.dtype(
    [("term", "<u4"), ("weight", "<f4"), ("count", "<u2"), ("kind", "u1"), ("places", "u1")]
)


class Titled(Struct, array_like=True, gc=False):
    """The minor parts at the ends of an article's title."""

    #: The key and the last term of each.
    keys: list[int]
    shapes: list[str]
    #: Hashes of the whole title, and of the source. That is 0 if there is none.
    headline: int
    source: int


class Learn(Change, tag=100):
    """An original article, just admitted, gets a say in what its topic is about."""

    article_id: str
    #: Rows of `PACKED`.
    vector: bytes
    #: uint32: all its terms, to be counted. An edit brings none.
    terms: bytes
    #: int64: a key for each of its sentences.
    passages: bytes
    #: Whether its body alone tells which story it is.
    self_contained: bool
    time: float
    #: Whether a measure placed it, and not a person.
    scored: bool
    #: The share of its tokens that are numbers.
    figures: float = 0.0
    titled: Titled | None = None


class Seed(Change, tag=101):
    """A followed topic is given the vectors of its examples, and is scored for every article."""

    topic_id: str
    lang: str
    vectors: tuple[bytes, ...]


class Prune(Change, tag=102):
    """A language's rarest terms are forgotten, until at most `keep` are left."""

    lang: str
    keep: int
