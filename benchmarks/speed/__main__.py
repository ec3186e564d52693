"""Times the product beside its peers, and prints a Markdown table.

Each figure is the median of several rounds, with their range. The two sides of a ratio are timed
one after the other in each round. Run it on an idle Linux machine. The exit status is 1 if a target
is missed or a benchmark fails.
"""

import argparse
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.speed import growth, pruning, scale, stages, throughput
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import HEADER, Figure

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "startup": throughput.startup,
    "english": throughput.english,
    "headlines": throughput.headlines,
    "japanese": throughput.japanese,
    "tagger": throughput.tagger,
    "api": throughput.api,
    "measures": throughput.measures,
    "stages": stages.costs,
    "long": growth.long_articles,
    "huge-topic": growth.huge_topic,
    "streams": growth.small_streams,
    "commands": growth.commands,
    "viewer": growth.viewer,
    "pruning": pruning.real_streams,
    "topics": scale.live_topics,
    "caps": scale.caps,
    "soak": scale.soak,
}


def main() -> int:
    arguments = _parse_arguments()
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, load {os.getloadavg()[0]:.1f}, {arguments.rounds} rounds.")
    if arguments.scale != 1:
        print(f"Inputs are {arguments.scale:g} of their full size, so targets are not judged.")
    print(f"\n{HEADER}", flush=True)

    passed = True
    for name in arguments.only or BENCHMARKS:
        # A process for each, so that none inherits another's memory or warm caches.
        with (
            tempfile.TemporaryDirectory(prefix="tdtstream-speed-") as folder,
            ProcessPoolExecutor(1, get_context("spawn")) as process,
        ):
            bench = Bench(arguments.data, Path(folder), arguments.scale, arguments.rounds, cores)
            try:
                passed &= process.submit(_print_figures, BENCHMARKS[name], bench).result()
            except Exception:
                traceback.print_exc()
                print(f"| {name} | | | FAILED | see standard error |", flush=True)
                passed = False
    return int(not passed)


def _print_figures(benchmark: Callable[[Bench], Iterator[Figure]], bench: Bench) -> bool:
    judged = bench.scale == 1
    passed = True
    for figure in benchmark(bench):
        print(figure.row(judged), flush=True)
        passed &= figure.met or not judged
    return passed


def _parse_arguments() -> argparse.Namespace:
    names = "\n".join(
        f"  {name:11} {(benchmark.__doc__ or '').splitlines()[0]}"
        for name, benchmark in BENCHMARKS.items()
    )
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description=__doc__,
        epilog=f"benchmarks:\n{names}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="holds streams/ and topics/")
    parser.add_argument(
        "--only", action="append", choices=BENCHMARKS, metavar="NAME", help="may be repeated"
    )
    parser.add_argument("--scale", type=float, default=1, help="shrink the inputs, such as 0.05")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if not (arguments.data / "streams").is_dir():
        parser.error(f"{arguments.data} has no streams/ folder")
    if not 0 < arguments.scale <= 1 or arguments.rounds < 1:
        parser.error("--scale must be above 0 and at most 1, and --rounds at least 1")
    return arguments


if __name__ == "__main__":
    # The spawned processes cannot import a package's __main__ by that name.
    from benchmarks.speed.__main__ import main as importable_main

    sys.exit(importable_main())
