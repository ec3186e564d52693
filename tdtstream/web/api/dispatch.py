"""Sending a request's commands once, and telling what came of them."""

import asyncio
import time
from contextlib import suppress
from typing import Any, Literal, TypedDict

import msgspec
from fastapi import Response

from tdtstream.errors import RejectedError
from tdtstream.records import commands
from tdtstream.records.events import CommandRejected
from tdtstream.web.api import bodies
from tdtstream.web.process import Process
from tdtstream.web.store import ReadModel, log
from tdtstream.web.store.queries import history
from tdtstream.web.store.queries.answers import Removal, Shape

#: Commands queue behind articles, so with a backlog the answer is "pending".
WAIT_SECONDS = 10.0
#: Topic records are written with the events, and so follow them closely.
_RECORD_WAIT_SECONDS = 2.0
_REQUESTS_REMEMBERED = 10_000


class Outcome(Shape):
    status: Literal["done", "rejected", "pending"]
    """Answered with 200, 409 and 202."""
    detail: str | None
    """Why it was rejected."""
    command_ids: list[str]
    """The first is the request's own, by which it is undone."""
    can_undo: bool
    removed: list[Removal]
    """The articles that a takedown removed. If there are none, it has only banned."""
    events: list[dict[str, Any]]


class Envelope(TypedDict):
    id: str
    stream: str
    actor: str
    sent_at: float


def envelope(body: bodies.Command, stream: str, number: int = 0) -> Envelope:
    """`number` tells apart the commands of one request."""
    command_id = f"{body.command_id}.{number}" if number else body.command_id
    return Envelope(id=command_id, stream=stream, actor=body.actor, sent_at=time.time())


class Dispatcher:
    def __init__(self, process: Process, model: ReadModel) -> None:
        self._process = process
        self._model = model
        #: The ids of each recent request's commands, of which the first is the request's own.
        self._sent: dict[str, tuple[str, ...]] = {}

    async def carry_out(self, response: Response, *to_send: commands.AnyCommand) -> Outcome:
        model, ids = self._model, await self._send_once(to_send)
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                seen = model.version
                while (await self._outcome(response, ids)).status == "pending":
                    await model.wait_for_change(seen)
                    seen = model.version
            async with asyncio.timeout(_RECORD_WAIT_SECONDS):
                if model.backlog:
                    # The rest of the command's events may be in the next batch.
                    await model.wait_for_change(model.version)
                seen = model.version
                while await model.ask(history.awaits_records, ids):
                    await model.wait_for_change(seen)
                    seen = model.version
        return await self._outcome(response, ids)

    async def report(self, response: Response, command_id: str) -> Outcome:
        return await self._outcome(response, await self._ids_of(command_id) or (command_id,))

    async def _ids_of(self, request_id: str) -> tuple[str, ...]:
        """The commands of a request that is known to have been sent."""
        if request_id in self._sent:
            return self._sent[request_id]
        if parts := await self._model.ask(history.parts_of, request_id):
            return tuple(part.command_id for part in parts)
        return (request_id,) if await self._model.ask(log.caused_by, (request_id,)) else ()

    async def _send_once(self, to_send: tuple[commands.AnyCommand, ...]) -> tuple[str, ...]:
        ids = tuple(command.id for command in to_send)
        if earlier := await self._ids_of(ids[0]) or self._sent.get(ids[0]):
            return earlier
        # Noted first, since Kafka may yet store a command whose sending seemed to fail.
        self._sent[ids[0]] = ids
        if len(self._sent) > _REQUESTS_REMEMBERED:
            del self._sent[next(iter(self._sent))]
        try:
            for command in to_send:
                await self._process.submit(command)
        except RejectedError:
            del self._sent[ids[0]]
            raise
        return ids

    async def _outcome(self, response: Response, ids: tuple[str, ...]) -> Outcome:
        events = await self._model.ask(log.caused_by, ids)
        # These outlast the log of events.
        parts = await self._model.ask(history.parts_of, ids[0])
        answered = {event.command_id for event in events} | {part.command_id for part in parts}
        reasons = [event.reason for event in events if isinstance(event, CommandRejected)]
        status: Literal["done", "rejected", "pending"]
        if not answered.issuperset(ids):
            status, response.status_code = "pending", 202
        elif len(reasons) == len(ids):
            status, response.status_code = "rejected", 409
        else:
            status, response.status_code = "done", 200
        return Outcome(
            status=status,
            detail=reasons[0] if reasons else None,
            command_ids=list(ids),
            can_undo=any(part.can_undo for part in parts),
            removed=await self._model.ask(history.removals, ids),
            events=msgspec.to_builtins(events),
        )
