"""A stream's sense of time, made from its articles' dates and never from a wall clock."""

from msgspec import Struct

HOUR = 3600.0
DAY = 24 * HOUR

#: Each input partition's position is the median of this many dates, so two wild ones are harmless.
WINDOW = 5
#: How far past that median a date is believed at once. A longer leap waits for more to follow it.
LEAP = 2 * DAY
#: How far behind that median a date is believed, and how far ahead until the window has filled.
LATENESS = 30 * DAY
#: A partition that has had none of this many articles no longer holds back expiry.
SILENCE = 10_000


class Feed(Struct, array_like=True):
    """The latest dates from one input partition."""

    dates: list[float]
    #: The articles among them whose dates were too far ahead to believe.
    doubted: list[tuple[float, str]]
    position: float
    #: The stream's article count when this partition was last heard from.
    heard: int


class Clock(Struct, array_like=True):
    #: The latest believed date, in epoch seconds, or 0 before the first.
    now: float = 0.0
    #: Seconds for which the stream has been known to be silent, since its last article.
    quiet: float = 0.0
    feeds: dict[int, Feed] = {}

    @property
    def checked(self) -> bool:
        """Whether a partition has filled its window. Until then, dates are taken on trust."""
        return WINDOW in [len(feed.dates) for feed in self.feeds.values()]

    def believe(self, date: float | None, partition: int) -> float:
        """The time at which to place an article: its date, unless that is missing or wild."""
        feed = self.feeds.get(partition)
        if date is None or feed is None:
            return self.now if date is None else date
        if feed.position - LATENESS <= date <= feed.position + LEAP:
            return date
        window = sorted([*feed.dates[1 - WINDOW :], date])
        median = window[(len(window) - 1) // 2]
        leap = _leap(window)
        if median - max(leap, LATENESS) <= date <= median + leap:
            return date
        return max(other for other in window if other <= median + leap)

    def observe(
        self, date: float, partition: int, article_id: str, count: int
    ) -> list[tuple[float, str]]:
        """Take in an article's date. Returns earlier articles whose doubted dates it bears out."""
        time = self.believe(date, partition)
        feed = self.feeds.get(partition)
        if feed is None:
            feed = self.feeds[partition] = Feed([], [], date, count)
        young = len(feed.dates) < WINDOW
        checked = not young or self.checked
        feed.dates = [*feed.dates[1 - WINDOW :], date]
        feed.position = sorted(feed.dates)[(len(feed.dates) - 1) // 2]
        feed.heard = count

        alone = len(self.feeds) == 1
        if not checked and len(feed.dates) == WINDOW:
            # The very first dates were taken on trust, and can only now be checked.
            limit = feed.position + max(_leap(sorted(feed.dates)), LATENESS)
            dates = (other for each in self.feeds.values() for other in each.dates)
            self.now = max(other for other in dates if other <= limit)
        if time > self.now and (alone or not young or time <= self.now + LEAP):
            self.now = time

        if time < date:
            feed.doubted.append((date, article_id))
        if not feed.doubted:
            return []
        borne_out = [doubt for doubt in feed.doubted if doubt[0] <= time + LEAP]
        feed.doubted = [
            doubt
            for doubt in feed.doubted[-WINDOW:]
            if doubt[0] > time + LEAP and doubt[0] in feed.dates
        ]
        return borne_out

    def watermark(self, count: int) -> float:
        """The time that every active partition has reached."""
        slowest = self.now
        for feed in self.feeds.values():
            if feed.position < slowest and count - feed.heard < SILENCE:
                slowest = feed.position
        return slowest


def _leap(window: list[float]) -> float:
    """The longest believable step, which is longer in a stream whose dates are far apart."""
    if len(window) < WINDOW:
        return LATENESS
    step = 4 * (window[-2] - window[1])
    if step > LATENESS:
        # Two wild dates must not vouch for each other, so the closest three have to agree.
        step = max(LATENESS, 4 * min(window[i + 2] - window[i] for i in range(WINDOW - 2)))
    return max(LEAP, step)
