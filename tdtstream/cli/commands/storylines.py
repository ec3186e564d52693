"""`tdtstream storylines`: see and correct storylines, through the API of a running viewer."""

from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.cli.terminal import print_lines
from tdtstream.cli.viewer import (
    Actor,
    Limit,
    Server,
    Stream,
    Topic,
    command,
    connect,
    path_to,
)

app = typer.Typer(
    help="See and correct storylines, through a running viewer. Tokens come from the settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Storyline = Annotated[str, typer.Argument(metavar="STORYLINE")]


@app.command("list")
def list_storylines(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]")] = None,
    stream: Stream = None,
    state: Annotated[str | None, typer.Option(metavar="S", help="live or closed.")] = None,
    sort: Annotated[str, typer.Option(metavar="ORDER", help="latest or largest.")] = "latest",
    limit: Limit = 20,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print storylines as JSON Lines: all, or those with some words in their names."""
    query = {"q": " ".join(words or []), "stream": stream, "state": state, "sort": sort}
    print_lines(connect(server, config).pages("storylines", "storylines", limit, **query))


@app.command()
def show(storyline: Storyline, server: Server = None, config: ConfigOption = None) -> None:
    """Print a storyline, then each of its topics in the order in which they began."""
    client, path = connect(server, config), path_to("storylines", storyline)
    paged = "topics", "next", "alerts"
    print_lines([{key: value for key, value in client.get(path).items() if key not in paged}])
    print_lines(client.pages(path, "topics"))


@app.command()
def rename(
    storyline: Storyline,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Give a storyline a name that stays."""
    command(server, config, actor, f"{path_to('storylines', storyline)}/rename", name=name)


@app.command()
def merge(
    storyline: Storyline,
    into: Annotated[str, typer.Argument(metavar="INTO")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move all of a storyline's topics into another."""
    command(server, config, actor, f"{path_to('storylines', storyline)}/merge", into=into)


@app.command()
def join(
    topic: Topic,
    storyline: Storyline,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Put a topic in a storyline. Name another topic instead to begin one with it."""
    command(server, config, actor, f"{path_to('topics', topic)}/join", parent_id=storyline)


@app.command()
def leave(
    topic: Topic, actor: Actor = None, server: Server = None, config: ConfigOption = None
) -> None:
    """Take a topic out of its storyline."""
    command(server, config, actor, f"{path_to('topics', topic)}/leave")
