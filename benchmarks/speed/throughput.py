"""Speed on the real corpora, beside the peers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.bench import REUTERS, WIKINEWS, Bench, Json, seconds_each
from benchmarks.speed.figures import Figure, rate, ratios
from benchmarks.speed.product import OPENING_ARTICLES, Job, describe, each, first_event, run
from tdtstream import Pipeline, Settings

HEADLINES = ("topics/uci_news_aggregator", "topics/wikipedia_events_2016_2024")
JAPANESE = ("streams/wikinews_ja", "streams/livedoor_ja")


def startup(bench: Bench) -> Iterator[Figure]:
    """`--help`, and the first event of `replay` once its kernels are compiled."""
    [helps] = bench.in_turn(partial(run, "--help"))
    yield Figure("`--help`", helps, "s", at_most=0.3)
    for name in (WIKINEWS, JAPANESE[0]):
        path = bench.write("opening", bench.corpus(name)[:1000])
        run("replay", path)
        [seconds] = bench.in_turn(partial(first_event, path))
        yield Figure(f"first event, {_label(name)}", seconds, "s", at_most=2)


def english(bench: Bench) -> Iterator[Figure]:
    """`replay` beside River's TextClust and TfidfVectorizer."""
    for name in (WIKINEWS, REUTERS):
        articles = bench.corpus(name)
        ours, vectoriser, river = bench.in_turn(
            Job(bench, articles, "replay"),
            partial(peers.vectoriser, articles),
            partial(peers.river, articles),
        )
        yield Figure(
            f"`replay` speed over River's, {_label(name)}",
            ratios(river, each(ours)),
            at_least=30,
            detail=f"{describe(ours)}; {_describe_river(river, articles)}",
        )
        yield Figure(
            f"`replay` time over the vectoriser's, {_label(name)}",
            ratios(each(ours), vectoriser),
            at_most=1,
            detail=f"vectoriser {rate(vectoriser)}",
        )


def headlines(bench: Bench) -> Iterator[Figure]:
    """`replay` beside River, on headlines and one-line items."""
    for name in HEADLINES:
        articles = bench.corpus(name)
        ours, river = bench.in_turn(Job(bench, articles, "replay"), partial(peers.river, articles))
        yield Figure(
            f"`replay` speed over River's, {_label(name)}",
            ratios(river, each(ours)),
            at_least=30,
            detail=f"{describe(ours)}; {_describe_river(river, articles)}",
        )


def japanese(bench: Bench) -> Iterator[Figure]:
    """`replay` beside Sudachi alone on the same cores."""
    for name in JAPANESE:
        articles = bench.corpus(name)
        ours, sudachi = bench.in_turn(
            Job(bench, articles, "replay"), partial(peers.sudachi, articles, bench.cores)
        )
        yield Figure(
            f"`replay` speed over Sudachi's, {_label(name)}",
            ratios(sudachi, each(ours)),
            at_least=0.9,
            detail=f"{describe(ours)}; Sudachi {rate(sudachi)} in {bench.cores} processes",
        )


def tagger(bench: Bench) -> Iterator[Figure]:
    """`replay` with a tagger and without."""
    model = bench.scratch / "tagger.model"
    for name, examples in ((WIKINEWS, WIKINEWS), (REUTERS, "tags/reuters_modapte90")):
        run("tagger", "train", "--output", model, bench.write("examples", bench.corpus(examples)))
        articles = bench.corpus(name)
        tagged, plain = bench.in_turn(
            Job(bench, articles, "replay", "--tagger", model), Job(bench, articles, "replay")
        )
        yield Figure(
            f"`replay` speed with a tagger over without, {_label(name)}",
            ratios(each(plain), each(tagged)),
            at_least=0.6,
            detail=f"{describe(tagged)}; trained on {_label(examples)}",
        )


def api(bench: Bench) -> Iterator[Figure]:
    """`Pipeline.process`, one article at a time, beside River."""
    for name in (WIKINEWS, REUTERS):
        articles = bench.corpus(name)
        _pipeline(articles[:OPENING_ARTICLES])
        ours, river = bench.in_turn(partial(_pipeline, articles), partial(peers.river, articles))
        yield Figure(
            f"Python API speed over River's, {_label(name)}",
            ratios(river, ours),
            at_least=10,
            detail=f"{rate(ours)}; {_describe_river(river, articles)}",
        )


def measures(bench: Bench) -> Iterator[Figure]:
    """`replay` with each of the TDT paper's measures, beside the default."""
    articles = bench.corpus(REUTERS)
    names = ("default", "ts", "ir", "rf", "wp")
    default, *others = bench.in_turn(
        *(Job(bench, articles, "replay", "--measure", name) for name in names)
    )
    for name, timings in zip(names[1:], others, strict=True):
        yield Figure(
            f"`--measure {name}` time over the default's, {_label(REUTERS)}",
            ratios(each(timings), each(default)),
            detail=describe(timings),
        )


def _pipeline(articles: list[Json]) -> float:
    return seconds_each(Pipeline(Settings()).process, articles)


def _describe_river(seconds: list[float], articles: list[Json]) -> str:
    return f"River {rate(seconds)} on the first {min(len(articles), peers.RIVER_ARTICLES):,}"


def _label(name: str) -> str:
    return f"`{Path(name).name}`"
