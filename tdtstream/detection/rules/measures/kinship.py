"""The evidence that two outlines are of one storyline, weighed up."""

from math import log, log1p
from operator import mul
from typing import NamedTuple

from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.signals.outlines.signal import Outline

#: Outlines that have less than this cosine are not weighed.
MIN_COSINE = 0.17
#: A storyline with more articles than this may be a standing theme, and so asks for more.
LARGE = 30


class Kinship(NamedTuple):
    """The pieces of evidence, or the weight of each. docs/storylines.md explains them."""

    #: Always 1.
    bias: float
    cosine: float
    breadth: float
    exclusive: float
    figures: float
    days: float
    articles_since: float
    size: float
    oversize: float
    topics: float
    own_topics: float


#: `python -m benchmarks.storylines` fits these.
KINSHIP = Kinship(
    bias=2.08,
    cosine=0.96,
    breadth=0.79,
    exclusive=0.4,
    figures=-3.15,
    days=-0.39,
    articles_since=-0.2,
    size=-0.17,
    oversize=-0.57,
    topics=0.03,
    own_topics=-0.35,
)


def gather(
    own: Outline,
    other: Outline,
    cosine: float,
    overlap: tuple[float, float],
    topics: tuple[int, int],
) -> Kinship:
    """`overlap` is from `terms.overlap`, and `topics` says how many each of the two has."""
    strongest, exclusive = overlap
    size = max(own.articles, other.articles)
    return Kinship(
        1.0,
        log(cosine / 0.3),
        # One shared term, such as a country's name, makes a theme and not a story.
        log((cosine * (1 - strongest) + 0.03) / 0.2),
        log(exclusive / 0.3 + 0.1),
        5 * max(own.figures, other.figures),
        log1p(abs(own.time - other.time) / DAY),
        log((20 + abs(own.count - other.count)) / 100),
        log(min(size, LARGE)),
        log(max(size / LARGE, 1)),
        log(min(max(topics), LARGE / 2)),
        log(min(topics)),
    )


def weigh(evidence: Kinship, weights: Kinship) -> float:
    """Over 0 if they are of one storyline."""
    return float(sum(map(mul, evidence, weights)))
