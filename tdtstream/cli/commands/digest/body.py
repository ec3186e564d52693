"""The body of `digest`. Files go through a detector into a read model that is then thrown away."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

import typer
from pydantic import ValidationError

from tdtstream.cli import output
from tdtstream.cli.inputs import read_batches, total_bytes
from tdtstream.cli.viewer import say
from tdtstream.errors import TdtstreamError
from tdtstream.settings import Settings
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.sources.watches import read_watches
from tdtstream.steps.playback import Playback
from tdtstream.steps.pool import AnalyserPool
from tdtstream.steps.rejections import RejectionWindow
from tdtstream.web.client import Client
from tdtstream.web.digest import formats
from tdtstream.web.digest.query import digest
from tdtstream.web.digest.shapes import DigestQuery
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import inventory


def read_query(settings: Settings, period: Mapping[str, str | None], **rest: object) -> DigestQuery:
    zone = settings.input.timezone
    times = {name: _read_time(name, text, zone) for name, text in period.items() if text}
    try:
        return DigestQuery.model_validate(times | rest)
    except ValidationError as error:
        first = error.errors()[0]
        option = f"--{first['loc'][0]}" if first["loc"] else None
        message = first["msg"].removeprefix("Value error, ")
        raise typer.BadParameter(message, param_hint=option) from None


def _read_time(name: str, text: str, zone: ZoneInfo) -> date | datetime:
    with contextlib.suppress(ValueError):
        day = date.fromisoformat(text)
        edge = time(23, 59, 59) if name == "until" else time.min
        return day if name == "day" else datetime.combine(day, edge, zone)
    if name != "day":
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    example = "2025-03-16" if name == "day" else "2025-03-16 or 2025-03-16T08:00"
    raise typer.BadParameter(f"{text!r} is not like {example}", param_hint=f"--{name}")


def print_from_viewer(server: str | None, query: DigestQuery, settings: Settings) -> None:
    output.write(Client(settings.http, server).download("digest", **query.model_dump(mode="json")))


def print_for_files(
    files: Sequence[str], query: DigestQuery, settings: Settings, watches: Path | None
) -> int:
    """Return the exit status."""
    queries = read_watches(watches) if watches else {}
    if query.watch is not None and query.watch not in queries:
        raise TdtstreamError(f"there is no watch {query.watch!r}: give its file with --watches")
    return asyncio.run(_print_for_files(files, query, settings, queries))


async def _print_for_files(
    files: Sequence[str], query: DigestQuery, settings: Settings, watches: Mapping[str, str | None]
) -> int:
    from tdtstream.web.api.languages import preferences

    zone = settings.input.timezone
    # The daemon's read model, if the settings name one, is left alone.
    async with ReadModel.open(ViewerSettings(), "digest") as model:
        rejected = await _fill(model, files, settings, watches)
        if query.stream not in (None, *await model.ask(inventory.stream_names)):
            raise TdtstreamError(f"there is no stream {query.stream!r}")
        answer = await model.ask(digest, query, zone, preferences(query.lang or ""))
    output.write(formats.render(answer, query, zone))
    return int(rejected > 0)


async def _fill(
    model: ReadModel, files: Sequence[str], settings: Settings, watches: Mapping[str, str | None]
) -> int:
    """Returns how many records were rejected."""
    with AnalyserPool(settings) as pool, output.progress_bar() as bar:
        task = bar.add_task("Reading", total=total_bytes(files))
        batches = read_batches(files, settings, on_bytes=lambda count: bar.advance(task, count))
        playback = Playback(batches, pool)
        # Imported only now, so that the workers start meanwhile.
        from tdtstream.detection import Detector
        from tdtstream.metrics import Metrics
        from tdtstream.web.standalone import Standalone

        detector, process = Detector(settings.detector), Standalone(model, Metrics())
        detector.change_watches(watches)
        process.start(detector)
        window, rejected = RejectionWindow(), 0
        try:
            async for played in process.play(playback):
                for index in range(len(played.batch.records)):
                    window.add(rejection := played.rejections.get(index))
                    if rejection:
                        rejected += 1
                        say(f"{played.batch.where(index)}: {rejection.message}")
        finally:
            playback.stop()
    if window.mostly_rejected:
        say(window.advice())
    await model.settle()
    return rejected
