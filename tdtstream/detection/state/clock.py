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

    def review_doubts(self, date: float, time: float, article_id: str) -> list[tuple[float, str]]:
        """Note the latest article if it is doubted, and return those whose dates it bears out."""
        if time < date:
            self.doubted.append((date, article_id))
        borne_out = [doubt for doubt in self.doubted if doubt[0] <= time + LEAP]
        self.doubted = [
            doubt
            for doubt in self.doubted[-WINDOW:]
            if doubt[0] > time + LEAP and doubt[0] in self.dates
        ]
        return borne_out


class Clock(Struct, array_like=True):
    #: The latest believed date, in epoch seconds, or 0 before the first.
    now: float = 0.0
    #: Seconds for which the stream has been known to be silent, since its last article.
    quiet: float = 0.0
    feeds: dict[int, Feed] = {}
    #: Whether a partition has filled its window. Until then, dates are taken on trust.
    checked: bool = False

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

    def observe(self, date: float, time: float, partition: int, count: int) -> Feed:
        """Take in an article's date, which is believed as `time`."""
        feed = self.feeds.get(partition)
        if feed is None:
            feed = self.feeds[partition] = Feed([], [], date, count)
        dates = feed.dates
        dates.append(date)
        feed.heard = count
        if len(dates) <= WINDOW:
            self._get_bearings(feed, time)
            return feed
        del dates[0]
        feed.position = sorted(dates)[WINDOW // 2]
        if time > self.now:
            self.now = time
        return feed

    def _get_bearings(self, feed: Feed, time: float) -> None:
        """Follow a partition's first few dates, which nothing vouches for yet."""
        window = sorted(feed.dates)
        feed.position = window[(len(window) - 1) // 2]
        if not self.checked and len(window) == WINDOW:
            # The very first dates were taken on trust, and can only now be checked.
            self.checked = True
            limit = feed.position + max(_leap(window), LATENESS)
            dates = (other for each in self.feeds.values() for other in each.dates)
            self.now = max(other for other in dates if other <= limit)
        if time > self.now and (len(self.feeds) == 1 or time <= self.now + LEAP):
            self.now = time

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
