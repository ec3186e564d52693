"""`tdtstream eval`: detection quality on labelled articles."""

from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, FilesArgument, GranularityOption, MeasureOption


def evaluate(
    files: FilesArgument,
    measure: MeasureOption = None,
    granularity: GranularityOption = None,
    threshold: Annotated[
        list[float] | None,
        typer.Option(
            metavar="T",
            help="Try this threshold: 0 to 1 for the default measure, a z-score for the paper's. "
            "Repeat it to try several.",
        ),
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Try thresholds from lax to strict.")
    ] = False,
    det: Annotated[
        Path | None,
        typer.Option(metavar="SVG", help="Draw the DET curve of the thresholds, or of a sweep."),
    ] = None,
    paper: Annotated[
        bool,
        typer.Option(
            "--paper", help="Follow the TDT paper: known and unseen topics, over three splits."
        ),
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the splits of --paper.")] = 0,
    mistakes: Annotated[
        int, typer.Option(metavar="N", min=0, help="Show this many of the worst merges and splits.")
    ] = 3,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each threshold.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Compare the topics found with the `gold_topic` of articles.

    A bad record is reported on standard error and skipped, and the exit status is then 1.
    """
    from tdtstream.cli.commands.eval.body import Plan, print_evaluation
    from tdtstream.settings import load_settings

    flags = {
        "detector.measure": measure,
        "detector.granularity": granularity,
        # Tags play no part in detection.
        "tagger.model": "",
        "tagger.extra_models": (),
    }
    plan = Plan(
        thresholds=threshold or [],
        sweep=sweep or (det is not None and not threshold),
        split_seed=seed if paper else None,
        mistakes=mistakes,
    )
    raise typer.Exit(print_evaluation(files, load_settings(config, flags), plan, det, as_json))
