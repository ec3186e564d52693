"""How fast reports of a story are coming, and how rare that is in its stream."""

from math import exp, log, log10, sqrt

from msgspec import Struct

from tdtstream.detection.ledger.clock import DAY

#: Heat falls to 1/e once the days and the articles that have passed have this geometric mean.
#: That is 25 days at four articles a day, two days at 500, and 50 minutes at two million.
COOLING = 50.0
#: A story's usual flow is taken over this many times as long.
USUAL_SPAN = 4
#: Heat is counted in levels, each this much above the last.
STEP = 1.05
#: A burst is over when its heat has fallen by this many levels, which is to about a third.
EBB = 22
#: A new stream is taken to have had this many articles, whose bursts fall off by this power.
PRIOR_ARTICLES, PRIOR_POWER = 300, 3.4
#: The counts are halved when they cover this many articles, so that they follow the stream.
MEMORY = 200_000
#: An importance of 1 is reached once in 10 to this power articles.
DECADES = 5
#: The alerts allowed for each article. Any beyond that make an overdraft, which raises the bar.
ALLOWANCE = 0.0085

_LOG_STEP = log(STEP)


class Burst(Struct, array_like=True, gc=False):
    """The reports of one topic or storyline."""

    #: Two fading counts of them, the second of which fades more slowly.
    recent: float = 0.0
    usual: float = 0.0
    #: The time of the latest, and the stream's article count then.
    time: float = 0.0
    count: int = 0
    #: Its heat then, as a level.
    level: int = 0
    #: The highest level since the burst began, and the importance of its latest alert.
    peak: int = 0
    alerted: float = 0.0

    def warm(self, weight: float, time: float, count: int) -> None:
        if time > self.time:
            if self.usual:
                elapsed = sqrt((time - self.time) / DAY * (count - self.count)) / COOLING
                self.recent *= exp(-elapsed)
                self.usual *= exp(-elapsed / USUAL_SPAN)
            self.time = time
        self.recent += weight
        self.usual += weight
        self.count = count
        # Heat is the reports beyond the story's usual flow, so a flow that never changes has none.
        heat = self.recent - (self.usual - self.recent) / (USUAL_SPAN - 1)
        self.level = int(log(heat) / _LOG_STEP) if heat > 1 else 0

    def absorb(self, other: "Burst") -> None:
        time, count = max(self.time, other.time), max(self.count, other.count)
        cooled = Burst(other.recent, other.usual, other.time, other.count)
        for burst in (self, cooled):
            burst.warm(0.0, time, count)
        self.recent += cooled.recent
        self.usual += cooled.usual
        self.peak, self.alerted = max(self.peak, other.peak), max(self.alerted, other.alerted)


class Scale(Struct, array_like=True):
    """Turns a level into an importance, which means the same in every stream."""

    articles: float = 0.0
    #: How many bursts have reached each level.
    bursts: list[float] = []
    #: The source of the latest article, and how many in a row it has sent.
    source: str | None = None
    run: int = 0
    #: The alerts that have not been paid off.
    overdraft: float = 0.0

    def count(self, source: str | None) -> None:
        self.source, self.run = source, self.run + 1 if source == self.source else 1
        self.articles += 1
        self.overdraft = self.overdraft - ALLOWANCE if self.overdraft > ALLOWANCE else 0.0
        if self.articles >= MEMORY:
            self.articles /= 2
            self.bursts = [bursts / 2 for bursts in self.bursts]

    def follow(self, burst: Burst, is_whole_story: bool) -> float:
        """Take note of a burst that has just been warmed. At a new peak, return its importance."""
        level, peak = burst.level, burst.peak
        if level < peak - EBB:
            burst.peak, burst.alerted = level, 0.0
        if level <= peak:
            return 0.0
        burst.peak = level
        if is_whole_story:
            self.bursts += [0.0] * (level + 1 - len(self.bursts))
            for reached in range(peak + 1, level + 1):
                self.bursts[reached] += 1
        return self.importance(level)

    def importance(self, level: int) -> float:
        seen = self.bursts[level] if level < len(self.bursts) else 0.0
        expected = PRIOR_ARTICLES * STEP ** (-PRIOR_POWER * level)
        rarity = (self.articles + PRIOR_ARTICLES) / (max(seen, 1.0) + expected)
        return min(round(1000 * max(log10(rarity), 0.0) / DECADES) / 1000, 1.0)
