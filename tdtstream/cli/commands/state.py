"""`tdtstream state`: take a deployment's state out of Kafka."""

from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.cli.terminal import say

app = typer.Typer(help="Back up a deployment's state.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A state that is there already is replaced.")
    ],
    config: ConfigOption = None,
) -> None:
    """Save the state in the form that `run --state` and `replay --state` take.

    It only reads from Kafka, and the deployment may be running or stopped.
    """
    import asyncio

    from tdtstream.kafka.state.backup import Backup, save_backup
    from tdtstream.kafka.tools.exporting import export_state
    from tdtstream.settings import load_settings

    detector, position, unanswered = asyncio.run(export_state(load_settings(config)))
    save_backup(folder, Backup(detector.freeze().encode(), position))
    census = detector.census()
    notes = [
        f"saved {census.streams:,} stream(s) with {census.live_topics:,} live topics and "
        f"{census.remembered_articles:,} articles in {folder}"
    ]
    if position is None:
        notes.append(
            "it is not known how much of the input this state holds, so a deployment that starts "
            "from it follows kafka.start_from"
        )
    if unanswered:
        notes.append(f"it lacks {unanswered:,} command(s) that no detector has answered yet")
    for note in notes:
        say(note)
