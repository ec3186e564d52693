"""The whole product in one process, with a list where Kafka would be."""

import asyncio
import threading
from collections import Counter
from collections.abc import AsyncIterator

from tdtstream.detection import Detector
from tdtstream.errors import TdtstreamError
from tdtstream.metrics import Metrics
from tdtstream.records import events, topics, wire
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand
from tdtstream.records.reports import Candidate
from tdtstream.records.watches import WatchRecords
from tdtstream.steps.playback import Playback, Played
from tdtstream.watching.catalogue import Catalogue
from tdtstream.web.process import Lag
from tdtstream.web.store import ReadModel

_QUIET_SECONDS = 300


class Standalone:
    """A `Process` whose detector works in other threads, one at a time, and feeds a read model."""

    def __init__(self, model: ReadModel, metrics: Metrics) -> None:
        self._model = model
        self._metrics = metrics
        self._detector: Detector | None = None
        self.watches = Catalogue()
        self.watches.replace({})
        self._detecting = threading.Lock()
        self._publishing = asyncio.Lock()
        self._unpublished: list[events.Event] = []

    def start(self, detector: Detector) -> None:
        """Take a new detector. It is slow to get ready, so the server starts first."""
        detector.track_records()
        self._detector = detector

    def is_alive(self) -> bool:
        return True

    def unready_reasons(self) -> list[str]:
        return ["the detector is starting"] if self._detector is None else []

    def silent_seconds(self) -> float:
        return 0.0

    def lag(self) -> Lag:
        return Lag()

    async def submit(self, command: AnyCommand) -> None:
        await asyncio.to_thread(self._process, command)
        await self._publish()

    async def explain(self, article: Analysed) -> list[Candidate]:
        return await asyncio.to_thread(self._explain, article)

    async def match(self, article: Analysed) -> list[str]:
        return await asyncio.to_thread(self._match, article)

    async def play(self, playback: Playback) -> AsyncIterator[Played]:
        """Detect batch by batch. While the input is open but silent, quiet topics close."""
        batches = playback.play(self._process)
        await self._publish()
        while True:
            step = asyncio.ensure_future(asyncio.to_thread(lambda: next(batches, None)))
            try:
                while not (await asyncio.wait([step], timeout=_QUIET_SECONDS))[0]:
                    await asyncio.to_thread(self._tick)
                    await self._publish()
            finally:
                step.cancel()
            if (played := step.result()) is None:
                return
            self._metrics.records.labels("analyser").inc(len(played.batch.records))
            for rejection in played.rejections.values():
                self._metrics.rejections.labels(rejection.cause).inc()
            await self._publish()
            yield played

    def _ready_detector(self) -> Detector:
        if self._detector is None:
            raise TdtstreamError("the detector is still starting")
        return self._detector

    def _process(self, record: wire.DetectorInput) -> list[events.Event]:
        with self._detecting:
            caused = self._ready_detector().process(record)
            self._unpublished += caused
        self._metrics.records.labels("detector").inc()
        return caused

    def _tick(self) -> None:
        with self._detecting:
            self._unpublished += self._ready_detector().tick(_QUIET_SECONDS)

    def _explain(self, article: Analysed) -> list[Candidate]:
        with self._detecting:
            return self._ready_detector().explain(article)

    def _match(self, article: Analysed) -> list[str]:
        with self._detecting:
            return self._ready_detector().matches(article)

    def _take_watches(self) -> WatchRecords:
        with self._detecting:
            return self._ready_detector().take_watches()

    def _take_unpublished(self) -> tuple[list[bytes], dict[str, bytes | None]]:
        with self._detecting:
            batch, self._unpublished = self._unpublished, []
            changed = self._ready_detector().take_records()
            self._metrics.show_census(0, self._ready_detector().census())
        self._metrics.count_events(Counter(event.type for event in batch))
        records = {
            each.key: None if isinstance(each, topics.Tombstone) else topics.encode(each)
            for each in changed
        }
        return [events.encode(event) for event in batch], records

    async def _publish(self) -> None:
        # Articles and commands race to get here, and their events must stay in order.
        async with self._publishing:
            self.watches.update(await asyncio.to_thread(self._take_watches))
            encoded, records = await asyncio.to_thread(self._take_unpublished)
            await self._model.take(encoded, {}, records)
