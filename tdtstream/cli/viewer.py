"""What the commands that talk to a running viewer share."""

import getpass
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tdtstream.web.client import Client

#: The exit status of a command that was sent, but whose outcome has not come yet.
PENDING = 3

Server = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The viewer. By default, http.host and http.port."),
]
Actor = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who gives the command. By default, your login.")
]


def connect(server: str | None, config: Path | None) -> "Client":
    from tdtstream.settings import load_settings
    from tdtstream.web.client import Client

    return Client(load_settings(config).http, server)


def command(
    server: str | None, config: Path | None, actor: str | None, path: str, **body: object
) -> None:
    """Send a command, and print its events."""
    outcome = connect(server, config).post(path, actor=actor or login(), **body)
    print_lines(outcome["events"])
    if outcome["status"] == "pending":
        ids = ", ".join(outcome["command_ids"])
        print(f"tdtstream: sent as {ids}, and waiting behind other records", file=sys.stderr)
        raise typer.Exit(PENDING)


def login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None


def print_lines(items: Iterable[object]) -> None:
    from tdtstream.cli.terminal import escape_controls

    for item in items:
        print(escape_controls(json.dumps(item, ensure_ascii=False)))
