"""Which stories mattered most in a period."""

from bisect import bisect_right
from dataclasses import dataclass, field
from heapq import nlargest
from math import log10, sqrt
from typing import Any

from tdtstream.web.digest.shapes import DigestQuery
from tdtstream.web.digest.titles import Background, Vector, cosine, total
from tdtstream.web.store.database import Database
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.selection import IN_PERIOD, LISTED, family

#: A story's importance is its peak times (reports now / reports at its busiest) to this power.
_FADING = 0.35
#: One that was running before the period keeps this much, since its readers know of it.
_RUNNING = 0.9
#: An earlier title is of the same kind as a story's if its cosine with them is this high.
_ALIKE = 0.17
#: With fewer reports than this, a story's titles say too little of its kind.
_FEWEST_TITLES = 3
_TITLES_READ = 200
#: Stories that break in one period, with this many reports each, are one if their titles have this
#: cosine. A great event breaks on several fronts before anything links them.
_BURST, _SAME_EVENT = 4, 0.12
#: Ten times the reports add this much importance, about as on the detector's scale.
_TENFOLD = 0.4
#: This many stories are weighed whatever the limit, so that the limit does not change the order.
_WEIGHED = 150


@dataclass
class Candidate:
    """A storyline, or a topic that is in none."""

    id: str
    name: str | None
    #: The most that it has ever had, which may have been before the period or after.
    peak: float
    #: The keys of the topics that have articles in the period.
    topics: list[int] = field(default_factory=list)
    articles: int = 0
    #: The articles that are no reprints.
    reports: int = 0
    importance: float = 0.0
    is_new: bool = False
    #: How many stories have been gathered into it.
    parts: int = 0
    #: Those of the period, together.
    titles: Vector = field(default_factory=dict)

    @property
    def members(self) -> str:
        """SQL for the keys of all its topics, given ``:id``."""
        return "(SELECT key FROM topics WHERE id = :id)" if self.name is None else family(":id")


def in_period(query: DigestQuery) -> str:
    """SQL for whether the article ``a`` is one that the digest is about."""
    watched = f" AND +a.key IN ({matched(query.watch)})" if query.watch else ""
    return f"a.at BETWEEN :since AND :until{watched}"


def candidates(database: Database, query: DigestQuery, values: dict[str, Any]) -> list[Candidate]:
    rows = database.column(
        f"""SELECT json_array(
            coalesce(s.id, t.id), s.name, coalesce(s.importance, t.importance), t.key,
            count(*), count(*) - count(a.duplicate_of)
        ) AS found
        FROM topics t CROSS JOIN articles a ON a.topic = t.key AND {in_period(query)}
        LEFT JOIN storylines s ON s.id = t.parent_id AND s.state IN {LISTED}
        WHERE {query.condition(database)} AND {IN_PERIOD} GROUP BY t.last_at, t.key""",
        values,
        nested=True,
    )
    stories: dict[tuple[str, bool], Candidate] = {}
    for id_, name, peak, topic, articles, reports in rows:
        story = stories.setdefault((id_, name is None), Candidate(id_, name, peak))
        story.topics.append(topic)
        story.articles += articles
        story.reports += reports
    return list(stories.values())


def best(
    database: Database, stories: list[Candidate], period: tuple[int, int], background: Background
) -> list[Candidate]:
    """The stories that could be in a digest, most important first."""
    reports = sum(story.reports for story in stories)
    # The highest peaks are weighed. Archived stories may have no peak, and go by reports.
    weighed = nlargest(_WEIGHED, stories, key=lambda s: (s.peak, s.reports, s.articles))
    for story in weighed:
        if story.peak and story.reports:
            _weigh(database, story, period, background, reports)
    return sorted(_gather(sorted(weighed, key=_rank, reverse=True)), key=_rank, reverse=True)


def _gather(ranked: list[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    bursts: list[Candidate] = []
    for story in ranked:
        is_burst = story.is_new and story.reports >= _BURST
        alike = (other for other in bursts if cosine(story.titles, other.titles) >= _SAME_EVENT)
        if is_burst and (event := next(alike, None)):
            growth = _TENFOLD * log10(1 + story.reports / event.reports)
            event.importance = min(event.importance + growth, 1.0)
            event.topics += story.topics
            event.articles += story.articles
            event.reports += story.reports
            event.parts += 1
        else:
            kept.append(story)
            bursts += [story] if is_burst else []
    return kept


def _weigh(
    database: Database,
    story: Candidate,
    period: tuple[int, int],
    background: Background,
    all_reports: int,
) -> None:
    since, until = period
    values = {"id": story.id, "since": since, "until": until}
    reports = f"FROM articles WHERE topic IN {story.members} AND duplicate_of IS NULL"
    dates = database.column(f"SELECT at AS found {reports} ORDER BY at", values)
    busiest = max(bisect_right(dates, date + until - since) - n for n, date in enumerate(dates))
    story.is_new = dates[0] >= since
    story.importance = story.peak * (story.reports / busiest) ** _FADING
    if not story.is_new:
        story.importance *= _RUNNING
    if story.reports >= _FEWEST_TITLES:
        sql = (
            f"SELECT title AS found {reports} AND at BETWEEN :since AND :until LIMIT {_TITLES_READ}"
        )
        story.titles = total(map(background.read, database.column(sql, values)))
        # A routine has many titles of its kind in any period.
        own = set(database.column(f"SELECT key AS found FROM {story.members}", values))
        usual = all_reports * background.share_like(story.titles, _ALIKE, but=own)
        story.importance *= sqrt(story.reports / (story.reports + usual))


def _rank(story: Candidate) -> tuple[float, int, int]:
    return story.importance, story.reports, story.articles
