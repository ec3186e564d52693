"""`tdtstream dead-letters`: see the records that were rejected, and send them again."""

from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.cli.terminal import print_error, print_lines, say

app = typer.Typer(
    help="See the records that were rejected, and send them again.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("list")
def list_letters(
    everything: Annotated[
        bool, typer.Option("--all", help="Include those that were sent again.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Print the dead letters that wait, as JSON Lines."""
    import asyncio

    from tdtstream.kafka.tools.dead_letters import list_dead_letters
    from tdtstream.settings import load_settings

    async def print_all() -> None:
        async for letter in list_dead_letters(load_settings(config), everything=everything):
            print_lines([letter])

    asyncio.run(print_all())


@app.command()
def resend(config: ConfigOption = None) -> None:
    """Send each waiting dead letter back to where it came from, once.

    One that is rejected again becomes a new dead letter.
    """
    import asyncio

    from tdtstream.kafka.tools.dead_letters import resend_dead_letters
    from tdtstream.settings import load_settings

    sent, refusals = asyncio.run(resend_dead_letters(load_settings(config)))
    for refusal in refusals:
        print_error(refusal)
    say(f"sent {sent:,} dead letters again")
    raise typer.Exit(int(bool(refusals)))
