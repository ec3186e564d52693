"""Corrections. Each becomes a command to the detector, and its events are the answer."""

import asyncio
from contextlib import suppress
from typing import Any, Literal, TypedDict

import msgspec
from fastapi import APIRouter, HTTPException, Response

from tdtstream.errors import RejectedError
from tdtstream.records import commands
from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.records.events import CommandRejected
from tdtstream.web.api import bodies
from tdtstream.web.api.reading import caught_up, found
from tdtstream.web.context import Context
from tdtstream.web.store import ReadModel, log
from tdtstream.web.store.queries import details
from tdtstream.web.store.queries.answers import Shape

#: Commands queue behind articles, so with a backlog the answer is "pending".
WAIT_SECONDS = 10.0
_REQUESTS_REMEMBERED = 10_000


class Outcome(Shape):
    status: Literal["done", "rejected", "pending"]
    """Answered with 200, 409 and 202."""
    detail: str | None
    """Why it was rejected."""
    command_ids: list[str]
    events: list[dict[str, Any]]


class _Envelope(TypedDict):
    id: str
    stream: str
    actor: str


class Steering:
    def __init__(self, context: Context, model: ReadModel) -> None:
        self._context = context
        self._model = model
        #: The ids of each recent request's commands, of which the first is the request's own.
        self._sent: dict[str, tuple[str, ...]] = {}

    async def follow(self, body: bodies.Follow, response: Response) -> Outcome:
        """Open a topic from examples. It never expires and is never absorbed."""
        analysed = await self._context.analyse(
            [
                p.model_copy(update={"lang": body.lang or p.lang}).article(body.stream)
                for p in body.examples
            ]
        )
        command = commands.Follow(
            **_envelope(body, body.stream),
            name=body.name,
            examples=tuple(article.text for article in analysed),
            meanings=tuple(article.meaning for article in analysed),
        )
        return await self._carry_out(response, command)

    async def merge(self, topic_id: str, body: bodies.Merge, response: Response) -> Outcome:
        """Move all of a topic's articles to another. Its id then leads there."""
        topic, into = await self._locate(topic_id), await self._locate(body.into)
        if topic.stream != into.stream:
            raise HTTPException(409, "the topics are in different streams")
        envelope = _envelope(body, topic.stream)
        return await self._carry_out(
            response, commands.Merge(**envelope, topic_id=topic_id, into=into.topic_id)
        )

    async def split(self, topic_id: str, body: bodies.Split, response: Response) -> Outcome:
        """Move some of a topic's articles to a new topic."""
        envelope = _envelope(body, (await self._locate(topic_id)).stream)
        ids = tuple(dict.fromkeys(body.article_ids))
        return await self._carry_out(
            response, commands.Split(**envelope, topic_id=topic_id, article_ids=ids)
        )

    async def rename(self, topic_id: str, body: bodies.Rename, response: Response) -> Outcome:
        """Give a topic a headline that stays."""
        envelope = _envelope(body, (await self._locate(topic_id)).stream)
        return await self._carry_out(
            response, commands.Rename(**envelope, topic_id=topic_id, headline=body.headline)
        )

    async def close(self, topic_id: str, body: bodies.Command, response: Response) -> Outcome:
        """Close a topic for good."""
        envelope = _envelope(body, (await self._locate(topic_id)).stream)
        return await self._carry_out(response, commands.Close(**envelope, topic_id=topic_id))

    async def move(self, body: bodies.Move, response: Response) -> Outcome:
        """Move an article to another topic."""
        topic = await self._locate(body.topic_id)
        envelope = _envelope(body, topic.stream)
        return await self._carry_out(
            response, commands.Move(**envelope, article_id=body.article_id, topic_id=topic.topic_id)
        )

    async def retag(self, body: bodies.Retag, response: Response) -> Outcome:
        """Replace an article's tags."""
        # The detector would accept any id, since it may have forgotten the article.
        stream = await self._stream_of(body.article_id, body.stream)
        if stream is None:
            raise HTTPException(404, f"there is no article {body.article_id!r}")
        envelope = _envelope(body, stream)
        tags = tuple(dict.fromkeys(body.tags))
        return await self._carry_out(
            response, commands.Retag(**envelope, article_id=body.article_id, tags=tags)
        )

    async def take_down(self, body: bodies.TakeDown, response: Response) -> Outcome:
        """Remove an article, erase its text, and refuse it if it is sent again."""
        targets: list[tuple[str, str | None]]
        if body.article_id is not None:
            stream = await self._stream_of(body.article_id, body.stream)
            targets = [(stream or body.stream or DEFAULT_STREAM, body.article_id)]
        else:
            # The detector forgets old articles, and then knows them by no URL.
            known = await self._model.ask(details.find_articles, body.stream, None, body.url)
            targets = [(article.stream, article.article_id) for article in known]
        targets = targets or [(body.stream or DEFAULT_STREAM, None)]
        return await self._carry_out(
            response,
            *(
                commands.TakeDown(**_envelope(body, stream, n), article_id=article_id, url=body.url)
                for n, (stream, article_id) in enumerate(targets)
            ),
        )

    async def get_command(self, command_id: str, response: Response) -> Outcome:
        """A recent command's outcome. One with no events here, even an unknown one, is pending."""
        return await self._outcome(response, self._sent.get(command_id, (command_id,)))

    async def _locate(self, topic_id: str) -> details.Located:
        return found(await self._model.ask(details.locate, topic_id), topic_id)

    async def _stream_of(self, article_id: str, stream: str | None) -> str | None:
        known = await self._model.ask(details.find_articles, stream, article_id, None)
        if len(known) > 1:
            raise HTTPException(409, f"several streams have an article {article_id!r}: name one")
        return known[0].stream if known else None

    async def _carry_out(self, response: Response, *to_send: commands.AnyCommand) -> Outcome:
        ids = await self._send_once(to_send)
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                seen = self._model.last_event
                while (await self._outcome(response, ids)).status == "pending":
                    await self._model.wait_past(seen)
                    seen = self._model.last_event
                if self._model.backlog:
                    # The rest of the command's events may be in the next batch.
                    await self._model.wait_past(self._model.last_event)
        return await self._outcome(response, ids)

    async def _send_once(self, to_send: tuple[commands.AnyCommand, ...]) -> tuple[str, ...]:
        ids = tuple(command.id for command in to_send)
        is_answered = await self._model.ask(log.caused_by, ids[:1])
        if is_answered or ids[0] in self._sent:
            return self._sent.get(ids[0], ids[:1])
        # Noted first, since Kafka may yet store a command whose sending seemed to fail.
        self._sent[ids[0]] = ids
        if len(self._sent) > _REQUESTS_REMEMBERED:
            del self._sent[next(iter(self._sent))]
        try:
            for command in to_send:
                await self._context.process.submit(command)
        except RejectedError:
            del self._sent[ids[0]]
            raise
        return ids

    async def _outcome(self, response: Response, ids: tuple[str, ...]) -> Outcome:
        events = await self._model.ask(log.caused_by, ids)
        reasons = [event.reason for event in events if isinstance(event, CommandRejected)]
        status: Literal["done", "rejected", "pending"]
        if {event.command_id for event in events} != set(ids):
            status, response.status_code = "pending", 202
        elif len(reasons) == len(ids):
            status, response.status_code = "rejected", 409
        else:
            status, response.status_code = "done", 200
        detail = reasons[0] if reasons else None
        return Outcome(
            status=status, detail=detail, command_ids=list(ids), events=msgspec.to_builtins(events)
        )


def _envelope(body: bodies.Command, stream: str, number: int = 0) -> _Envelope:
    """`number` tells apart the commands of one request."""
    command_id = f"{body.command_id}.{number}" if number else body.command_id
    return _Envelope(id=command_id, stream=stream, actor=body.actor)


def router(context: Context, model: ReadModel) -> APIRouter:
    steering = Steering(context, model)
    routes = APIRouter(
        tags=["Steering"],
        dependencies=[caught_up(model)],
        responses={202: {"model": Outcome, "description": "Not yet carried out"}},
    )
    routes.post("/topics")(steering.follow)
    routes.post("/topics/{topic_id}/merge")(steering.merge)
    routes.post("/topics/{topic_id}/split")(steering.split)
    routes.post("/topics/{topic_id}/rename")(steering.rename)
    routes.post("/topics/{topic_id}/close")(steering.close)
    routes.post("/articles/move")(steering.move)
    routes.post("/articles/retag")(steering.retag)
    routes.post("/articles/take-down")(steering.take_down)
    routes.get("/commands/{command_id}")(steering.get_command)
    return routes
