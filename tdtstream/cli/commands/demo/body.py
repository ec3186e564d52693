"""The body of `demo`: its sample, its parts and how it stops."""

import asyncio
import contextlib
import signal
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tdtstream.cli.commands.demo.ticker import Ticker
from tdtstream.cli.compiling import compiling_engine_aside, showing_compilation
from tdtstream.cli.inputs import read_batches, read_records
from tdtstream.detection import Detector, warm_up
from tdtstream.metrics import Metrics
from tdtstream.records.articles import RecordBatch
from tdtstream.settings import Settings
from tdtstream.settings.input import InputSettings
from tdtstream.steps.playback import Playback
from tdtstream.steps.pool import AnalyserPool
from tdtstream.web.server import serve
from tdtstream.web.standalone import Standalone
from tdtstream.web.store import ReadModel

SAMPLE = Path(__file__).parents[3] / "sample" / "news.jsonl"

_SAMPLE_PAUSE_SECONDS = 0.15


def demonstrate(
    files: Sequence[str], settings: Settings, fast: bool, watches: Mapping[str, str | None]
) -> None:
    with tempfile.TemporaryDirectory(prefix="tdtstream-demo-") as scratch:
        # A tagger that has read only fiction must not tag real news.
        to_train = None if files or settings.tagger.model else Path(scratch, "sample.tagger")
        tagger = settings.tagger.model_copy(update={"model": to_train or settings.tagger.model})
        # The daemon's read model, if the settings name one, is left alone.
        viewer = settings.viewer.model_copy(update={"directory": None})
        settings = settings.model_copy(update={"tagger": tagger, "viewer": viewer})
        if files:
            batches, pause = read_batches(files, settings, follow=True), 0.0
        else:
            # The user's field mapping describes their feed, not the sample.
            settings = settings.model_copy(update={"input": InputSettings()})
            records = read_records([str(SAMPLE)], settings)
            batches = (RecordBatch(SAMPLE.name, [r.record], [n]) for n, r in enumerate(records, 1))
            pause = 0.0 if fast else _SAMPLE_PAUSE_SECONDS
        with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
            asyncio.run(_run(settings, batches, pause, to_train, watches))


def train_on_sample(settings: Settings, output: Path) -> None:
    # Slow to import, and the dashboard's address should not wait for them.
    from tdtstream.cli.commands.tagger.examples import ArticleReader
    from tdtstream.tagging import train

    train(ArticleReader([str(SAMPLE)], settings).examples("train"), settings).save(output)


def _cancel_on_signals() -> None:
    """The first Ctrl-C or SIGTERM stops in order, and a second does not wait for a compilation."""
    task = asyncio.current_task()
    assert task is not None

    def stop(number: int) -> None:
        signal.signal(number, signal.SIG_DFL)
        task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        task.get_loop().add_signal_handler(number, stop, number)


async def _run(
    settings: Settings,
    batches: Iterable[RecordBatch],
    pause: float,
    to_train: Path | None,
    watches: Mapping[str, str | None],
) -> None:
    _cancel_on_signals()
    metrics = Metrics()
    async with contextlib.AsyncExitStack() as stack:
        model = await stack.enter_async_context(ReadModel.open(settings.viewer, "demo"))
        process = Standalone(model, metrics)
        address = await stack.enter_async_context(serve(settings, process, metrics.registry, model))
        print(f"Dashboard: {address}/", flush=True)
        ticker = await stack.enter_async_context(Ticker.showing(model, address))

        ticker.say("Starting.")
        stack.enter_context(showing_compilation(ticker.say))
        if to_train:
            stack.enter_context(compiling_engine_aside())
            ticker.say("Training a tagger on the fictional sample.")
            await asyncio.to_thread(train_on_sample, settings, to_train)
        pool = stack.enter_context(AnalyserPool(settings))
        playback = Playback(batches, pool)
        stack.callback(playback.stop)
        has_encoder = settings.encoder.model is not None
        await asyncio.to_thread(warm_up, for_watches=bool(watches), for_meanings=has_encoder)
        await asyncio.wrap_future(pool.ready)
        detector = Detector(settings.detector)
        detector.change_watches(watches)
        process.start(detector)

        async for played in process.play(playback):
            ticker.count(played)
            await asyncio.sleep(pause)
        await model.settle()
        await ticker.finish()
        await asyncio.Future()
