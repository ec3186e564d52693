"""The digest's route."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Request, Response

from tdtstream.web.api.languages import Languages, preferences
from tdtstream.web.api.reading import caught_up, known_stream, known_watch
from tdtstream.web.digest import formats
from tdtstream.web.digest.query import digest
from tdtstream.web.digest.shapes import Digest, DigestQuery
from tdtstream.web.process import Process
from tdtstream.web.store import ReadModel


def router(model: ReadModel, process: Process, zone: ZoneInfo) -> APIRouter:
    routes = APIRouter(tags=["Reading"], dependencies=[caught_up(model), known_watch(process)])
    content: dict[str, Any] = {media_type: {} for media_type in formats.MEDIA_TYPES.values()}

    @routes.get("/digest", response_model=Digest, responses={200: {"content": content}})
    async def get_digest(
        query: Annotated[DigestQuery, Query()], languages: Languages, request: Request
    ) -> Response:
        """A period's top stories, as JSON, Markdown or an Atom feed."""
        if query.stream is not None:
            await known_stream(model, query.stream)
        answer = await model.ask(digest, query, zone, preferences(query.lang or "") + languages)
        site = str(request.base_url) if query.dashboard_links else None
        body = formats.render(answer, query, zone, site)
        return Response(body, media_type=formats.MEDIA_TYPES[query.format])

    return routes
