"""`tdtstream digest`: a period's top stories, from files or from a running viewer."""

from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, TaggerOption, WatchesOption
from tdtstream.cli.output import write
from tdtstream.cli.viewer import Server, Stream, connect


def digest(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE...]", help="As for replay. With none, a viewer is asked."),
    ] = None,
    day: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Such as 2025-03-16. By default, the latest 24 hours."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Or from this date or ISO 8601 time.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Up to this time, or the end of this date.")
    ] = None,
    format_: Annotated[
        str, typer.Option("--format", metavar="F", help="markdown, json or atom.")
    ] = "markdown",
    limit: Annotated[int, typer.Option(metavar="N", help="How many stories.")] = 10,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="Prefer headlines in this language.")
    ] = None,
    stream: Stream = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Only this tag.")] = None,
    watch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only articles that this watch matches.")
    ] = None,
    tagger: TaggerOption = None,
    watches: WatchesOption = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print a period's top stories. Dates, and times with no zone, are in input.timezone."""
    from tdtstream.cli.commands.digest.query import read_query
    from tdtstream.settings import load_settings

    if files and server:
        raise typer.BadParameter("give files or a server, not both", param_hint="--server")
    if not files and (tagger or watches):
        raise typer.BadParameter("--tagger and --watches need files")
    settings = load_settings(config, {"tagger.model": tagger})
    period = {"day": day, "since": since, "until": until}
    selection = {"stream": stream, "tag": tag, "watch": watch}
    query = read_query(settings, period, **selection, lang=lang, limit=limit, format=format_)
    if files:
        from tdtstream.cli.commands.digest.body import print_for_files

        raise typer.Exit(print_for_files(files, query, settings, watches))
    write(connect(server, config).download("digest", **query.model_dump(mode="json")))
