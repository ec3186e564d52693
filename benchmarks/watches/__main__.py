"""Prints a Markdown table for each part. Times are CPU times. `lucene` needs Java 17 and Maven."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from benchmarks.speed.bench import REUTERS, WIKINEWS, Bench, Json
from benchmarks.speed.product import analyse, run
from benchmarks.watches import queries
from benchmarks.watches.reading import Reading
from tdtstream.records.analysed import Analysed
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.watching.matcher import Matcher

HERE = Path(__file__).parent
TIMED_ARTICLES = 2000


def quality(bench: Bench) -> None:
    """A hundred watches come from each corpus, and `replay` puts all of them to all three."""
    corpora = {name: bench.corpus(name) for name in (REUTERS, WIKINEWS, "streams/wikinews_ja")}
    watches = {each for one in corpora.values() for each in queries.names_and_phrases(one, 100)}
    file = bench.write("watches", ({"name": query, "query": query} for query in watches))
    print(f"{len(watches)} watches\n")
    print("| corpus | mentions | precision | recall |\n|---|--:|--:|--:|")
    for name, articles in corpora.items():
        command = [sys.executable, "-m", "tdtstream", "replay", "--watches", file]
        output = subprocess.check_output([*command, bench.write("articles", articles)])
        given = [
            (event["article_id"], watch)
            for event in map(json.loads, output.splitlines())
            if event["type"] == "article.matched"
            for watch in event["watches"]
        ]
        wanted = {
            (article["id"], watch)
            for article in articles
            for watch in filter(Reading(article).has, watches)
        }
        right = len(wanted.intersection(given))
        shares = f"{right / len(given):.2%} | {right / len(wanted):.2%}"
        print(f"| `{Path(name).name}` | {len(wanted):,} | {shares} |")


def scale(bench: Bench) -> None:
    articles = bench.corpus(WIKINEWS)
    analysed = _analysed(articles[:TIMED_ARTICLES])
    print("| watches | matches an article | µs an article | seconds to load |\n|---|--:|--:|--:|")
    for name, watches in _sets_of_watches(articles).items():
        loading, seconds, matches = _time_matching(watches, analysed)
        print(f"| {name} | {matches:.1f} | {seconds * 1e6:.0f} | {loading:.1f} |")


def replay(bench: Bench) -> None:
    """Speed over that with no watch. Start-up is the time for the first few articles alone."""
    print("| corpus | watches | speed | speed with start-up | seconds more to start |")
    print("|---|---|--:|--:|--:|")
    for name in (REUTERS, WIKINEWS):
        articles = bench.corpus(name)
        files = bench.write("articles", articles), bench.write("opening", articles[:50])
        sets = {"none": [], **_sets_of_watches(articles)}
        times = bench.in_turn(*(_trial(bench, files, watches) for watches in sets.values()))
        for label, rounds in list(zip(sets, times, strict=True))[1:]:
            pairs = list(zip(times[0], rounds, strict=True))
            steady = median((w0 - s0) / (w - s) for (w0, s0), (w, s) in pairs)
            whole = median(w0 / w for (w0, _), (w, _) in pairs)
            start = median(s - s0 for (_, s0), (_, s) in pairs)
            print(f"| `{Path(name).name}` | {label} | {steady:.2f} | {whole:.2f} | {start:.1f} |")


def _sets_of_watches(articles: list[Json]) -> dict[str, list[str]]:
    mixed = queries.mixed(articles, 100_000)
    return {
        "10,000": mixed[:10_000],
        "10,000, and 90,000 that never match": mixed[:10_000] + queries.idle(90_000),
        "100,000": mixed,
    }


def _trial(bench: Bench, files: Sequence[Path], watches: list[str]) -> Callable[[], list[float]]:
    """It gives the CPU seconds of `replay` on each file."""
    lines = ({"name": f"w{number}", "query": query} for number, query in enumerate(watches))
    options = ["--watches", bench.write(f"watches-{id(watches)}", lines)] if watches else []
    run("replay", files[-1], *options)  # compiles
    return lambda: [_cpu_seconds("replay", file, *options) for file in files]


def lucene(bench: Bench) -> None:
    """Monitor also tokenises, so the product's time includes the whole of its analysis."""
    goal = ["dependency:copy-dependencies", f"-DoutputDirectory={bench.scratch}/jars"]
    subprocess.run(["mvn", "--quiet", f"--file={HERE / 'pom.xml'}", *goal], check=True)
    corpus = bench.corpus(WIKINEWS)
    articles, analyser = corpus[:TIMED_ARTICLES], Analyser(Settings())
    lines = ("\t".join(" ".join(a[key].split()) for key in ("title", "text")) for a in articles)
    (bench.scratch / "articles").write_text("\n".join(lines), "utf-8")
    analyse(analyser, articles)
    started = time.process_time()
    analysed = analyse(analyser, articles)
    analysis = (time.process_time() - started) / len(articles)

    print("| watches | matches | Monitor's matches | µs | Monitor's µs | speed over Monitor's |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in (10_000, 100_000):
        watches = queries.mixed(corpus, count)
        (bench.scratch / "queries").write_text("\n".join(watches), "utf-8")
        java = [
            "java",
            "-XX:+UseSerialGC",
            "-cp",
            "jars/*",
            HERE / "Peer.java",
            "queries",
            "articles",
        ]
        output = subprocess.check_output(java, cwd=bench.scratch)
        theirs, their_matches = map(float, output.split())
        _, matching, matches = _time_matching(watches, analysed)
        ours = analysis + matching
        print(
            f"| {count:,} | {matches:.1f} | {their_matches:.1f} | {ours * 1e6:,.0f} "
            f"| {theirs * 1e6:,.0f} | {theirs / ours:.1f} |"
        )


def _analysed(articles: list[Json]) -> list[Analysed]:
    return analyse(Analyser(Settings()), articles)


def _time_matching(watches: list[str], articles: list[Analysed]) -> tuple[float, float, float]:
    """Seconds to load the watches, and the seconds and the matches for one article."""
    started, matcher = time.process_time(), Matcher()
    for number, query in enumerate(watches):
        matcher.add(f"w{number}", query)
    matcher.match(articles[0])
    loaded = time.process_time()
    matches = sum(len(matcher.match(article)) for article in articles)
    return loaded - started, (time.process_time() - loaded) / len(articles), matches / len(articles)


def _cpu_seconds(*arguments: str | Path) -> float:
    before = os.times()
    run(*arguments)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def main() -> None:
    parts = {part.__name__: part for part in (quality, scale, replay, lucene)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tdtstream-watches-") as folder:
        for name in arguments.only:
            parts[name](Bench(arguments.data, Path(folder), 1, arguments.rounds, 1))
            print(flush=True)


if __name__ == "__main__":
    main()
