"""Which stories mattered most in a period."""

from bisect import bisect_right
from dataclasses import dataclass, field
from heapq import nlargest
from math import log10, sqrt
from typing import Any, NamedTuple

from tdtstream.web.digest.shapes import DigestQuery
from tdtstream.web.digest.titles import Background, Vector, cosine, total
from tdtstream.web.store.database import Database, given, to_json
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.selection import IN_PERIOD, LISTED, family

#: A story fades: its importance is peak * (reports now / reports at its busiest) ** _FADING.
_FADING = 0.35
#: A story that began before the period is multiplied by this, since readers already know of it.
_RUNNING = 0.9
#: An earlier title is of the same kind as a story's if its cosine with them is this high.
_ALIKE = 0.17
#: With fewer reports than this, a story's titles say too little of its kind.
_FEWEST_TITLES = 3
_TITLES_READ = 200
#: New stories with _BURST reports each are told as one if their titles' cosine is _SAME_EVENT or
#: more. A great event starts several topics at once, before the detector has linked them.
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
    #: The highest importance that it has ever had, which may be outside the period.
    peak: float
    #: The keys of its articles in the period. With a watch, only those that match.
    articles: list[int] = field(default_factory=list)
    #: How many of them are not reprints.
    reports: int = 0
    importance: float = 0.0
    is_new: bool = False
    #: How many stories have been gathered into it.
    parts: int = 0
    #: The sum of the vectors of its titles in the period.
    titles: Vector = field(default_factory=dict)


class _Past(NamedTuple):
    """What the read model holds of a story."""

    topics: list[int]
    #: Of all its reports, in order.
    dates: list[int]
    #: Of its reports in the period.
    titles: list[str]


def members(story_id: str, name: str) -> str:
    """SQL for the keys of all a story's topics. The arguments are SQL for a `Candidate`'s."""
    return f"""(
        SELECT key FROM topics WHERE id = {story_id} AND {name} IS NULL
        UNION ALL SELECT key FROM {family(story_id)} WHERE {name} IS NOT NULL
    )"""


def candidates(database: Database, query: DigestQuery, values: dict[str, Any]) -> list[Candidate]:
    watched = f"AND +a.key IN ({matched(query.watch)})" if query.watch else ""
    rows = database.column(
        f"""SELECT json_array(
            coalesce(s.id, t.id), s.name, coalesce(s.importance, t.importance),
            json_group_array(a.key), count(*) - count(a.duplicate_of)
        ) AS found
        FROM topics t
        CROSS JOIN articles a ON a.topic = t.key AND a.at BETWEEN :since AND :until {watched}
        LEFT JOIN storylines s ON s.id = t.parent_id AND s.state IN {LISTED}
        WHERE {query.condition(database)} AND {IN_PERIOD} GROUP BY t.last_at, t.key""",
        values,
        nested=True,
    )
    stories: dict[tuple[str, bool], Candidate] = {}
    for id_, name, peak, articles, reports in rows:
        story = stories.setdefault((id_, name is None), Candidate(id_, name, peak))
        story.articles += articles
        story.reports += reports
    return list(stories.values())


def best(
    database: Database, stories: list[Candidate], period: tuple[int, int], background: Background
) -> list[Candidate]:
    """The stories that could be in a digest, most important first."""
    reports = sum(story.reports for story in stories)
    # Weighing is slow, so only the likeliest are weighed. An archived story may have no peak.
    weighed = nlargest(_WEIGHED, stories, key=lambda s: (s.peak, s.reports, len(s.articles)))
    reported = [story for story in weighed if story.peak and story.reports]
    for story, past in zip(reported, _pasts(database, reported, period), strict=True):
        _weigh(story, past, period, background, reports)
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
            event.articles += story.articles
            event.reports += story.reports
            event.parts += 1
        else:
            kept.append(story)
            bursts += [story] if is_burst else []
    return kept


def _pasts(database: Database, stories: list[Candidate], period: tuple[int, int]) -> list[_Past]:
    topics = members("given.story", "given.name")
    reports = f"FROM articles WHERE topic IN {topics} AND duplicate_of IS NULL"
    rows = database.column(
        f"""{given(("story", "name"))} SELECT json_array(
            (SELECT json_group_array(key) FROM {topics}),
            (SELECT json_group_array(at) {reports}),
            (SELECT json_group_array(title) FROM (
                SELECT title {reports} AND at BETWEEN :since AND :until LIMIT {_TITLES_READ}
            ))
        ) AS found FROM given""",
        {
            "given": to_json([(story.id, story.name) for story in stories]),
            "since": period[0],
            "until": period[1],
        },
        nested=True,
    )
    return [_Past(topics, sorted(dates), titles) for topics, dates, titles in rows]


def _weigh(
    story: Candidate, past: _Past, period: tuple[int, int], background: Background, all_reports: int
) -> None:
    (since, until), dates = period, past.dates
    busiest = max(bisect_right(dates, date + until - since) - n for n, date in enumerate(dates))
    story.is_new = dates[0] >= since
    story.importance = story.peak * (story.reports / busiest) ** _FADING
    if not story.is_new:
        story.importance *= _RUNNING
    if story.reports >= _FEWEST_TITLES:
        story.titles = total(map(background.read, past.titles))
        # Routine news, such as market reports, has many like titles in any period. Discount it.
        usual = all_reports * background.share_like(story.titles, _ALIKE, but=past.topics)
        story.importance *= sqrt(story.reports / (story.reports + usual))


def _rank(story: Candidate) -> tuple[float, int, int]:
    return story.importance, story.reports, len(story.articles)
