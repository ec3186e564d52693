"""`tdtstream replay`: articles in, events out, without Kafka."""

from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import (
    ConfigOption,
    FilesArgument,
    GranularityOption,
    MeasureOption,
    TaggerOption,
    WatchesOption,
)


def replay(
    files: FilesArgument,
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Go on from the topics saved here, and save them again."),
    ] = None,
    articles: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write each article's final topic and storyline here: .csv, .tsv or .jsonl.",
        ),
    ] = None,
    topics: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the final topic records here, as JSON Lines."),
    ] = None,
    tagger: TaggerOption = None,
    watches: WatchesOption = None,
    measure: MeasureOption = None,
    granularity: GranularityOption = None,
    config: ConfigOption = None,
) -> None:
    """Print the events that articles cause, as JSON Lines.

    A bad record is reported on standard error and skipped, and the exit status is then 1.
    """
    from tdtstream.cli.commands.replay.body import print_events
    from tdtstream.cli.commands.replay.tables import Tables
    from tdtstream.settings import load_settings

    flags = {
        "tagger.model": tagger,
        "detector.measure": measure,
        "detector.granularity": granularity,
    }
    tables = Tables(articles, topics)
    raise typer.Exit(print_events(files, load_settings(config, flags), state, tables, watches))
