"""The only ways in which a stream's state changes.

Each is a decision already taken, so applying it scores nothing and reads no setting. The journal
stores them by tag and position: never reuse a tag, and add a field at the end, with a default.
"""

from msgspec import Struct

from tdtstream.detection.state.model import Member, Topic


class Report(Struct, array_like=True, gc=False):
    """What an original article brings to the engine."""

    vector: bytes
    #: All its terms, to be counted. An edit brings none.
    terms: bytes
    passages: bytes
    #: Whether its body alone tells which story it is.
    self_contained: bool
    time: float
    #: Whether the measure placed it, and not a person.
    scored: bool


class Change(Struct, array_like=True, gc=False):
    pass


class Observe(Change, tag=1):
    """An article's date reaches the clock."""

    date: float
    #: The date as far as it is believed.
    time: float
    partition: int
    article_id: str


class Wait(Change, tag=2):
    """The stream has been silent for a while longer."""

    seconds: float


class Open(Change, tag=3):
    topic: Topic
    #: For a followed topic, the vectors of its examples.
    seeds: tuple[bytes, ...] = ()


class Admit(Change, tag=4):
    """An article is remembered, in place of any with its id."""

    member: Member
    report: Report | None = None


class Withdraw(Change, tag=5):
    """An article leaves its topic. Its first reprint, if any, becomes the original."""

    article_id: str


class Relocate(Change, tag=6):
    """One article goes to another topic."""

    article_id: str
    topic_id: str
    by_hand: bool


class Absorb(Change, tag=7):
    topic_id: str
    into: str
    by_hand: bool


class Label(Change, tag=8):
    topic_id: str
    headline: str
    headline_from: str | None
    keywords: list[str]
    parent_id: str


class Flag(Change, tag=9):
    topic_id: str
    confirmed: bool
    trending: bool


class Shut(Change, tag=10):
    topic_id: str


class Forget(Change, tag=11):
    """The oldest remembered article is dropped. Its topic keeps what it contributed."""


class Ban(Change, tag=12):
    """Articles whose id or URL has this hash are refused from now on."""

    hash: int


class HoldTags(Change, tag=13):
    """A person has tagged this article."""

    article_id: str


class Tested(Change, tag=14):
    """A topic has been tested for being two stories."""

    topic_id: str


AnyChange = (
    Observe
    | Wait
    | Open
    | Admit
    | Withdraw
    | Relocate
    | Absorb
    | Label
    | Flag
    | Shut
    | Forget
    | Ban
    | HoldTags
    | Tested
)
