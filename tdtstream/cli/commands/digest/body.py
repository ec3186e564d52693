"""A digest of files. They go through a detector into a read model that is then thrown away."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from tdtstream.cli import output
from tdtstream.cli.inputs import read_batches, total_bytes
from tdtstream.cli.rejections import Rejections
from tdtstream.errors import TdtstreamError
from tdtstream.settings import Settings
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.sources.watches import read_watches
from tdtstream.steps.playback import Playback
from tdtstream.steps.pool import AnalyserPool
from tdtstream.web.digest import formats
from tdtstream.web.digest.query import digest
from tdtstream.web.digest.shapes import DigestQuery
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import inventory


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
        status = await _fill(model, files, settings, watches)
        if query.stream not in (None, *await model.ask(inventory.stream_names)):
            raise TdtstreamError(f"there is no stream {query.stream!r}")
        answer = await model.ask(digest, query, zone, preferences(query.lang or ""))
    output.write(formats.render(answer, query, zone))
    return status


async def _fill(
    model: ReadModel, files: Sequence[str], settings: Settings, watches: Mapping[str, str | None]
) -> int:
    """Return the exit status."""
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
        rejections = Rejections()
        try:
            async for played in process.play(playback):
                rejections.add(played.batch, played.rejections)
        finally:
            playback.stop()
    rejections.advise()
    await model.settle()
    return rejections.exit_status
