"""Which stories mattered most in a period."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from tdtstream.web.digest.shapes import DigestQuery
from tdtstream.web.store.database import Database
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.selection import IN_PERIOD, LISTED, family

#: A story keeps its peak importance times its share of its busiest time's reports, to this power.
_FADING = 0.35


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


def best(database: Database, stories: list[Candidate], seconds: int, most: int) -> list[Candidate]:
    """The top stories of a period that lasts this long."""
    top: list[Candidate] = []
    for story in sorted(stories, key=lambda s: (s.peak, s.reports, s.articles), reverse=True):
        # None of the rest can have more than its peak.
        if len(top) == most and (story.peak, story.reports, story.articles) <= _rank(top[-1]):
            break
        dates = database.column(
            f"""SELECT at AS found FROM articles
            WHERE topic IN {story.members} AND duplicate_of IS NULL ORDER BY at""",
            {"id": story.id},
        )
        share = story.reports / max(_busiest(dates, seconds), 1)
        story.importance = round(story.peak * share**_FADING, 3)
        top = sorted([*top, story], key=_rank, reverse=True)[:most]
    return top


def _rank(story: Candidate) -> tuple[float, int, int]:
    return story.importance, story.reports, story.articles


def _busiest(dates: list[int], seconds: int) -> int:
    """The most of these dates that any period of this length holds."""
    return max((bisect_right(dates, date + seconds) - n for n, date in enumerate(dates)), default=0)
