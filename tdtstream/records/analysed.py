"""What analysers hand to the detector."""

from enum import IntEnum
from typing import Any

from msgspec import Struct


class TermKind(IntEnum):
    WORD = 0
    NAME = 1
    NUMBER = 2


class AnchorKind(IntEnum):
    """An anchor is a hash of something that survives translation. Its lowest bits say what."""

    WHOLE = 0
    DECIMAL = 1
    NAME = 2
    COUNTRY = 3


ANCHOR_KINDS = len(AnchorKind)


class Affix(Struct, frozen=True, array_like=True, gc=False):
    """A part at either end of a title, which may be an outlet's name."""

    #: 0 for the first part, 1 for the last, and 2 for the last but one.
    depth: int
    separator: str
    #: How many tokens lie between the separator and that end of the title.
    tokens: int
    #: A hash of its letters and digits.
    key: int
    #: Whether another part of the title is more likely its headline.
    is_minor: bool
    is_name_like: bool


class Text(Struct, frozen=True, array_like=True, gc=False):
    """An article's words, as flat little-endian arrays that kernels read in place.

    A *term* is the 32-bit hash of a stem, so analysers need share no vocabulary. A *token* is one
    occurrence of a term. Stop words are already gone.
    """

    lang: str
    #: uint32: the distinct terms, ascending.
    terms: bytes
    #: uint8: the `TermKind` of each term.
    kinds: bytes
    #: Each term as the article spells it, one to a line.
    spellings: str
    #: uint16: an index into `terms` for each token in reading order, the title's first.
    tokens: bytes
    title_tokens: int
    #: uint16: for each sentence of the body, the index in `tokens` just past its last token.
    sentence_ends: bytes
    #: uint64: for each sentence of the body, a hash of all its words, stop words and numbers too.
    sentence_hashes: bytes
    affixes: tuple[Affix, ...] = ()

    def words(self) -> list[str]:
        """The readable form of each term."""
        return self.spellings.split("\n") if self.terms else []


class Wording(Struct, frozen=True, array_like=True, gc=False):
    """An article as it is written, with the stop words and exact forms that watches need."""

    #: Normalised UTF-8. The first line is the title.
    written: bytes
    #: In Japanese, a bit for each character, the lowest first: whether a word starts or ends
    #: just before it.
    breaks: bytes = b""


class Tag(Struct, frozen=True, omit_defaults=True, gc=False):
    tag: str
    #: The part of the article's words that PDMM gives to this tag.
    share: float
    confidence: float
    #: For an IPTC Media Topic, its code, such as ``medtop:15000000``.
    code: str | None = None


class Tagging(Struct, frozen=True, array_like=True, gc=False):
    tags: list[Tag]
    keywords: list[str]
    #: Names the model that made the tags. ``None`` if there is none for the article's language.
    model: str | None


class Meaning(Struct, frozen=True, array_like=True, gc=False):
    """What an article says, as a point that lies near those of like articles in any language."""

    #: Names what made the vector. Vectors can be compared only if this is the same.
    model: str
    #: Little-endian float16, of unit length.
    vector: bytes
    #: uint32: the anchors in the article's opening, ascending.
    anchors: bytes = b""


class Analysed(Struct, frozen=True, array_like=True, tag="article", gc=False):
    """An article with all the stateless work done."""

    id: str
    stream: str
    #: A 64-bit hash of the title and text, which tells an edit from a resend.
    fingerprint: int
    title: str
    #: The title, or the opening words of an article that has none.
    headline: str
    text: Text
    url: str | None = None
    source: str | None = None
    published_at: float | None = None
    deleted: bool = False
    known_topic: str | None = None
    extra: dict[str, Any] | None = None
    tagging: Tagging | None = None
    #: The input partition, which the stream's clock follows separately from the others.
    partition: int = 0
    #: The URL as `address_of` spells it.
    address: str | None = None
    #: These three are as in `Article`.
    id_is_borrowed: bool = False
    date_is_arrival: bool = False
    found_by_key: bool = False
    #: ``None`` unless an encoder is set or the record brought a vector.
    meaning: Meaning | None = None
    #: ``None`` in records from before there were watches.
    wording: Wording | None = None
