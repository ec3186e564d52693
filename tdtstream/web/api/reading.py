"""Looking at topics and articles."""

import asyncio
from difflib import get_close_matches
from typing import Annotated, TypeVar

from fastapi import APIRouter, HTTPException, Query, Request, params

from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.web.api.languages import Languages, translated
from tdtstream.web.process import Process
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import (
    answers,
    details,
    history,
    inventory,
    lists,
    storylines,
    timeline,
)
from tdtstream.web.store.queries.selection import Name

T = TypeVar("T")

CATCH_UP_SECONDS = 10.0


def caught_up(model: ReadModel) -> params.Depends:
    """Holds requests back during a rebuild, when the model may have text that was taken down."""

    async def wait() -> None:
        try:
            async with asyncio.timeout(CATCH_UP_SECONDS):
                await model.catch_up()
        except TimeoutError:
            raise HTTPException(503, "the viewer is still reading past events") from None

    return params.Depends(wait)


def known_watch(process: Process) -> params.Depends:
    """Refuses a mistyped `watch`, whose empty answer would look like a quiet day."""

    async def check(request: Request) -> None:
        name = request.query_params.get("watch")
        if name is not None and process.watches.is_ready:
            found(process.watches.get(name), name, "watch")

    return params.Depends(check)


def found(answer: T | None, id_: str, kind: str = "topic") -> T:
    if answer is None:
        raise HTTPException(404, f"there is no {kind} {id_!r}")
    return answer


async def known_stream(model: ReadModel, name: str | None) -> str:
    """With no name, the only stream or else the default one."""
    streams = await model.ask(inventory.stream_names) or [DEFAULT_STREAM]
    stream = name or (streams[0] if len(streams) == 1 else DEFAULT_STREAM)
    if stream in streams:
        return stream
    if name is None:
        raise HTTPException(409, "there are several streams: name one")
    hint = "".join(f": did you mean {each!r}?" for each in get_close_matches(name, streams, 1))
    raise HTTPException(404, f"there is no stream {name!r}{hint}")


def router(model: ReadModel, process: Process) -> APIRouter:
    routes = APIRouter(tags=["Reading"], dependencies=[caught_up(model), known_watch(process)])
    _add_topics(routes, model)
    _add_storylines(routes, model)
    _add_overviews(routes, model)
    return routes


def _add_topics(routes: APIRouter, model: ReadModel) -> None:
    @routes.get("/topics")
    async def list_topics(
        query: Annotated[lists.TopicQuery, Query()], languages: Languages
    ) -> answers.TopicPage:
        """List, search and page through live and closed topics."""
        return translated(await model.ask(lists.list_topics, query), languages)

    @routes.get("/topic-count")
    async def count_topics(query: Annotated[lists.TopicFilter, Query()]) -> answers.TopicCount:
        """How many topics a list has, over all its pages."""
        return await model.ask(lists.count_topics, query)

    @routes.get("/topics/{topic_id}")
    async def get_topic(
        topic_id: str, languages: Languages, whole: bool = False
    ) -> answers.TopicDetail:
        """A topic with its sources, tag shares and timeline. A merged id gives its survivor."""
        topic = await model.ask(details.topic_detail, topic_id, whole)
        return translated(found(topic, topic_id), languages)

    @routes.get("/topics/{topic_id}/articles")
    async def list_articles(
        topic_id: str, query: Annotated[details.ArticleQuery, Query()]
    ) -> answers.ArticlePage:
        """A topic's articles and why each joined, with reprints folded under their originals."""
        return found(await model.ask(details.topic_articles, topic_id, query), topic_id)

    @routes.get("/articles")
    async def find_articles(
        article_id: Name | None = None, url: Name | None = None, stream: Name | None = None
    ) -> answers.ArticlePage:
        """The articles with an id or a URL, and where they are."""
        if article_id is None and url is None:
            raise HTTPException(422, "give article_id or url")
        articles = await model.ask(details.find_articles, stream, article_id, url)
        return answers.ArticlePage(articles=articles, next=None)


def _add_storylines(routes: APIRouter, model: ReadModel) -> None:
    @routes.get("/storylines")
    async def list_storylines(
        query: Annotated[storylines.StorylineQuery, Query()], languages: Languages
    ) -> answers.StorylinePage:
        """The big running stories, each with its largest topics."""
        return translated(await model.ask(storylines.list_storylines, query), languages)

    @routes.get("/storylines/{parent_id}")
    async def get_storyline(
        parent_id: str, query: Annotated[storylines.ChapterQuery, Query()], languages: Languages
    ) -> answers.StorylineDetail:
        """A storyline with its topics in order. A merged id gives its survivor."""
        storyline = await model.ask(storylines.storyline_detail, parent_id, query)
        return translated(found(storyline, parent_id, "storyline"), languages)

    @routes.get("/alerts")
    async def list_alerts(
        query: Annotated[history.AlertQuery, Query()], languages: Languages
    ) -> answers.AlertPage:
        """Each `topic.trending`, latest first, with the article that set it off."""
        return translated(await model.ask(history.list_alerts, query), languages)


def _add_overviews(routes: APIRouter, model: ReadModel) -> None:
    @routes.get("/timeline")
    async def get_timeline(
        query: Annotated[timeline.TimelineQuery, Query()], languages: Languages
    ) -> answers.Timeline:
        """The busiest topics of a time, with their articles counted through it."""
        return translated(await model.ask(timeline.timeline, query), languages)

    @routes.get("/parents")
    async def list_parents(
        query: Annotated[lists.FamilyQuery, Query()], languages: Languages
    ) -> answers.Families:
        """Topics grouped by `parent_id`, latest first. `/storylines` says more of them."""
        return translated(await model.ask(lists.families, query), languages)

    @routes.get("/filters")
    async def list_filters() -> answers.Filters:
        """The streams, and the tags that articles have."""
        return await model.ask(lists.filters)

    @routes.get("/commands")
    async def list_commands(query: Annotated[history.CommandQuery, Query()]) -> answers.CommandPage:
        """The commands that have been carried out, latest first."""
        return await model.ask(history.list_commands, query)

    @routes.get("/corrections")
    async def list_corrections() -> list[answers.Correction]:
        """The tags that people have set, for training."""
        return await model.ask(details.corrections)
