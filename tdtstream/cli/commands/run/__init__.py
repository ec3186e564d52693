"""`tdtstream run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.errors import TdtstreamError


class Role(StrEnum):
    ANALYSER = "analyser"
    DETECTOR = "detector"
    VIEWER = "viewer"


def run(
    role: Annotated[
        list[Role] | None,
        typer.Option(
            metavar="ROLE",
            help="analyser, detector or viewer. Repeat it for several. By default, all.",
        ),
    ] = None,
    state: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Start a new deployment from what `state export` or `replay --state` saved.",
        ),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Run the daemon: articles in from Kafka, events out, exactly once."""
    from tdtstream.cli.commands.run.exits import holding_signals

    with holding_signals():
        from tdtstream.settings import load_settings

        settings, roles = load_settings(config), set(role or Role)
        if state is not None and roles == {Role.VIEWER}:
            raise TdtstreamError("--state needs the detector role or the analyser role")

        from tdtstream.cli.commands.run.body import run_daemon
        from tdtstream.kafka.state.backup import load_backup

        run_daemon(settings, roles, load_backup(state) if state else None)
