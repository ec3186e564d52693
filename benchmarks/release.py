"""The speed of `replay` beside that of an earlier release. Run it on an idle machine.

python -m benchmarks.release DATA OLD_TDTSTREAM
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.detection.corpora import print_table
from benchmarks.speed.bench import REUTERS, WIKINEWS, Bench
from benchmarks.speed.product import OPENING_ARTICLES, Job
from tdtstream.settings.input import available_cores

CORPORA = ("topics/uci_news_aggregator", "topics/wikipedia_events_2016_2024", REUTERS, WIKINEWS)
ROUNDS = 3


def compare(bench: Bench, corpus: str, old_program: str) -> list[float]:
    """Our speed over theirs: on the opening articles, on them all, and on the rest alone."""
    articles = bench.corpus(corpus)
    theirs, ours = bench.in_turn(
        Job(bench, articles, "replay", program=[old_program]), Job(bench, articles, "replay")
    )
    rounds = [
        (
            old.startup / new.startup,
            old.each_with_startup / new.each_with_startup,
            old.each / new.each,
        )
        for old, new in zip(theirs, ours, strict=True)
    ]
    return [median(ratios) for ratios in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("old", help="the earlier release's `tdtstream` program")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data, Path(folder), scale=1, rounds=ROUNDS, cores=available_cores())
        rows = [[name, *compare(bench, name, options.old)] for name in CORPORA]
    header = ["corpus", f"{OPENING_ARTICLES} articles", "all", "all, less start-up"]
    print_table("Speed over the earlier release's", header, rows)


if __name__ == "__main__":
    main()
