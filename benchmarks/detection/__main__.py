"""Prints Markdown tables of detection quality."""

import argparse
from pathlib import Path

from benchmarks.detection import endurance, outlets, paper, roundups, suite
from tdtstream.evaluation.protocol import SPLITS

PARTS = {
    "suite": suite.compare,
    "hierarchy": suite.judge_parents,
    "roundups": roundups.measure_loss,
    "outlets": outlets.measure_outlets,
    "forms": outlets.measure_forms,
    "drift": endurance.measure_drift,
    "change": endurance.measure_change,
    "largest": endurance.show_largest,
    "paper": paper.reproduce,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topics/ and streams/")
    parser.add_argument("--only", action="append", choices=PARTS, help="a part; by default, all")
    parser.add_argument("--articles", type=int, help="read only this many of each corpus")
    parser.add_argument("--splits", type=int, default=SPLITS, choices=range(1, SPLITS + 1))
    parser.add_argument("--thin", type=int, default=1, help="take every Nth article of timeline17")
    parser.add_argument("--images", type=Path, help="where to draw the paper's DET curves")
    options = parser.parse_args()
    for part in options.only or PARTS:
        PARTS[part](options)


if __name__ == "__main__":
    main()
