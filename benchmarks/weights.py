"""Searches for the default measure's weights: `python -m benchmarks.weights DATA_DIR`.

Weights are drawn at random around those in force, and every draw is run on every corpus. For each
corpus in turn, the draws that did best on all the others are averaged and run on it. That is the
held-out figure. The same average over all the corpora is the suggestion.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.detection.corpora import SETTINGS, SUITE_ARTICLES, analyse, print_table, read
from benchmarks.detection.suite import LARGE_STORIES, PEERS
from tdtstream.detection import Detector
from tdtstream.detection.rules.measures.default import Evidence
from tdtstream.detection.rules.measures.merging import Likeness
from tdtstream.detection.rules.policy import WEIGHTS, Weights
from tdtstream.evaluation import Corpus, Grouping, score

Point = NDArray[np.float64]

#: The deviation of each weight's draws. Only ratios matter, so the cosines' weights stay put.
#: So does `form`, which is a veto.
SPREAD = Weights(
    Evidence(
        bias=0.08,
        cosine=0.0,
        z=0.1,
        lead=0.06,
        rivals=0.05,
        held=0.1,
        facts=0.2,
        template=0.2,
        form=0.0,
        join_rate=0.05,
        idle_days=0.06,
        articles_since=0.04,
        length=0.06,
        size=0.04,
        alone=0.06,
    ),
    Likeness(
        bias=0.2,
        cosine=0.0,
        facts=0.25,
        own_terms=0.12,
        both_fit=0.5,
        smaller=0.12,
        larger=0.08,
        idle_days=0.15,
        days_between=0.1,
        join_rate=0.1,
    ),
)
NAMES = [
    f"{part}.{name}"
    for part, weights in zip(WEIGHTS._fields, WEIGHTS, strict=True)
    for name in weights._fields
]
#: The share of the draws that is averaged. The single best one is mostly lucky.
ELITE = 1 / 8


def point_of(weights: Weights) -> Point:
    return np.array([*weights.joining, *weights.merging])


def f1_with(point: Point, corpus: Corpus) -> float:
    values, joining = point.tolist(), len(Evidence._fields)
    weights = Weights(Evidence(*values[:joining]), Likeness(*values[joining:]))
    detector = Detector(SETTINGS.detector, weights=weights)
    grouping = Grouping.of(event for each in corpus.articles for event in detector.process(each))
    return score(corpus.answers, grouping).b3_f1


def average_of_best(draws: Point, results: Point) -> Point:
    """`results` has a row for each draw, and a column for each corpus that may be looked at."""
    best = np.argsort(-results.mean(axis=1), kind="stable")[: max(1, round(ELITE * len(draws)))]
    return draws[best].mean(axis=0)  # type: ignore[no-any-return]


def search(corpora: dict[str, Corpus], count: int, seed: int) -> None:
    centre = point_of(WEIGHTS)
    steps = np.random.default_rng(seed).normal(size=(count // 2, len(centre))) * point_of(SPREAD)
    draws = centre + np.vstack([steps, -steps])
    results = np.array([[f1_with(draw, corpus) for corpus in corpora.values()] for draw in draws])
    suggestion = average_of_best(draws, results)
    rows = {
        name: [
            f1_with(centre, corpus),
            float(np.median(results[:, column])),
            f1_with(average_of_best(draws, np.delete(results, column, axis=1)), corpus),
            f1_with(suggestion, corpus),
        ]
        for column, (name, corpus) in enumerate(corpora.items())
    }
    print_table(
        f"B-cubed F1, from {len(draws)} draws",
        ["corpus", "in force", "median draw", "held out", "suggestion"],
        [
            *([f"`{name}`", *figures] for name, figures in rows.items()),
            ["**the suite's mean**", *map(fmean, zip(*map(rows.__getitem__, PEERS), strict=True))],
        ],
    )
    header = ["weight", "in force", "suggestion"]
    print_table("The weights", header, zip(NAMES, centre, suggestion, strict=True))


def ablate(corpora: dict[str, Corpus]) -> None:
    def figures(point: Point) -> Point:
        suite = fmean(f1_with(point, corpora[name]) for name in PEERS)
        return np.array([suite, f1_with(point, corpora[LARGE_STORIES])])

    centre = point_of(WEIGHTS)
    whole = figures(centre)
    print_table(
        "The loss of B-cubed F1 with one weight set to 0",
        ["weight", "the suite's mean", f"`{LARGE_STORIES}`"],
        (
            [name, *(whole - figures(centre * (1 - unit)))]
            for name, unit in zip(NAMES, np.eye(len(centre)), strict=True)
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.weights", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topics/")
    parser.add_argument("--draws", type=int, default=96)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--articles", type=int, help="read only this many of each corpus")
    parser.add_argument("--ablate", action="store_true", help="show what each weight is worth")
    options = parser.parse_args()
    corpora = {
        name: analyse(read(options, f"topics/{name}", SUITE_ARTICLES))
        for name in (*PEERS, LARGE_STORIES)
    }
    if options.ablate:
        ablate(corpora)
    else:
        search(corpora, options.draws, options.seed)


if __name__ == "__main__":
    main()
