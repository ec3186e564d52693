"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of settings.")
]
FilesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="JSON Lines, a JSON array or CSV, plain or .gz; - for standard input; "
        "the address of an RSS or Atom feed; or kafka:TOPIC.",
    ),
]
TaggerOption = Annotated[
    Path | None, typer.Option(metavar="MODEL", help="Tag articles with this model.")
]
WatchesOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help='Standing queries, as JSON Lines of {"name", "query"}.'),
]
MeasureOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="default, or the TDT paper's ts, ir, rf or wp.")
]
GranularityOption = Annotated[
    str | None, typer.Option(metavar="G", help="What a topic spans: event, story or saga.")
]
