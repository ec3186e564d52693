"""What the ledger remembers of each article, topic and storyline.

Snapshots and journals store these by position: add a field at the end, with a default.
"""

from math import inf

from msgspec import Struct, field

from tdtstream.detection.ledger.bursts import Burst
from tdtstream.records.events import TopicShare


class Article(Struct, array_like=True, gc=False):
    """A remembered article. It has no topic, and no text, if it was skipped or removed."""

    id: str
    #: The date that its events gave it, or ``None`` if the stream had no date yet.
    published_at: float | None
    #: Hashes of the addresses that it has had, the latest first.
    addresses: tuple[int, ...] = ()
    #: uint32: a sample of its terms, which tells an edit from another article with the same id.
    sketch: bytes = b""
    #: The id that it came with, if another article had that already.
    given_id: str | None = None
    topic_id: str = ""
    fingerprint: int = 0
    lang: str = ""
    headline: str = ""
    source: str | None = None
    #: Its most telling terms as uint32, and their words in UTF-8, one to a line.
    key_terms: bytes = b""
    key_words: bytes = b""
    #: A tombstone with no ``stream`` header removes it.
    found_by_key: bool = False
    #: It is neither a reprint nor a roundup, so it has a say in what its topic is about.
    independent: bool = False
    #: For a reprint, the article that it copies. For an original, its copies.
    original: str | None = None
    reprints: list[str] | None = None
    #: For a roundup, the topics that it covers.
    shares: list[TopicShare] | None = None
    #: A person chose its topic, or its tags, so the detector leaves them alone.
    placed_by_hand: bool = False
    tagged_by_hand: bool = False


class Topic(Struct, array_like=True, gc=False):
    """A live topic, or a closed one that remembered articles still belong to."""

    id: str
    #: The language that it began in.
    lang: str
    headline: str
    keywords: list[str]
    #: Its storyline. If it is in none, its own id, or a new one if it `has_founded`.
    parent_id: str
    #: The article that the headline comes from. ``None`` if a person named the topic.
    headline_from: str | None
    #: The latest event about it.
    seq: int = 0
    live: bool = True
    #: A person closed it and may yet undo that, so the signals keep what they know of it.
    parked: bool = False
    #: All its articles, including those that have been forgotten.
    size: int = 0
    #: The remembered ones, as a set in order of joining.
    articles: dict[str, None] = {}
    #: How many articles it has in each language.
    languages: dict[str, int] = {}
    #: How many independent articles it has from each source. ``""`` stands for no source.
    sources: dict[str, int] = {}
    #: The dates of its earliest and latest articles. Read them through `Ledger.period`.
    first_at: float = inf
    last_at: float = -inf
    period_is_stale: bool = False
    #: The same, of the forgotten articles alone.
    forgotten_period: tuple[float, float] = (inf, -inf)
    #: The stream's clock when an article last joined.
    active_at: float = 0.0
    #: Its size when its label was last chosen.
    labelled_size: int = 1
    #: Its size when it was last tested for being two stories.
    tested_size: int = 0
    burst: Burst = field(default_factory=Burst)
    confirmed: bool = False
    #: The highest that it has reached.
    importance: float = 0.0
    #: A person defined it, so it never expires: it is either known or followed.
    permanent: bool = False
    #: The `known_topic` that names it.
    known_as: str | None = None
    #: A person split or merged it, so the detector does neither.
    shaped_by_hand: bool = False
    #: A person chose its storyline, or took it out of one.
    adopted_by_hand: bool = False
    #: If it spans languages and no person named it: for each, an article's id and its headline.
    headlines: dict[str, tuple[str, str]] = {}
    #: A storyline has had its id, so that id can no longer mean "in no storyline".
    has_founded: bool = False

    def shows_title_of(self, article_id: str) -> bool:
        if self.headlines:
            return any(article_id == lender for lender, _ in self.headlines.values())
        return article_id == self.headline_from

    @property
    def followed(self) -> bool:
        return self.permanent and self.known_as is None

    @property
    def absorbable(self) -> bool:
        """Whether the detector may merge it away, which would undo anything that a person did."""
        by_hand = self.shaped_by_hand or self.adopted_by_hand or self.headline_from is None
        return not (self.permanent or by_hand)

    @property
    def independent_reports(self) -> int:
        """One for each source, and one for each independent article that names no source."""
        return len(self.sources) + self.sources.get("", 1) - 1


class Storyline(Struct, array_like=True, gc=False):
    """A running story. It lasts for as long as the ledger holds any of its topics."""

    id: str
    name: str
    named_by_hand: bool = False
    #: The latest event about it or one of its topics.
    seq: int = 0
    #: Those that the ledger holds, as a set in order of joining.
    topics: dict[str, None] = {}
    #: What is left of the others: their number, their articles, and their dates.
    past_topics: int = 0
    past_size: int = 0
    past_period: tuple[float, float] = (inf, -inf)
    #: Its size when its name was last chosen.
    named_size: int = 0
    #: Of all its topics together.
    burst: Burst = field(default_factory=Burst)
    importance: float = 0.0
