"""Tables 1 to 5 of Kitamura and Murata, for their four measures and the default."""

from benchmarks.detection.corpora import Options, analyse, print_table, read
from tdtstream.evaluation import Result, draw_det, evaluate, paper_splits
from tdtstream.settings.detector import DetectorSettings

GRANULARITIES = {"wikinews_ja_2005": "story", "timeline17": "saga", "ecbplus": "story"}
THRESHOLDS = {
    "ts": (0.25, 0.5, 1.0, 2.0),
    "ir": (1.5, 3.0, 6.0, 9.0),
    "rf": (1.5, 3.0, 6.0, 9.0),
    "wp": (0.5, 1.0, 2.0, 6.0),
    "default": (None,),
}


def reproduce(options: Options) -> None:
    for name, granularity in GRANULARITIES.items():
        step = options.thin if name == "timeline17" else 1
        corpus = analyse(read(options, f"topics/{name}")[::step])
        splits = paper_splits(corpus)[: options.splits]
        sweeps = {
            measure: [
                evaluate(
                    splits, DetectorSettings(measure=measure, granularity=granularity, threshold=t)
                )
                for t in thresholds
            ]
            for measure, thresholds in THRESHOLDS.items()
        }
        header = ["measure", "threshold", "miss", "false alarm", "cost"]
        print_table(
            f"`{name}`, {len(corpus.articles):,} articles, splits: {len(splits)}",
            [*header, "miss, known", "miss, unseen", "new topics that grew"],
            [_row(measure, each, sweep) for measure, sweep in sweeps.items() for each in sweep],
        )
        if options.images:
            (options.images / f"det-{name}.svg").write_text(draw_det(sweeps), encoding="utf-8")


def _row(measure: str, result: Result, sweep: list[Result]) -> list[str | float]:
    figures = result.figures
    cheapest = result is min(sweep, key=lambda each: each.figures.detection_cost)
    cost = f"{figures.detection_cost:.3f}"
    apart = (figures.known_miss, figures.unseen_miss, figures.grown_share)
    return [
        measure,
        f"{result.threshold:g}",
        figures.miss,
        f"{figures.false_alarm:.4f}",
        f"**{cost}**" if cheapest else cost,
        *("none" if figure is None else figure for figure in apart),
    ]
