"""What a stream remembers about its articles and topics, apart from their vectors.

Snapshots and journals store these by position: add a field at the end, with a default.
"""

from msgspec import Struct


class Member(Struct, array_like=True, kw_only=True, gc=False):
    """A remembered article id. It has no topic if it was skipped or removed."""

    id: str
    published_at: float | None
    fingerprint: int = 0
    topic_id: str | None = None
    headline: str = ""
    source: str | None = None
    url_hash: int = 0
    #: Its most telling terms as uint32, and their words in UTF-8, one to a line.
    key_terms: bytes = b""
    key_words: bytes = b""
    #: Where the engine keeps its vector. Reprints and roundups have none, and so no vote.
    serial: int | None = None
    #: For a reprint, the article that it copies. For an original, its copies.
    original: str | None = None
    reprints: list[str] | None = None
    #: A person chose its topic, or its tags, so the detector leaves them alone.
    placed_by_hand: bool = False
    tagged_by_hand: bool = False


class Topic(Struct, array_like=True, gc=False):
    """A live topic, or a closed one that remembered articles still belong to."""

    id: str
    lang: str
    headline: str
    keywords: list[str]
    parent_id: str
    #: The article that the headline comes from. ``None`` if a person chose it.
    headline_from: str | None
    #: Its row in its language's engine. ``None`` once closed.
    slot: int | None = None
    #: All its articles, including those that have been forgotten.
    size: int = 0
    #: The remembered ones, as a set in order of joining.
    articles: dict[str, None] = {}
    #: How many of them are original reports from each source. ``""`` stands for no source.
    sources: dict[str, int] = {}
    #: The stream's clock when an article last joined.
    active_at: float = 0.0
    #: Its size when its label was last chosen.
    labelled_size: int = 1
    #: Its size when it was last tested for being two stories.
    tested_size: int = 0
    #: A count of reports that fades with time, as of `heat_at`.
    heat: float = 0.0
    heat_at: float = 0.0
    confirmed: bool = False
    trending: bool = False
    #: A person defined it, so it never expires: it is either known or followed.
    permanent: bool = False
    #: The `known_topic` that names it.
    known_as: str | None = None
    #: For a followed topic, terms that together place an article in it.
    required_terms: tuple[int, ...] = ()
    #: A person split or merged it, so the detector does neither.
    shaped_by_hand: bool = False

    @property
    def live_slot(self) -> int:
        assert self.slot is not None, f"topic {self.id} is closed"
        return self.slot

    @property
    def followed(self) -> bool:
        return self.permanent and self.known_as is None

    @property
    def absorbable(self) -> bool:
        """Whether the detector may merge it away, which would undo anything that a person did."""
        return not (self.permanent or self.shaped_by_hand or self.headline_from is None)

    @property
    def independent_reports(self) -> int:
        """One for each source, and one for each original report that names no source."""
        return len(self.sources) + self.sources.get("", 1) - 1
