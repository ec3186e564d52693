"""What is happening now: the status, and the streams of server-sent events.

A stream reads on only when its client has taken what was sent, so a stalled one costs nothing.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import StreamingResponse

from tdtstream.web.api.reading import caught_up, known_watch
from tdtstream.web.guard import Access
from tdtstream.web.process import Lag, Process
from tdtstream.web.store import ReadModel, log
from tdtstream.web.store.queries import lists
from tdtstream.web.store.queries.answers import Totals
from tdtstream.web.store.queries.selection import Name

_KEEP_ALIVE_SECONDS = 15
_PLACE = "[0-9]{1,18}-[0-9]{1,10}"


class Status(Totals):
    unready_reasons: list[str]
    silent_seconds: float
    """Since Kafka last answered, which it is asked to do every two seconds."""
    lag: Lag
    articles_per_second: float
    """Over the last ten seconds."""
    events: int
    """How many events the viewer has stored."""
    version: int
    """While it stays the same, so do other answers."""
    can_edit: bool
    date_zone: str
    """`input.timezone`. An article with a date and no time is at midnight there."""
    whole_days: bool
    """Whether all the latest articles are like that."""


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, content: AsyncIterator[str], status_code: int = 200) -> None:
        super().__init__(content, status_code, headers={"x-accel-buffering": "no"})


def router(model: ReadModel, process: Process, date_zone: ZoneInfo) -> APIRouter:
    routes = APIRouter(tags=["Live"])

    @routes.get("/status")
    async def get_status(request: Request) -> Status:
        """Lag, throughput and totals."""
        events, version, lag = model.last_event, model.version, process.lag()
        return Status(
            **dict(await model.ask(lists.totals)),
            unready_reasons=process.unready_reasons(),
            silent_seconds=round(process.silent_seconds(), 1),
            lag=lag.model_copy(update={"viewer": (lag.viewer or 0) + model.backlog}),
            articles_per_second=round(model.articles_per_second(), 2),
            events=events,
            version=version,
            can_edit=request.state.access is Access.EDIT,
            date_zone=date_zone.key,
            whole_days=await model.ask(lists.has_whole_days, date_zone),
        )

    @routes.get("/pulse", response_class=EventStream)
    async def stream_status(request: Request) -> EventStream:
        """The status, once a second."""

        async def beats() -> AsyncIterator[str]:
            while True:
                yield f"data: {(await get_status(request)).model_dump_json()}\n\n"
                # Dashboards that refresh on the same beat share their queries.
                await asyncio.sleep(1 - time.time() % 1)

        return EventStream(beats())

    checks = [caught_up(model), known_watch(process)]

    @routes.get("/events", response_class=EventStream, dependencies=checks)
    async def stream_events(
        stream: Name | None = None,
        watch: Name | None = None,
        types: Annotated[list[Name], Query(alias="type", max_length=50)] = [],  # noqa: B006
        after: Annotated[str | None, Query(pattern=f"^(start|{_PLACE})$")] = None,
        last_event_id: Annotated[str | None, Header(pattern=f"^{_PLACE}$")] = None,
    ) -> EventStream:
        """Events as they arrive.

        To resume, send the last message's id as `after` or `Last-Event-ID`; `start` gives all
        that are kept. If events were missed, a `reset` message says so, and new ones follow.
        With `watch`, it gives each match of that watch after its article's outcome, the alerts
        that matching articles set off, and all removals.
        """
        resume = last_event_id or after
        if resume is None or resume == "start":
            place = await model.ask(log.start if resume else log.end)
        else:
            place = log.Place(*map(int, resume.split("-")))
        return EventStream(_follow(model, place, stream, tuple(types), watch))

    return routes


async def _follow(
    model: ReadModel,
    place: log.Place,
    stream: str | None,
    types: tuple[str, ...],
    watch: str | None,
) -> AsyncIterator[str]:
    while True:
        page = await model.ask(log.read_after, place, stream, types, watch)
        if page is None:
            place = await model.ask(log.end)
            yield f"event: reset\nid: {place}\ndata: {{}}\n\n"
            continue
        messages, place = page
        # An id with no data keeps the connection open, and moves a filtered client's place on.
        yield messages or f"id: {place}\n\n"
        with suppress(TimeoutError):
            async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                await model.wait_past(place.number)
