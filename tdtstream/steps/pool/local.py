"""Analyses batches in this process: in a worker, or for an input too small to start one for."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Self

from tdtstream.records import wire
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.pool.messages import AnalysedBatch, Encoded

#: Kafka's default limit of 1 MiB, less room for a key and headers.
_MAX_PAYLOAD_BYTES = 1_000_000


class LocalPool:
    """Takes the place of an `AnalyserPool`, and does its work in the thread that submits it."""

    size = 1

    def __init__(self, settings: Settings) -> None:
        self._analyser = Analyser(settings)
        self.ready: Future[None] = Future()
        self.ready.set_result(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def submit(self, records: Sequence[InputRecord]) -> Future[AnalysedBatch]:
        future: Future[AnalysedBatch] = Future()
        future.set_result(analyse_batch(self._analyser, records))
        return future


def analyse_batch(analyser: Analyser, records: Sequence[InputRecord]) -> AnalysedBatch:
    results = analyser.analyse(records)
    return AnalysedBatch(
        [_encode(each) if isinstance(each, Analysed) else each for each in results],
        analyser.tagging_seconds,
        [len(each.tagging.tags) for each in results if isinstance(each, Analysed) and each.tagging],
    )


def _encode(article: Analysed) -> Encoded | Rejection:
    payload = wire.encode(article)
    if len(payload) > _MAX_PAYLOAD_BYTES:
        return Rejection(
            "too_large", f"the article's analysis is over {_MAX_PAYLOAD_BYTES:,} bytes"
        )
    return Encoded(article.stream, payload)
