"""Speed and memory with a great many topics, and over a very long run."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from benchmarks.speed.bench import (
    REUTERS,
    WIKINEWS,
    Bench,
    Json,
    peak_resident_bytes,
    resident_bytes,
    seconds_each,
    timed,
)
from benchmarks.speed.editions import Editions
from benchmarks.speed.figures import Figure, rate, ratios
from benchmarks.speed.product import analyse
from benchmarks.speed.pruning import agreement
from tdtstream.detection import Detector
from tdtstream.detection.ledger.archive import Trace
from tdtstream.records import wire
from tdtstream.settings import Settings
from tdtstream.settings.detector import DetectorSettings
from tdtstream.steps.analyser import Analyser

FEW_TOPICS, MANY_TOPICS = 1_000, 100_000
SOAK_ARTICLES = 2_000_000
#: Fast enough for the cap on live topics to be reached before any topic goes quiet.
PER_DAY = 20_000
_BATCH = 500
#: The timed articles come from an edition that no detector was filled with.
_PROBE_EDITION = 1_000_000
_PROBE_ARTICLES = 3_000
_SAMPLES_A_QUARTER = 5
_MEGABYTE = 1e6


def live_topics(bench: Bench) -> Iterator[Figure]:
    """The detector at 100,000 live topics beside 1,000; its memory, snapshot and restore."""
    editions, analyser = _editions(bench), Analyser(Settings())
    few, many = FEW_TOPICS, max(bench.scaled(MANY_TOPICS), 2 * FEW_TOPICS)

    def filled(topics: int) -> tuple[Detector, Iterator[Json]]:
        """A detector that is held at this many topics, and the articles to time it on."""
        detector = Detector(DetectorSettings(max_topics=topics))
        stream, taken = editions.stream(PER_DAY), 0
        while detector.census().live_topics < topics:
            if taken > 20 * topics:
                raise RuntimeError(f"{taken:,} articles did not make {topics:,} live topics")
            for article in analyse(analyser, list(islice(stream, _BATCH))):
                detector.process(article)
            taken += _BATCH
        return detector, editions.stream(PER_DAY, _PROBE_EDITION, skipped=taken)

    def probe(detector: Detector, stream: Iterator[Json]) -> float:
        articles = list(islice(stream, max(bench.scaled(_PROBE_ARTICLES), _BATCH)))
        return seconds_each(detector.process, analyse(analyser, articles))

    small, large = filled(few), filled(many)
    with_few, with_many = bench.in_turn(partial(probe, *small), partial(probe, *large))
    yield Figure(
        f"detector time at {many:,} live topics over {few:,}",
        ratios(with_many, with_few),
        at_most=2,
        detail=f"{rate(with_many)} and {rate(with_few)}, on the same articles",
    )
    detector = large[0]
    yield Figure(
        f"memory at {many:,} live topics",
        [resident_bytes() / _MEGABYTE],
        "MB",
        at_most=2000,
        detail=f"the whole process, with an analyser and the corpus; {_describe(detector)}",
    )
    yield from _snapshots(bench, detector, f"{many:,} live topics")
    probes = analyse(analyser, list(islice(large[1], max(bench.scaled(_PROBE_ARTICLES), _BATCH))))
    yield agreement(f"{many:,} live topics", detector, probes, every=2)


def _snapshots(bench: Bench, detector: Detector, size: str) -> Iterator[Figure]:
    freezes, encodings, restores = [], [], []
    for _ in range(bench.rounds):
        seconds, frozen = timed(detector.freeze)
        freezes.append(seconds)
        seconds, data = timed(frozen.encode)
        encodings.append(seconds)
        restores.append(timed(partial(Detector.restore, data, DetectorSettings()))[0])
    yield Figure(f"snapshot of {size}: the pause", freezes, "s")
    yield Figure(
        f"snapshot of {size}: encoding", encodings, "s", detail=f"{len(data) / _MEGABYTE:,.1f} MB"
    )
    yield Figure(f"restore of {size}", restores, "s")


def caps(bench: Bench) -> Iterator[Figure]:
    """Memory with every default cap reached, at two million of Wikinews' articles a day."""
    defaults, analyser = DetectorSettings(), Analyser(Settings())
    limits = ("max_topics", "max_articles", "max_ids")
    settings = DetectorSettings(**{name: bench.scaled(getattr(defaults, name)) for name in limits})
    detector, stream = Detector(settings), Editions(bench.corpus(WIKINEWS)).stream(2e6)

    def take(count: int) -> None:
        for _ in range(0, count, _BATCH):
            for article in analyse(analyser, list(islice(stream, _BATCH))):
                # As in the daemon, where no two records share a string.
                detector.process(wire.decode(wire.encode(article)))

    take(_BATCH)
    before = resident_bytes()
    take(settings.max_articles * 6 // 5)
    yield _megabytes("the detector at its caps on topics and articles", resident_bytes() - before)

    # Sending so many articles would take an hour, so their ids go straight in. The archive has
    # room for more than `max_ids`, and twice that many fill it.
    ledger = detector._streams["default"].ledger
    placed = (article for article in cycle(ledger.articles.values()) if article.topic_id)
    for number, article in enumerate(islice(placed, 2 * settings.max_ids)):
        ledger.archive.put(f"older-{number}", Trace.of(article))
    yield _megabytes("the same with its cap on ids", resident_bytes() - before)

    pause, frozen = timed(detector.freeze)
    encoding, data = timed(frozen.encode)
    yield _megabytes("the whole process, at its peak in a snapshot", peak_resident_bytes(), 4000)
    yield _megabytes("that snapshot", len(data))
    yield Figure("the pause for it", [pause], "s")
    yield Figure("encoding it", [encoding], "s")
    yield Figure("restoring it", [timed(partial(Detector.restore, data, settings))[0]], "s")


def _megabytes(what: str, size: int, at_most: float | None = None) -> Figure:
    return Figure(what, [size / _MEGABYTE], "MB", at_most=at_most)


def soak(bench: Bench) -> Iterator[Figure]:
    """Analysis and detection of two million articles, with an ever-growing vocabulary."""
    defaults = DetectorSettings()
    detector = Detector(
        DetectorSettings(
            max_topics=bench.scaled(defaults.max_topics),
            max_articles=bench.scaled(defaults.max_articles),
        )
    )
    analyser = Analyser(Settings())
    stream = _editions(bench).stream(PER_DAY * bench.scale)

    def take(articles: list[Json]) -> None:
        for article in analyse(analyser, articles):
            detector.process(article)

    samples = 4 * _SAMPLES_A_QUARTER
    batches = max(bench.scaled(SOAK_ARTICLES) // (samples * _BATCH), 1)
    seconds, memory = [], []
    for sample in range(1, samples + 1):
        times = [timed(partial(take, list(islice(stream, _BATCH))))[0] for _ in range(batches)]
        seconds.append(sum(times) / (batches * _BATCH))
        memory.append(resident_bytes() / _MEGABYTE)
        progress = f"{rate(seconds[-1:])}, {memory[-1]:,.0f} MB, {_describe(detector)}"
        print(f"soak {sample}/{samples}: {progress}", file=sys.stderr)

    second, last = slice(samples // 4, samples // 2), slice(-samples // 4, None)
    what = f"last quarter over second, {samples * batches * _BATCH:,} articles"
    yield Figure(
        f"time, {what}",
        ratios(seconds[last], seconds[second]),
        at_most=1.1,
        detail=f"{rate(seconds[last])} in one process",
    )
    yield Figure(
        f"memory, {what}",
        ratios(memory[last], memory[second]),
        at_most=1.1,
        detail=f"{memory[-1]:,.0f} MB at the end; {_describe(detector)}",
    )


def _editions(bench: Bench) -> Editions:
    """Both English streams, dealt together so that any stretch has articles of both lengths."""
    corpora = bench.corpus(WIKINEWS), bench.corpus(REUTERS)
    return Editions([article for pair in zip(*corpora, strict=False) for article in pair])


def _describe(detector: Detector) -> str:
    census = detector.census()
    return (
        f"{census.live_topics:,} topics, {census.remembered_articles:,} articles, "
        f"{census.terms:,} terms"
    )
