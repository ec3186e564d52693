"""Which routes a process serves."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.web.api import digest, dry_run, live, reading, steering, watches
from tdtstream.web.api.dispatch import Dispatcher
from tdtstream.web.context import Context
from tdtstream.web.guard import Access
from tdtstream.web.process import Process
from tdtstream.web.store.queries.answers import Shape

_STATIC = Path(__file__).with_name("static")
#: For the kinds of error that pydantic words for programmers.
_PLAIN_WORDS = {
    "string_pattern_mismatch": "is not a value that this server gave out",
    "string_too_short": "must not be empty",
}


class Problem(Shape):
    detail: str


def create_app(context: Context, registry: CollectorRegistry) -> FastAPI:
    app = FastAPI(
        title="tdtstream",
        version=version("tdtstream"),
        openapi_url="/api/openapi.json",
        # FastAPI's own pages load from a CDN. The dashboard has one that does not.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _bad_request, TdtstreamError: _failure},
    )
    _add_probes(app, context.process, registry)
    routers = [dry_run.router(context)]
    if (model := context.model) is not None:
        _add_dashboard(app)
        dispatcher = Dispatcher(context.process, model)
        routers = [
            reading.router(model, context.process),
            digest.router(model, context.process, context.settings.input.timezone),
            *routers,
            live.router(model, context.process, context.settings.input.timezone),
            steering.router(context, model, dispatcher),
            watches.router(context, model, dispatcher),
        ]
    for router in routers:
        app.include_router(
            router,
            prefix="/api",
            # This only puts the token in the schema. The guard has already checked it.
            dependencies=[Depends(HTTPBearer(auto_error=False))],
            responses={"4XX": {"model": Problem}, "503": {"model": Problem}},
        )
    return app


def _add_probes(app: FastAPI, process: Process, registry: CollectorRegistry) -> None:
    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz", include_in_schema=False)
    async def health() -> Response:
        alive = process.is_alive()
        return JSONResponse({"alive": alive}, 200 if alive else 503)

    @app.get("/readyz", include_in_schema=False)
    async def readiness() -> Response:
        reasons = process.unready_reasons()
        return JSONResponse({"ready": not reasons, "reasons": reasons}, 503 if reasons else 200)


def _add_dashboard(app: FastAPI) -> None:
    page = (_STATIC / "index.html").read_bytes()

    @app.get("/", include_in_schema=False)
    async def dashboard(request: Request) -> Response:
        # The page holds no data. Without a token, all that it shows is a form to enter one.
        if request.state.access is Access.NONE:
            return HTMLResponse(page, 401, {"www-authenticate": "Bearer"})
        return HTMLResponse(page)

    @app.get("/docs", include_in_schema=False)
    async def api_reference() -> Response:
        return RedirectResponse("./#/api")

    app.mount("/static", StaticFiles(directory=_STATIC))


async def _bad_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    field = ".".join(ascii(part).strip("'") for part in first["loc"][1:])
    message = _PLAIN_WORDS.get(first["type"]) or first["msg"].removeprefix("Value error, ")
    return JSONResponse({"detail": f"{field}: {message}" if field else message}, 422)


async def _failure(_: Request, error: TdtstreamError) -> Response:
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, RejectedError) else 503)
