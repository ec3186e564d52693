"""`tdtstream watch`: manage the standing queries, through the API of a running viewer."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.cli.terminal import print_lines, say
from tdtstream.cli.viewer import PENDING, Actor, Server, command, connect, login

#: The most in one request. That many fit in its body, even if JSON escapes every one.
_REQUEST_CHARACTERS = 200_000
#: For the JSON around each name and query.
_CHARACTERS_AROUND = 30

app = typer.Typer(
    help="Manage standing queries, through a running viewer. Tokens come from the settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def add(
    name: Name,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Such as: OPEC AND (oil OR gas)")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Add a watch, or give the one with this name a new query."""
    from tdtstream.watching import check_watch

    check_watch(name.strip(), query)
    command(server, config, actor, "watches", name=name, query=query)


@app.command("list")
def list_watches(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]")] = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print watches as JSON Lines: all, or those whose name or query has some words."""
    print_lines(connect(server, config).pages("watches", "watches", q=" ".join(words or [])))


@app.command()
def remove(
    name: Name, actor: Actor = None, server: Server = None, config: ConfigOption = None
) -> None:
    """Remove a watch."""
    command(server, config, actor, "watches/remove", name=name)


@app.command()
def load(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="- for standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the watches that the file does not name.")
    ] = False,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Add the watches in a file: JSON Lines of {"name", "query"}, as `list` prints, or CSV.

    A query of null removes its watch. If any line is bad, nothing is sent.
    """
    from tdtstream.errors import TdtstreamError
    from tdtstream.sources.watches import read_watches

    queries, client = read_watches(file), connect(server, config)
    if not queries:
        raise TdtstreamError(f"{file} has no watches")
    if replace:
        held = (watch["name"] for watch in client.pages("watches", "watches"))
        # Removals go first, to make room.
        queries = {name: None for name in held if name not in queries} | queries
    is_pending, sent = False, 0
    for watches in _in_requests(queries):
        try:
            outcome = client.post("watches", actor=actor or login(), watches=watches)
        except TdtstreamError as error:
            partly = f" (after the first {sent:,} of {len(queries):,} were sent)" if sent else ""
            raise TdtstreamError(f"{error}{partly}") from error
        is_pending |= outcome["status"] == "pending"
        sent += len(watches)
    removed = sum(query is None for query in queries.values())
    waiting = "; they are waiting behind other records" if is_pending else ""
    say(f"set {sent - removed:,} and removed {removed:,}{waiting}")
    raise typer.Exit(PENDING if is_pending else 0)


def _in_requests(queries: Mapping[str, str | None]) -> Iterator[list[dict[str, str | None]]]:
    watches: list[dict[str, str | None]] = []
    characters = 0
    for name, query in queries.items():
        size = len(name) + len(query or "") + _CHARACTERS_AROUND
        if characters + size > _REQUEST_CHARACTERS:
            yield watches
            watches, characters = [], 0
        watches.append({"name": name, "query": query})
        characters += size
    yield watches
