"""The changes to a stream's ledger. `effects` applies them."""

from msgspec import field

from tdtstream.detection.change import Change
from tdtstream.detection.ledger.corrections import AnyCorrection
from tdtstream.detection.ledger.model import Article, Topic

# Time


class Observe(Change, tag=1):
    """An article's date reaches the clock."""

    date: float
    #: The date as far as it is believed.
    time: float
    partition: int
    article_id: str
    #: The date is only when the article's record arrived.
    is_arrival: bool


class Wait(Change, tag=2):
    """The stream has been silent for a while longer."""

    seconds: float


# Articles


class Admit(Change, tag=10):
    """An article is remembered, in place of any with its id."""

    article: Article


class Withdraw(Change, tag=11):
    """An article leaves its topic. Its first reprint, if any, becomes the original."""

    article_id: str


class Relocate(Change, tag=12):
    """One article goes to another topic."""

    article_id: str
    topic_id: str
    by_hand: bool


class HoldTags(Change, tag=13):
    """A person has tagged this article, or has undone that."""

    article_id: str
    by_hand: bool


class Forget(Change, tag=14):
    """The oldest remembered article goes to the archive. Its topic keeps what it contributed."""

    #: How many ids the archive is to hold.
    capacity: int = 0


class Amend(Change, tag=15):
    """An article in the archive has been edited."""

    article: Article


# Topics


class Open(Change, tag=20):
    topic: Topic


class Absorb(Change, tag=21):
    """A topic's articles all go to another, and it is dropped."""

    topic_id: str
    into: str
    by_hand: bool


class Label(Change, tag=22):
    topic_id: str
    headline: str
    headline_from: str | None
    keywords: list[str]
    headlines: dict[str, tuple[str, str]] = field(default_factory=dict)


class Confirm(Change, tag=23):
    topic_id: str


class Tested(Change, tag=24):
    """A topic has been tested for being two stories."""

    topic_id: str


class Park(Change, tag=25):
    """A topic closes, in a way that `Reopen` can undo until `Shut` follows."""

    topic_id: str


class Reopen(Change, tag=26):
    topic_id: str


class Shut(Change, tag=27):
    """A live or parked topic closes for good."""

    topic_id: str


class Drop(Change, tag=28):
    """A closed topic with no remembered article leaves the ledger."""

    topic_id: str


# Alerts


class Warm(Change, tag=29):
    """An article counts towards the bursts of its topic and its storyline."""

    topic_id: str
    weight: float
    time: float
    source: str | None


class Alert(Change, tag=30):
    """An alert has been sent for a topic, and so for its storyline."""

    topic_id: str
    importance: float


# Storylines


class Name(Change, tag=40):
    """A storyline is named, and founded if it is new."""

    parent_id: str
    name: str
    by_hand: bool
    size: int = 0


class Adopt(Change, tag=41):
    """A topic leaves its storyline, and joins the one with this id if there is one."""

    topic_id: str
    parent_id: str
    by_hand: bool


class Unite(Change, tag=42):
    """A storyline's topics all go to another, and it is dropped."""

    parent_id: str
    into: str


# Corrections


class Keep(Change, tag=50):
    """A correction is kept, in place of any with its command's id."""

    correction: AnyCorrection


class Lapse(Change, tag=51):
    """A correction can no longer be undone."""

    command_id: str
