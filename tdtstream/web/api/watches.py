"""Watches: listing and changing them, and reading the articles that they match."""

import asyncio
from contextlib import suppress
from itertools import islice
from typing import Annotated, Self

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import ConfigDict, Field, StringConstraints, model_validator

from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.records.commands import ChangeWatches
from tdtstream.records.watches import WatchRecord
from tdtstream.watching import WatchError, check_watch
from tdtstream.watching.catalogue import Catalogue
from tdtstream.web import atom
from tdtstream.web.api import bodies, watch_feed
from tdtstream.web.api.dispatch import Dispatcher, Outcome
from tdtstream.web.api.reading import caught_up
from tdtstream.web.context import Context
from tdtstream.web.store import ReadModel, log
from tdtstream.web.store.queries import watches as queries
from tdtstream.web.store.queries.answers import Shape
from tdtstream.web.store.queries.selection import Name

#: A request is one command and one event, and each must fit in a Kafka record.
_REQUEST_BYTES = 900_000
#: How long an answer waits for the list of watches, which may trail the events.
_LISTING_SECONDS, _POLL_SECONDS = 5.0, 0.02
_FEED_GROUPS, _FEED_ARTICLES = 100, 20

WatchName = Annotated[Name, StringConstraints(strip_whitespace=True)]


class NewWatch(Shape):
    name: WatchName
    query: str | None
    """Null removes the watch, if there is one."""


class SetWatches(bodies.Command):
    name: WatchName | None = None
    query: str | None = None
    watches: list[NewWatch] = Field([])
    """Many at once, in place of `name` and `query`. If one is refused, all are."""
    replace: bool = True
    """If false, a name that is in use is refused."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if {self.name is None, self.query is None} != {bool(self.watches)}:
            raise ValueError("give a name and a query, or a list of watches")
        return self

    def queries(self) -> dict[str, str | None]:
        if self.name is not None:
            return {self.name: self.query}
        queries: dict[str, str | None] = {}
        for watch in self.watches:
            if queries.setdefault(watch.name, watch.query) != watch.query:
                raise HTTPException(422, f"two watches are named {watch.name!r}")
        return queries


class RemoveWatch(bodies.Command):
    name: WatchName


class WatchQuery(Shape):
    model_config = ConfigDict(extra="forbid")

    q: str = Field("", max_length=500)
    """Words that must each be in the name or the query."""
    limit: int = Field(100, ge=1, le=500)
    cursor: Name | None = None


class WatchPage(Shape):
    watches: list[queries.Watch]
    next: str | None
    total: int
    """How many watches there are, whatever `q` is."""


class _Watching:
    def __init__(self, context: Context, model: ReadModel, dispatcher: Dispatcher) -> None:
        self._context = context
        self._model = model
        self._dispatcher = dispatcher

    async def list_watches(self, query: Annotated[WatchQuery, Query()]) -> WatchPage:
        """The watches, in the order of their names."""
        catalogue, words = self._catalogue(), query.q.casefold().split()
        found = (
            watch
            for watch in catalogue.after(query.cursor or "")
            if all(word in f"{watch.name} {watch.query}".casefold() for word in words)
        )
        page = tuple(islice(found, query.limit + 1))
        return WatchPage(
            watches=await self._model.ask(queries.describe, page[: query.limit]),
            next=page[-2].name if len(page) > query.limit else None,
            total=len(catalogue),
        )

    async def get_watch(self, name: str) -> queries.Watch:
        """One watch."""
        return (await self._model.ask(queries.describe, (self._watch(name),)))[0]

    async def list_matches(
        self, query: Annotated[queries.MatchQuery, Query()]
    ) -> queries.MatchPage:
        """A watch's articles, latest first."""
        return await self._model.ask(queries.list_matches, self._watch(query.watch), query)

    async def group_matches(
        self, query: Annotated[queries.GroupQuery, Query()]
    ) -> queries.GroupPage:
        """A watch's articles by storyline and topic, latest first."""
        return await self._model.ask(queries.group_matches, self._watch(query.watch), query)

    async def get_watch_feed(
        self, request: Request, watch: Name, stream: Name | None = None
    ) -> Response:
        """A watch as an Atom feed, with an entry for each topic."""
        record = self._watch(watch)
        query = queries.GroupQuery(
            watch=watch, stream=stream, limit=_FEED_GROUPS, articles=_FEED_ARTICLES
        )
        page = await self._model.ask(queries.group_matches, record, query)
        feed = watch_feed.atom_feed(record, page.groups, str(request.base_url), str(request.url))
        return Response(feed, media_type=atom.MEDIA_TYPE)

    async def set_watches(self, body: SetWatches, response: Response) -> Outcome:
        """Add watches, or give them new queries. They match the articles that come from now on."""
        changes = body.queries()
        if len(msgspec.json.encode(changes)) > _REQUEST_BYTES:
            raise HTTPException(413, f"send {_REQUEST_BYTES:,} bytes of watches at a time at most")
        await asyncio.to_thread(_check, changes)
        if not body.replace and await self._is_new(body):
            for name in filter(self._catalogue().get, changes):
                raise HTTPException(409, f"there is a watch {name!r} already")
        return await self._change(changes, body, response)

    async def remove_watch(self, body: RemoveWatch, response: Response) -> Outcome:
        """Remove a watch."""
        if await self._is_new(body):
            self._watch(body.name)
        return await self._change({body.name: None}, body, response)

    async def delete_watch(
        self, name: WatchName, response: Response, actor: bodies.Label = "api"
    ) -> Outcome:
        """Remove a watch. To make a retry safe, POST to `/api/watches/remove` instead."""
        return await self.remove_watch(RemoveWatch(name=name, actor=actor), response)

    async def _change(
        self, changes: dict[str, str | None], body: bodies.Command, response: Response
    ) -> Outcome:
        # One detector answers them all, so that every other hears of them in the same order.
        command = ChangeWatches(
            id=body.command_id, stream=DEFAULT_STREAM, actor=body.actor, queries=changes
        )
        outcome = await self._dispatcher.carry_out(response, command)
        if outcome.status == "done":
            with suppress(TimeoutError):
                async with asyncio.timeout(_LISTING_SECONDS):
                    while not self._lists(changes):
                        await asyncio.sleep(_POLL_SECONDS)
        return outcome

    async def _is_new(self, body: bodies.Command) -> bool:
        """False for a retry, which must get its first answer although its work is done."""
        return not await self._model.ask(log.caused_by, (body.command_id,))

    def _lists(self, changes: dict[str, str | None]) -> bool:
        listed = map(self._context.process.watches.get, changes)
        return [watch.query if watch else None for watch in listed] == list(changes.values())

    def _catalogue(self) -> Catalogue:
        if not self._context.process.watches.is_ready:
            raise HTTPException(503, "the viewer is still reading the list of watches")
        return self._context.process.watches

    def _watch(self, name: str) -> WatchRecord:
        if watch := self._catalogue().get(name):
            return watch
        raise HTTPException(404, f"there is no watch {name!r}")


def _check(changes: dict[str, str | None]) -> None:
    try:
        for name, query in changes.items():
            if query is not None:
                check_watch(name, query)
    except WatchError as error:
        raise HTTPException(422, str(error)) from None


def router(context: Context, model: ReadModel, dispatcher: Dispatcher) -> APIRouter:
    watching = _Watching(context, model, dispatcher)
    routes = APIRouter(tags=["Watches"], dependencies=[caught_up(model)])
    commands = APIRouter(responses={202: {"model": Outcome, "description": "Not yet carried out"}})
    routes.get("/watches")(watching.list_watches)
    routes.get("/watches/{name:path}")(watching.get_watch)
    routes.get("/matches")(watching.list_matches)
    routes.get("/matches/groups")(watching.group_matches)
    routes.get("/matches/feed.atom", response_class=Response)(watching.get_watch_feed)
    commands.post("/watches")(watching.set_watches)
    commands.post("/watches/remove")(watching.remove_watch)
    commands.delete("/watches/{name:path}")(watching.delete_watch)
    routes.include_router(commands)
    return routes
