"""What one article costs at each stage, from which a deployment can be sized."""

import gc
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.speed.bench import REUTERS, WIKINEWS, Bench
from benchmarks.speed.figures import Figure
from tdtstream.detection import Detector, warm_up
from tdtstream.records import events, wire
from tdtstream.records.articles import InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser

_CORPORA = (WIKINEWS, REUTERS, "topics/uci_news_aggregator", "streams/wikinews_ja")
_BATCH = 256


def costs(bench: Bench) -> Iterator[Figure]:
    """CPU time and bytes for one article in the analyser and in the detector."""
    warm_up()
    # As in the daemon, which seldom lets the collector run.
    gc.disable()
    for name in _CORPORA:
        values = [msgspec.json.encode(article) for article in bench.corpus(name)]
        _analyse(values[:1])
        analyses = [_analyse(values) for _ in range(bench.rounds)]
        payloads = analyses[0][1]
        detections = [_detect(payloads) for _ in range(bench.rounds)]
        _, journal, sent = detections[0]

        kilobytes = 1000 * len(values)
        yield Figure(
            f"analysing, `{Path(name).name}`",
            [1e6 * seconds / len(values) for seconds, _ in analyses],
            "µs",
            detail=f"input {sum(map(len, values)) / kilobytes:.1f} kB, "
            f"analysed {sum(map(len, payloads)) / kilobytes:.1f} kB",
        )
        yield Figure(
            f"detecting, with the journal and events, `{Path(name).name}`",
            [1e6 * seconds / len(values) for seconds, _, _ in detections],
            "µs",
            detail=f"journal {journal / kilobytes:.1f} kB, events {sent / kilobytes:.1f} kB",
        )


def _analyse(values: list[bytes]) -> tuple[float, list[bytes]]:
    """CPU seconds, and the analysed records."""
    analyser, payloads = Analyser(Settings()), []
    started = time.process_time()
    for first in range(0, len(values), _BATCH):
        records = list(map(InputRecord, values[first : first + _BATCH]))
        payloads += map(wire.encode, analyser.analyse(records))
    return time.process_time() - started, payloads


def _detect(payloads: list[bytes]) -> tuple[float, int, int]:
    """CPU seconds, and the bytes of the journal and of the events."""
    detector = Detector(Settings().detector, journal=True)
    journal = sent = 0
    started = time.process_time()
    for first in range(0, len(payloads), _BATCH):
        articles = list(map(wire.decode, payloads[first : first + _BATCH]))
        made = [event for article in articles for event in detector.process(article)]
        sent += len(events.encode_lines(made))
        journal += len(detector.take_journal())
    return time.process_time() - started, journal, sent
