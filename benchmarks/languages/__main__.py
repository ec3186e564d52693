"""Prints Markdown tables of what the encoder gives and costs."""

import argparse
from pathlib import Path

from benchmarks.languages import cost, quality
from tdtstream.settings.encoder import RECOMMENDED_MODEL

PARTS = {
    "links": quality.judge_links,
    "suite": quality.judge_suite,
    "look-alikes": quality.judge_look_alikes,
    "scale": cost.measure_growth,
    "speed": cost.compare_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.languages", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds languages/ and topics/")
    parser.add_argument("--only", action="append", choices=PARTS, help="a part; by default, all")
    parser.add_argument("--articles", type=int, help="read only this many of each corpus")
    parser.add_argument("--model", default=RECOMMENDED_MODEL)
    parser.add_argument("--threads", type=int, default=1, help="for the encoder and its peer")
    parser.add_argument("--peer", type=Path, help="a Python that has sentence-transformers")
    options = parser.parse_args()
    for part in options.only or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()
