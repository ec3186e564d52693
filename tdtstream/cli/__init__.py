"""The command line. `commands` holds the commands, and the modules beside it what they share."""

import sys
from typing import Annotated

import typer

from tdtstream.cli.commands import (
    check,
    dead_letters,
    demo,
    digest,
    eval,
    replay,
    run,
    send,
    state,
    storylines,
    tagger,
    topics,
    watch,
)
from tdtstream.errors import TdtstreamError
from tdtstream.garbage import collecting_rarely

app = typer.Typer(
    help="Turns a stream of news articles into a stream of stories.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(demo.demo)
app.command()(replay.replay)
app.command("eval")(eval.evaluate)
app.command()(digest.digest)
app.command()(send.send)
app.command()(check.check)
app.add_typer(tagger.app, name="tagger")
app.add_typer(topics.app, name="topics")
app.add_typer(state.app, name="state")
app.add_typer(storylines.app, name="storylines")
app.add_typer(watch.app, name="watch")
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
        with collecting_rarely():
            app(prog_name="tdtstream")
    except TdtstreamError as error:
        sys.exit(f"tdtstream: {error}")
