"""Whether awkward input, and the lesser commands, cost more than their size accounts for.

Most figures are the time for each word, article or event of a large input, over that of a small
one. So 1 is linear.
"""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from statistics import median

from benchmarks.speed.bench import (
    REUTERS,
    WIKINEWS,
    Bench,
    Json,
    resident_bytes,
    seconds_each,
)
from benchmarks.speed.figures import Figure, rate, ratios
from benchmarks.speed.product import OPENING_ARTICLES, Job, analyse, describe, each
from tdtstream import Pipeline, Settings
from tdtstream.detection import Detector
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import encode_lines
from tdtstream.steps.analyser import Analyser
from tdtstream.web.store import ReadModel

#: Quadratic cost would give 4 or 10 here. Caches that stop fitting account for some growth.
_NEARLY_LINEAR = 2
#: Near the limit of 65,000 words.
_LONGEST_CHARACTERS = {WIKINEWS: 330_000, "streams/livedoor_ja": 90_000}
_LONG_ARTICLES = 20
_HUGE_TOPIC = 50_000
_STREAMS = 1_000
_EVENTS_AT_ONCE = 1_000


def long_articles(bench: Bench) -> Iterator[Figure]:
    """The same text, cut into articles near the limit on words, and into ten times as many."""
    for name, characters in _LONGEST_CHARACTERS.items():
        corpus = bench.corpus(name)
        text = "\n".join(article["text"] for article in corpus)[: _LONG_ARTICLES * characters]
        cut = partial(_cut_and_process, text)
        cut(characters)
        long, short = bench.in_turn(partial(cut, characters), partial(cut, characters // 10))
        yield Figure(
            f"articles of {characters:,} characters over {characters // 10:,}, {corpus[0]['lang']}",
            ratios(long, short),
            at_most=_NEARLY_LINEAR,
            detail=f"{1000 * median(long) * characters / len(text):,.0f} ms an article",
        )


def _cut_and_process(text: str, characters: int) -> float:
    articles = [{"text": text[at : at + characters]} for at in range(0, len(text), characters)]
    return seconds_each(Pipeline(Settings()).process, articles) * len(articles)


def huge_topic(bench: Bench) -> Iterator[Figure]:
    """One story of 50,000 articles: its last tenth beside its second."""
    corpus = bench.corpus(WIKINEWS)
    tenth = bench.scaled(_HUGE_TOPIC // 10)
    analyser = Analyser(Settings())
    early, late = [], []
    for _ in range(bench.rounds):
        detector = Detector(Settings().detector)
        # Other news comes first, so that the story's words are not the only ones known.
        background = [{**article, "published_at": "2020-01-01"} for article in corpus[:1000]]
        seconds_each(detector.process, analyse(analyser, background))
        # Every other report is placed by name, so the topic is huge whatever scoring decides.
        reports = (
            report | {"known_topic": "huge"} if number % 2 == 0 else report
            for number, report in enumerate(_reports_of_one_story(corpus))
        )
        tenths = [
            seconds_each(detector.process, analyse(analyser, list(islice(reports, tenth))))
            for _ in range(10)
        ]
        early.append(tenths[1])
        late.append(tenths[-1])
    [another] = analyse(analyser, [next(reports)])
    size = max(getattr(event, "size", 0) for event in detector.process(another))
    yield Figure(
        f"detector time, last tenth over second, {10 * tenth:,} articles of one story",
        ratios(late, early),
        at_most=_NEARLY_LINEAR,
        detail=f"{rate(late)}; the topic holds {size:,} of them",
    )


def _reports_of_one_story(corpus: Sequence[Json]) -> Iterator[Json]:
    """Each has most of one article's words in a new order, and some of another's."""
    draw = random.Random(0)
    story = next(words for article in corpus if len(words := article["text"].split()) >= 200)[:200]
    for number, other in enumerate(cycle(corpus)):
        words = draw.sample(story, 140) + other["text"].split()[:40]
        yield {"id": f"report-{number}", "title": " ".join(words[:8]), "text": " ".join(words[8:])}


def small_streams(bench: Bench) -> Iterator[Figure]:
    """The same articles in a thousand streams, and in one."""
    corpus, streams = bench.corpus(REUTERS), bench.scaled(_STREAMS)
    analyser = Analyser(Settings())
    together = analyse(analyser, corpus)
    apart = analyse(
        analyser, [{**article, "stream": f"s{n % streams}"} for n, article in enumerate(corpus)]
    )
    _detect(together[:OPENING_ARTICLES])

    detector = Detector(Settings().detector)
    before = resident_bytes()
    seconds_each(detector.process, apart)
    kilobytes = (resident_bytes() - before) / streams / 1000

    many, one = bench.in_turn(partial(_detect, apart), partial(_detect, together))
    yield Figure(
        f"detector time in {streams:,} streams over one",
        ratios(many, one),
        at_most=_NEARLY_LINEAR,
        detail=f"{rate(many)}; {kilobytes:,.0f} KB a stream of {len(corpus) // streams} articles",
    )


def _detect(articles: Sequence[Analysed]) -> float:
    return seconds_each(Detector(Settings().detector).process, articles)


def commands(bench: Bench) -> Iterator[Figure]:
    """`tagger train` and `eval`, on a corpus and on a quarter of it."""
    model = bench.scratch / "tagger.model"
    for command, name, options in (
        ("tagger train", WIKINEWS, ("--output", model)),
        ("eval", "topics/wikipedia_events_2016_2024", ()),
    ):
        articles = bench.corpus(name)
        whole, quarter = bench.in_turn(
            Job(bench, articles, *command.split(), *options),
            Job(bench, articles[: len(articles) // 4], *command.split(), *options),
        )
        yield Figure(
            f"`{command}`, time an article, {len(articles):,} over a quarter of them",
            ratios(each(whole), each(quarter)),
            at_most=_NEARLY_LINEAR,
            detail=describe(whole),
        )


def viewer(bench: Bench) -> Iterator[Figure]:
    """The viewer's read model, taking in a stream's events and a quarter of them."""
    events = Pipeline(Settings()).process_all(bench.corpus(REUTERS))
    lines = encode_lines(list(events)).splitlines()
    whole, quarter = bench.in_turn(
        lambda: asyncio.run(_store(lines)), lambda: asyncio.run(_store(lines[: len(lines) // 4]))
    )
    yield Figure(
        f"viewer, time an event, {len(lines):,} over a quarter of them",
        ratios(whole, quarter),
        at_most=_NEARLY_LINEAR,
        detail=rate(whole),
    )


async def _store(events: Sequence[bytes]) -> float:
    async with ReadModel.open(Settings().viewer, "benchmark") as model:
        started = time.perf_counter()
        for first in range(0, len(events), _EVENTS_AT_ONCE):
            await model.take(events[first : first + _EVENTS_AT_ONCE], {})
        await model.settle()
        return (time.perf_counter() - started) / len(events)
