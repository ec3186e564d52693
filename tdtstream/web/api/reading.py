"""Looking at topics and articles."""

import asyncio
from typing import Annotated, TypeVar

from fastapi import APIRouter, HTTPException, Query, params

from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import answers, details, lists, timeline
from tdtstream.web.store.queries.selection import Name

T = TypeVar("T")

CATCH_UP_SECONDS = 10.0


def caught_up(model: ReadModel) -> params.Depends:
    """Holds a request back during a rebuild, which passes through text since taken down."""

    async def wait() -> None:
        try:
            async with asyncio.timeout(CATCH_UP_SECONDS):
                await model.catch_up()
        except TimeoutError:
            raise HTTPException(503, "the viewer is still reading past events") from None

    return params.Depends(wait)


def found(answer: T | None, topic_id: str) -> T:
    if answer is None:
        raise HTTPException(404, f"there is no topic {topic_id!r}")
    return answer


def router(model: ReadModel) -> APIRouter:
    routes = APIRouter(tags=["Reading"], dependencies=[caught_up(model)])
    _add_topics(routes, model)
    _add_overviews(routes, model)
    return routes


def _add_topics(routes: APIRouter, model: ReadModel) -> None:
    @routes.get("/topics")
    async def list_topics(query: Annotated[lists.TopicQuery, Query()]) -> answers.TopicPage:
        """List, search and page through live and closed topics."""
        return await model.ask(lists.list_topics, query)

    @routes.get("/topic-count")
    async def count_topics(query: Annotated[lists.TopicFilter, Query()]) -> answers.TopicCount:
        """How many topics a list has, over all its pages."""
        return await model.ask(lists.count_topics, query)

    @routes.get("/topics/{topic_id}")
    async def get_topic(topic_id: str, whole: bool = False) -> answers.TopicDetail:
        """A topic with its sources, tag shares and timeline. A merged id gives its survivor."""
        return found(await model.ask(details.topic_detail, topic_id, whole), topic_id)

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


def _add_overviews(routes: APIRouter, model: ReadModel) -> None:
    @routes.get("/timeline")
    async def get_timeline(query: Annotated[timeline.TimelineQuery, Query()]) -> answers.Timeline:
        """The busiest topics of a time, with their articles counted through it."""
        return await model.ask(timeline.timeline, query)

    @routes.get("/parents")
    async def list_parents(query: Annotated[lists.FamilyQuery, Query()]) -> answers.Families:
        """The hierarchy: groups of related topics, latest first."""
        return await model.ask(lists.families, query)

    @routes.get("/filters")
    async def list_filters() -> answers.Filters:
        """The streams, and the tags that articles have."""
        return await model.ask(lists.filters)

    @routes.get("/corrections")
    async def list_corrections() -> list[answers.Correction]:
        """The tags that people have set, for training."""
        return await model.ask(details.corrections)
