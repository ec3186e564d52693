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
#: At the start and after a leap of more than `LATENESS`, the clock may go back until this many
#: dates have borne it out. After that, older articles are a backfill, and it stays where it is.
PROBATION = 50
#: A leap this long may be a few mistyped years, so it closes no topic until `WITNESSES` agree.
YEAR_LEAP, WITNESSES = 300 * DAY, 20


class PartitionClock(Struct, array_like=True):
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
    partitions: dict[int, PartitionClock] = {}
    #: Whether a partition has filled its window. Until then, dates are taken on trust.
    checked: bool = False
    #: How many dates have been near `now` since the start or the latest long leap.
    witnesses: int = 0
    #: The time before a `YEAR_LEAP` that still lacks witnesses.
    held_at: float | None = None
    #: The stream's article count when one last had a date of its own.
    dated_at: int = -PROBATION

    def doubts_arrival(self, date: float, count: int) -> bool:
        """Whether a record's time of arrival would pull the clock away from a backfill's dates."""
        return date > self.now + LEAP and count - self.dated_at < PROBATION

    def believe(self, date: float | None, partition: int) -> float:
        """The time at which to place an article: its date, unless that is missing or wild."""
        own = self.partitions.get(partition)
        if date is None or own is None:
            return self.now if date is None else date
        if own.position - LATENESS <= date <= own.position + LEAP:
            return date
        window = sorted([*own.dates[1 - WINDOW :], date])
        median = window[(len(window) - 1) // 2]
        leap = _leap(window)
        if median - max(leap, LATENESS) <= date <= median + leap:
            return date
        return max(other for other in window if other <= median + leap)

    def observe(self, date: float, time: float, partition: int, count: int) -> PartitionClock:
        """Take in an article's date, which is believed as `time`."""
        own = self.partitions.get(partition)
        if own is None:
            own = self.partitions[partition] = PartitionClock([], [], date, count)
        dates = own.dates
        dates.append(date)
        own.heard = count
        if len(dates) <= WINDOW:
            self._get_bearings(own, time)
        else:
            del dates[0]
            own.position = sorted(dates)[WINDOW // 2]
            if time > self.now + LATENESS:
                self._leap_to(time)
            elif time > self.now:
                self.now = time
        if self.witnesses < PROBATION:
            self._try_out(date, count)
        return own

    def _leap_to(self, time: float) -> None:
        # In a stream whose dates are years apart, each leap lets go of the one before.
        self.held_at = self.now if time > self.now + YEAR_LEAP else None
        self.now, self.witnesses = time, 0

    def _try_out(self, date: float, count: int) -> None:
        """Count a witness for the present time, or go back if the stream has left it."""
        if date >= self.now - LATENESS:
            self.witnesses += 1
            if self.witnesses >= WITNESSES:
                self.held_at = None
            return
        heard = [each for each in self.partitions.values() if count - each.heard < PROBATION]
        position = max(each.position for each in heard)
        if self.checked and position < self.now - LATENESS:
            self.now, self.witnesses, self.held_at = position, 0, None

    def _get_bearings(self, own: PartitionClock, time: float) -> None:
        """Follow a partition's first few dates, which nothing vouches for yet."""
        window = sorted(own.dates)
        own.position = window[(len(window) - 1) // 2]
        if not self.checked and len(window) == WINDOW:
            # The very first dates were taken on trust, and can only now be checked.
            self.checked = True
            limit = own.position + max(_leap(window), LATENESS)
            dates = (other for each in self.partitions.values() for other in each.dates)
            self.now = max(other for other in dates if other <= limit)
        if time > self.now and (len(self.partitions) == 1 or time <= self.now + LEAP):
            self.now = time

    @property
    def reached(self) -> float:
        """`now`, as far as topics may be closed by it."""
        return self.now if self.held_at is None else self.held_at

    def watermark(self, count: int) -> float:
        """The time that every active partition has reached."""
        slowest = self.reached
        for each in self.partitions.values():
            if each.position < slowest and count - each.heard < SILENCE:
                slowest = each.position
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
