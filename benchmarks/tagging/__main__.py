"""python -m benchmarks.tagging DATA [comparison] [speed] [names] [paper] [scale] [--images DIR]

Prints Markdown. DATA holds the corpora, in `tags/` and `streams/`.
"""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.tagging.comparison import compare, compare_speed
from benchmarks.tagging.names import measure_names
from benchmarks.tagging.paper import reproduce
from benchmarks.tagging.scale import measure_memory

PARTS = {
    "comparison": lambda options: compare(options.data),
    "speed": lambda options: compare_speed(options.data),
    "names": lambda options: measure_names(options.data),
    "paper": lambda options: reproduce(options.data, options.images),
    "scale": lambda options: measure_memory(options.data),
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="by default, all")
    parser.add_argument("--images", type=Path, help="where to draw the paper's figures")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    with threadpool_limits(1):
        for part in options.parts or PARTS:
            PARTS[part](options)


if __name__ == "__main__":
    main()
