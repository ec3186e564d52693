"""What a detector tells about itself when asked. Asking changes nothing."""

from msgspec import Struct


class Candidate(Struct, frozen=True, kw_only=True):
    """A live topic that an article could join."""

    topic_id: str
    headline: str
    size: int
    #: As on ``topic.tracked``.
    score: float
    #: How far the article stands above the articles outside this topic, in deviations.
    z: float
    shared_words: list[str]
    #: Whether the article would join this topic.
    chosen: bool


class Census(Struct, frozen=True, kw_only=True):
    """The size of a detector's state, over all its streams."""

    streams: int
    live_topics: int
    remembered_articles: int
    terms: int
    #: Article ids dropped to stay within the cap, since this detector was created or restored.
    forgotten_articles: int
