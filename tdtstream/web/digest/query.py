"""Putting a digest together."""

from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from tdtstream.web.digest import ranking, telling
from tdtstream.web.digest.shapes import Digest, DigestQuery, Link, Story, StorylineName
from tdtstream.web.digest.titles import Background
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries.answers import select
from tdtstream.web.store.queries.selection import summaries

_DAY_SECONDS = 86_400
#: A story's headlines are chosen from at most this many of its latest articles in the period.
_ARTICLES_READ = 2000


def digest(
    database: Database, query: DigestQuery, zone: ZoneInfo, languages: tuple[str, ...]
) -> Digest:
    since, until = _period(database, query, zone)
    values = query.model_dump(exclude={"day"}) | {"since": since, "until": until}
    stories = ranking.candidates(database, query, values)
    background = Background(database, since)
    articles = sum(len(story.articles) for story in stories)
    ranked = ranking.best(database, stories, (since, until), background)
    return Digest(
        since=datetime.fromtimestamp(since, UTC) if until else None,
        until=datetime.fromtimestamp(until, UTC),
        articles=articles,
        story_count=len(stories) - sum(story.parts for story in ranked),
        stories=[
            _story(database, values, story, languages, background)
            for story in ranked[: query.limit]
        ],
    )


def _period(database: Database, query: DigestQuery, zone: ZoneInfo) -> tuple[int, int]:
    if query.day:
        start, end = (datetime.combine(query.day + timedelta(n), time.min, zone) for n in (0, 1))
        return int(start.timestamp()), int(end.timestamp()) - 1
    # End at the latest article. The stream's clock runs on through a silence.
    latest = database.value(
        f"""SELECT t.last_at FROM topics t WHERE {query.condition(database)}
        ORDER BY t.last_at DESC LIMIT 1""",
        **query.model_dump(exclude={"day", "since", "until"}),
    )
    until = int(query.until.timestamp()) if query.until else latest or 0
    since = int(query.since.timestamp()) if query.since else until - _DAY_SECONDS + 1
    return since, max(since, until)


def _story(
    database: Database,
    values: dict[str, Any],
    story: ranking.Candidate,
    languages: tuple[str, ...],
    background: Background,
) -> Story:
    values = values | {"id": story.id, "name": story.name, "articles": to_json(story.articles)}
    members = ranking.members(":id", ":name")
    own = """FROM articles a CROSS JOIN topics t ON t.key = a.topic
        WHERE a.key IN (SELECT value FROM json_each(:articles))"""
    reports = f"{own} AND duplicate_of IS NULL" if story.reports else own
    articles = select(
        database,
        Link,
        f"""SELECT a.id AS article_id, t.id AS topic_id, title, url, source, a.lang, published_at
        {reports} ORDER BY a.at DESC, a.key DESC LIMIT {_ARTICLES_READ}""",
        values,
    )[::-1]
    headlines = set(database.column(f"SELECT DISTINCT t.headline AS found {own}", values))
    lead, developments = telling.tell(articles, headlines, languages, background)
    key = database.value("SELECT key FROM topics WHERE id = :id", id=lead.topic_id)
    [topic] = summaries(database, [key])
    first_at = database.value(
        f"SELECT min(first_at) FROM topics WHERE key IN {members} AND first_at", **values
    )
    return Story(
        headline=topic.headline if topic.named else lead.title,
        importance=round(story.importance, 3),
        stream=topic.stream,
        topic_id=topic.topic_id,
        storyline=StorylineName(parent_id=story.id, name=story.name) if story.name else None,
        is_new=(first_at or 0) >= values["since"],
        first_at=first_at,
        last_at=articles[-1].published_at,
        articles=len(story.articles),
        earlier_articles=database.value(
            f"SELECT count(*) FROM articles WHERE topic IN {members} AND at < :since",
            **values,
        ),
        sources=database.value(f"SELECT count(DISTINCT source) {reports}", **values),
        lead=lead,
        developments=developments,
    )
