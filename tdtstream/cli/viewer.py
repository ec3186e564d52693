"""What the commands that talk to a running viewer share."""

import getpass
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from tdtstream.cli.terminal import print_lines, say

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
Stream = Annotated[str | None, typer.Option(metavar="NAME", help="The stream.")]
Topic = Annotated[str, typer.Argument(metavar="TOPIC")]
Limit = Annotated[int, typer.Option(metavar="N", min=1, help="At most this many.")]


def connect(server: str | None, config: Path | None) -> "Client":
    from tdtstream.settings import load_settings
    from tdtstream.web.client import Client

    return Client(load_settings(config).http, server)


def path_to(kind: str, id_: str) -> str:
    return f"{kind}/{quote(id_, safe='')}"


def command(
    server: str | None, config: Path | None, actor: str | None, path: str, **body: object
) -> None:
    """Print the command's events, and say on standard error what a person should know."""
    outcome = connect(server, config).post(path, actor=actor or login(), **body)
    print_lines(outcome["events"])
    if outcome["status"] == "pending":
        say(f"sent as {', '.join(outcome['command_ids'])}, and waiting behind other records")
        raise typer.Exit(PENDING)
    if path == "articles/take-down":
        for line in _account_of_takedown(outcome["removed"]):
            say(line)
    if outcome["can_undo"]:
        effect = "lift the ban" if path == "articles/take-down" else "undo it"
        say(f"to {effect}: tdtstream topics undo {outcome['command_ids'][0]}")


def _account_of_takedown(removed: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    if not removed:
        yield "removed nothing, since no article matches; any that comes will be refused"
    for article in removed:
        yield f"removed {article['article_id']!r} from the stream {article['stream']!r}"
        for reprint in article["reprints"]:
            where = ", ".join(filter(None, (reprint["source"], reprint["url"])))
            yield (
                f"its reprint stays{f' ({where})' if where else ''}; to remove it: "
                f"tdtstream topics take-down --id {shlex.quote(reprint['article_id'])}"
            )
        for name in article["quoted_by"]:
            yield (
                f"the name {name['name']!r} still quotes it; to change that: "
                f"tdtstream {name['kind']}s rename {name['id']} NAME"
            )


def login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None
