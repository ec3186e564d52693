"""Where an article would go, answered by a detector here or in another process."""

from typing import Annotated, Any

import httpx
import msgspec
from fastapi import APIRouter, HTTPException
from pydantic import Field, GetPydanticSchema, ValidationError, create_model

from tdtstream.records.analysed import Tag
from tdtstream.records.reports import Candidate
from tdtstream.settings import Settings
from tdtstream.web.api.bodies import DryRunArticle
from tdtstream.web.client import authorization, needs_certificates
from tdtstream.web.context import Context
from tdtstream.web.store.queries.answers import Shape

_FORWARD_SECONDS = 15


def _as_shape(record: type[msgspec.Struct]) -> GetPydanticSchema:
    """Lets pydantic read and describe a record that is declared for msgspec."""
    fields: dict[str, Any] = {f.name: (f.type, _default(f)) for f in msgspec.structs.fields(record)}
    shape = create_model(record.__name__, __base__=Shape, __doc__=record.__doc__, **fields)
    return GetPydanticSchema(lambda _, schema_of: schema_of(shape))


def _default(field: msgspec.structs.FieldInfo) -> object:
    """A detector of an earlier release leaves out the fields that have one."""
    if field.default_factory is not msgspec.NODEFAULT:
        return field.default_factory()
    return ... if field.required else field.default


class DryRun(Shape):
    lang: str
    words: int
    """Distinct usable words. With none, the article would be skipped."""
    candidates: list[Annotated[Candidate, _as_shape(Candidate)]]
    """`z` is how far the article stands above those outside the topic, in deviations. It would
    join the one that is `chosen`, if any."""
    tags: list[Annotated[Tag, _as_shape(Tag)]] | None
    """Null if no tagger serves the language."""
    keywords: list[str]
    watches: list[str] = Field([])
    """The names of the watches that it would match."""


def router(context: Context) -> APIRouter:
    routes = APIRouter(tags=["Reading"])

    @routes.post("/dry-run")
    async def dry_run(body: DryRunArticle, forward: bool = True) -> DryRun:
        """Show the topics that an article could join, its tags and its watches. Changes nothing.

        With `forward`, a process that does not hold the stream asks `viewer.detectors`.
        """
        [article] = await context.analyse([body.article(body.stream, body.source)])
        candidates = await context.process.explain(article)
        if candidates is None:
            if forward and context.settings.viewer.detectors:
                return await _forward(body, context.settings)
            hint = ": list the detectors' addresses in viewer.detectors" if forward else ""
            raise HTTPException(503, f"no detector here holds the stream {body.stream!r}{hint}")
        tagging = article.tagging if article.tagging and article.tagging.model else None
        answer = {
            "lang": article.text.lang,
            "words": len(article.text.words()),
            "candidates": candidates,
            "watches": await context.process.match(article) or [],
            "tags": tagging.tags if tagging else None,
            "keywords": tagging.keywords if tagging else [],
        }
        return DryRun.model_validate(answer, from_attributes=True)

    return routes


async def _forward(body: DryRunArticle, settings: Settings) -> DryRun:
    """Pass on the text itself: kernels trust an analysed record, so none is taken from outside."""
    headers = authorization(settings.http.read_token or settings.http.edit_token)
    verify = any(needs_certificates(str(each)) for each in settings.viewer.detectors)
    failures = []
    async with httpx.AsyncClient(
        headers=headers, timeout=_FORWARD_SECONDS, trust_env=False, verify=verify
    ) as client:
        for detector in settings.viewer.detectors:
            url = f"{str(detector).rstrip('/')}/api/dry-run?forward=false"
            try:
                reply = await client.post(url, json=body.model_dump())
                if reply.is_success:
                    return DryRun.model_validate_json(reply.content)
                failure = f"status {reply.status_code}"
            except (httpx.HTTPError, ValidationError) as error:
                failure = type(error).__name__
            failures.append(f"{detector.host}:{detector.port} gave {failure}")
    raise HTTPException(503, f"no detector answered for {body.stream!r}: {'; '.join(failures)}")
