"""What a detector tells about itself when asked. Asking changes nothing."""

from typing import Literal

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
    #: What chose it: its score by words, its meaning in another language, the article being a
    #: reprint of one of its own, or a person's rule.
    decided_by: Literal["score", "meaning", "reprint", "rule"] | None = None
    #: The measures behind the score, by name.
    evidence: dict[str, float] = {}


class Census(Struct, frozen=True, kw_only=True):
    """The size of a detector's state, over all its streams."""

    streams: int
    live_topics: int
    remembered_articles: int
    terms: int
    #: Article ids dropped to stay within the cap, since this detector was created or restored.
    forgotten_articles: int
    #: Articles that came with the id of an unrelated one, over the same time.
    reused_ids: int
