"""The command line. Commands import what they need when they run, so that help is instant."""

import sys
from typing import Annotated

import typer

from tdtstream.cli import dead_letters, tagger, topics
from tdtstream.cli.check import check
from tdtstream.cli.demo import demo
from tdtstream.cli.eval import evaluate
from tdtstream.cli.replay import replay
from tdtstream.cli.run import run
from tdtstream.cli.send import send
from tdtstream.errors import TdtstreamError

app = typer.Typer(
    help="Turns a stream of news articles into a stream of stories.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run)
app.command()(demo)
app.command()(replay)
app.command("eval")(evaluate)
app.command()(send)
app.command()(check)
app.add_typer(tagger.app, name="tagger")
app.add_typer(topics.app, name="topics")
app.add_typer(dead_letters.app, name="dead-letters")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tdtstream {version('tdtstream')}")
        raise typer.Exit


@app.callback()
def _take_options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Typer takes the options that precede a command from this signature."""


def main() -> None:
    try:
        app(prog_name="tdtstream")
    except TdtstreamError as error:
        sys.exit(f"tdtstream: {error}")
