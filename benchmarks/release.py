"""The speed of `replay` beside that of an earlier release. Run it on an idle machine.

python -m benchmarks.release DATA OLD_TDTSTREAM
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.detection.corpora import print_table
from benchmarks.speed.product import OPENING_ARTICLES

CORPORA = (
    "topics/uci_news_aggregator",
    "topics/wikipedia_events_2016_2024",
    "streams/reuters21578_stream",
    "streams/wikinews_en",
)
ROUNDS = 3


def seconds(command: list[str], path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([*command, "replay", path], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def compare(old: list[str], new: list[str], lines: list[bytes], folder: Path) -> list[float]:
    """Our speed over theirs: on the opening articles, on them all, and on the rest alone."""
    opening, whole = folder / "opening.jsonl", folder / "whole.jsonl"
    opening.write_bytes(b"".join(lines[:OPENING_ARTICLES]))
    whole.write_bytes(b"".join(lines))
    rounds = []
    for _ in range(ROUNDS):
        (old_start, old_all), (new_start, new_all) = (
            (seconds(command, opening), seconds(command, whole)) for command in (old, new)
        )
        rest = (old_all - old_start) / (new_all - new_start)
        rounds.append((old_start / new_start, old_all / new_all, rest))
    return [median(ratios) for ratios in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("old", help="the earlier release's `tdtstream` program")
    options = parser.parse_args()
    commands = [options.old], [sys.executable, "-m", "tdtstream"]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in CORPORA:
            with gzip.open(options.data / f"{name}.jsonl.gz") as corpus:
                rows.append([name, *compare(*commands, list(corpus), Path(folder))])
    header = ["corpus", f"{OPENING_ARTICLES} articles", "all", "all, less start-up"]
    print_table("Speed over the earlier release's", header, rows)


if __name__ == "__main__":
    main()
