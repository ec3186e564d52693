"""`tdtstream topics`: see and correct topics, through the API of a running viewer."""

import getpass
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from tdtstream.cli.options import ConfigOption, FilesArgument

if TYPE_CHECKING:
    from tdtstream.web.client import Client

#: The exit status of a command that was sent, but whose outcome has not come yet.
PENDING = 3

app = typer.Typer(
    help="See and correct topics, through a running viewer. Tokens come from the settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Server = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The viewer. By default, http.host and http.port."),
]
Actor = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who gives the command. By default, your login.")
]
Stream = Annotated[str | None, typer.Option(metavar="NAME", help="The stream.")]
Lang = Annotated[str | None, typer.Option(metavar="CODE", help="The language.")]
Topic = Annotated[str, typer.Argument(metavar="TOPIC")]
ArticleId = Annotated[str, typer.Argument(metavar="ARTICLE")]


@app.command("list")
def list_topics(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]")] = None,
    stream: Stream = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Only this tag.")] = None,
    state: Annotated[str | None, typer.Option(metavar="S", help="live or closed.")] = None,
    sort: Annotated[
        str, typer.Option(metavar="ORDER", help="latest, newest, largest or trending.")
    ] = "latest",
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="At most this many.")] = 20,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print topics as JSON Lines: all, or those that match some words."""
    query = {"q": " ".join(words or []), "stream": stream, "tag": tag, "state": state, "sort": sort}
    _print(_client(server, config).pages("topics", "topics", limit, **query))


@app.command()
def show(topic: Topic, server: Server = None, config: ConfigOption = None) -> None:
    """Print a topic, then each of its articles."""
    client = _client(server, config)
    _print([client.get(_path(topic))])
    _print(client.pages(f"{_path(topic)}/articles", "articles", order="oldest"))


@app.command()
def dry_run(
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    text: Annotated[str, typer.Argument(metavar="[TEXT]")] = "",
    stream: Stream = None,
    lang: Lang = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print the topics that an article could join, and its tags. Changes nothing."""
    client = _client(server, config)
    _print([client.post("dry-run", title=title, text=text, stream=stream, lang=lang)])


@app.command()
def follow(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    keyword: Annotated[list[str] | None, typer.Option(hidden=True)] = None,
    examples: Annotated[
        str | None, typer.Option(metavar="FILE", help="Up to 20 articles on the topic.")
    ] = None,
    stream: Stream = None,
    lang: Lang = None,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Open a topic that never expires and is never absorbed."""
    from tdtstream.cli.commands.topics.corrections import read_examples
    from tdtstream.settings import load_settings

    if keyword:
        raise typer.BadParameter("use `tdtstream watch add NAME QUERY`", param_hint="--keyword")
    pasted = read_examples(examples, load_settings(config)) if examples else []
    body = {"name": name, "examples": pasted, "stream": stream, "lang": lang}
    _command(server, config, actor, "topics", **body)


@app.command()
def move(
    article: ArticleId,
    topic: Topic,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move an article to another topic."""
    _command(server, config, actor, "articles/move", article_id=article, topic_id=topic)


@app.command()
def retag(
    article: ArticleId,
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG...]")] = None,
    stream: Stream = None,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Replace an article's tags."""
    body = {"article_id": article, "tags": tags or [], "stream": stream}
    _command(server, config, actor, "articles/retag", **body)


@app.command()
def merge(
    topic: Topic,
    into: Annotated[str, typer.Argument(metavar="INTO")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move all of a topic's articles into another."""
    _command(server, config, actor, f"{_path(topic)}/merge", into=into)


@app.command()
def split(
    topic: Topic,
    articles: Annotated[list[str], typer.Argument(metavar="ARTICLE...")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move some of a topic's articles to a new topic."""
    _command(server, config, actor, f"{_path(topic)}/split", article_ids=articles)


@app.command()
def rename(
    topic: Topic,
    headline: Annotated[str, typer.Argument(metavar="HEADLINE")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Give a topic a headline that stays."""
    _command(server, config, actor, f"{_path(topic)}/rename", headline=headline)


@app.command()
def close(
    topic: Topic, actor: Actor = None, server: Server = None, config: ConfigOption = None
) -> None:
    """Close a topic for good."""
    _command(server, config, actor, f"{_path(topic)}/close")


@app.command()
def take_down(
    article: Annotated[
        str | None, typer.Option("--id", metavar="ARTICLE", help="The article's id.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Or its URL, exactly as it came.")
    ] = None,
    stream: Stream = None,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Remove an article, erase its text, and refuse it if it is sent again."""
    body = {"article_id": article, "url": url, "stream": stream}
    _command(server, config, actor, "articles/take-down", **body)


@app.command()
def export(files: FilesArgument, server: Server = None, config: ConfigOption = None) -> None:
    """Print the retagged articles for `tagger train`. Their text comes from FILE."""
    from tdtstream.cli.commands.topics.corrections import retagged_articles
    from tdtstream.settings import load_settings

    corrections = _client(server, config).get("corrections")
    articles = retagged_articles(corrections, files, load_settings(config))
    _print(articles)
    found = f"found {len(articles):,} of the {len(corrections):,} retagged articles"
    print(f"tdtstream: {found}", file=sys.stderr)
    raise typer.Exit(int(len(articles) < len(corrections)))


def _client(server: str | None, config: Path | None) -> "Client":
    from tdtstream.settings import load_settings
    from tdtstream.web.client import Client

    return Client(load_settings(config).http, server)


def _path(topic: str) -> str:
    return f"topics/{quote(topic, safe='')}"


def _command(
    server: str | None, config: Path | None, actor: str | None, path: str, **body: object
) -> None:
    outcome = _client(server, config).post(path, actor=actor or _login(), **body)
    _print(outcome["events"])
    if outcome["status"] == "pending":
        ids = ", ".join(outcome["command_ids"])
        print(f"tdtstream: sent as {ids}, and waiting behind other records", file=sys.stderr)
        raise typer.Exit(PENDING)


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None


def _print(items: Iterable[object]) -> None:
    from tdtstream.cli.terminal import escape_controls

    for item in items:
        print(escape_controls(json.dumps(item, ensure_ascii=False)))
