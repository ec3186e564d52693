"""One stream's ledger. Only `effects` writes to it, except that each event advances a `seq`."""

from collections import OrderedDict
from collections.abc import Iterable

from tdtstream.detection.ledger.archive import Archive, Trace
from tdtstream.detection.ledger.bursts import Burst, Scale
from tdtstream.detection.ledger.clock import Clock
from tdtstream.detection.ledger.corrections import AnyCorrection
from tdtstream.detection.ledger.idle import IdleQueue
from tdtstream.detection.ledger.model import Article, Storyline, Topic
from tdtstream.records.topics import STORYLINE_PREFIX


class Listener:
    """A signal, which is told of each change in the ledger that may concern it."""

    def moved(self, article: Article, into: Topic) -> None:
        """An article is about to go to another topic."""

    def redated(self, article: Article, date: float) -> None:
        """A date that was doubted has been borne out."""

    def succeeded(self, article: Article, heir: Article) -> None:
        """A reprint takes the place of an original that is about to be withdrawn."""

    def withdrawn(self, article: Article) -> None:
        """An article is removed or replaced, and should leave no trace."""

    def forgotten(self, article: Article, topic: Topic) -> None:
        """An article is no longer remembered, but its topic keeps what it gave."""

    def adopted(self, topic: Topic) -> None:
        """A topic has a new `parent_id`."""

    def superseded(self, parent_id: str, by: str | None) -> None:
        """No topic has this `parent_id` any more. Its articles are now under `by`, or are gone."""

    def parked(self, topic: Topic) -> None:
        """A topic has been parked, or reopened."""

    def ended(self, topic: Topic) -> None:
        """A topic has closed for good, or has been merged away."""


class Ledger:
    def __init__(self, stream: str) -> None:
        self.stream = stream
        self.listeners: list[Listener] = []
        #: How many events have been sent.
        self.seq = 0
        #: How many of those were about watches, which must not change the ids of the others.
        self.watch_events = 0
        #: `seq` when the state left format 1, which did not know each topic's latest event.
        self.upgraded_at = 0
        #: How many articles have ever been admitted.
        self.count = 0
        self.clock = Clock()
        self.scale = Scale()
        #: Oldest first.
        self.articles: OrderedDict[str, Article] = OrderedDict()
        self.has_forgotten = False
        self.archive = Archive()
        #: Forgotten articles that still lend a topic its headline, so that a removal finds them.
        self.lenders: dict[str, Article] = {}
        self.topics: dict[str, Topic] = {}
        self.storylines: dict[str, Storyline] = {}
        #: By the id of their command, oldest first.
        self.corrections: dict[str, AnyCorrection] = {}
        self.idle = IdleQueue()

        # These are indexes of the above.
        #: For an id that was reused, the ids that its later articles were given, oldest first.
        self.namesakes: dict[str, dict[str, None]] = {}
        #: Live topics: the known ones by language and name, and the followed ones.
        self.known: dict[tuple[str, str], Topic] = {}
        self.followed: dict[str, Topic] = {}
        #: The topics and storylines that a person has named.
        self.named_topics: set[str] = set()
        self.named_storylines: set[str] = set()

    def load(
        self, articles: Iterable[Article], topics: Iterable[Topic], storylines: Iterable[Storyline]
    ) -> None:
        """Fill a new ledger, and its indexes."""
        for article in articles:
            self.articles[article.id] = article
            if article.given_id is not None:
                self.namesakes.setdefault(article.given_id, {})[article.id] = None
        for topic in topics:
            self.topics[topic.id] = topic
            self.index(topic)
        self.storylines = {storyline.id: storyline for storyline in storylines}
        self.named_storylines = {s.id for s in self.storylines.values() if s.named_by_hand}

    def index(self, topic: Topic) -> None:
        if topic.headline_from is None:
            self.named_topics.add(topic.id)
        if topic.live and topic.known_as is not None:
            self.known[topic.lang, topic.known_as] = topic
        elif topic.live and topic.permanent:
            self.followed[topic.id] = topic

    def find(self, article_id: str) -> list[Article]:
        """The article and the lender with this id. It has both if a later record was skipped."""
        found = (self.articles.get(article_id), self.lenders.get(article_id))
        return [article for article in found if article]

    def trace_of(self, article_id: str) -> Trace | None:
        """What the archive holds of a forgotten article."""
        return self.archive.get(article_id) if self.has_forgotten else None

    def subject(self, key: str) -> Topic | Storyline | None:
        """What the record with this key is about."""
        if key.startswith(STORYLINE_PREFIX):
            return self.storylines.get(key.removeprefix(STORYLINE_PREFIX))
        return self.topics.get(key)

    def live_topics(self) -> int:
        return len(self.idle) + len(self.known) + len(self.followed)

    def period(self, topic: Topic) -> tuple[float, float]:
        """The dates of a topic's earliest and latest articles. Infinite if none has a date."""
        if topic.period_is_stale:
            known = (self.articles[article_id].published_at for article_id in topic.articles)
            dates = [date for date in known if date is not None]
            first, last = topic.forgotten_period
            topic.first_at, topic.last_at = min([first, *dates]), max([last, *dates])
            topic.period_is_stale = False
        return topic.first_at, topic.last_at

    def burst_of(self, topic: Topic) -> Burst:
        """That of its storyline, or else its own."""
        return (self.storylines.get(topic.parent_id) or topic).burst

    def size_of(self, storyline: Storyline) -> int:
        return storyline.past_size + sum([self.topics[i].size for i in storyline.topics])


def span(*periods: tuple[float, float]) -> tuple[float, float]:
    """The shortest period that covers all these."""
    firsts, lasts = zip(*periods, strict=True)
    return min(firsts), max(lasts)
