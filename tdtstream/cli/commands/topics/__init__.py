"""`tdtstream topics`: see and correct topics, through the API of a running viewer."""

from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, FilesArgument
from tdtstream.cli.terminal import print_lines, say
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
    help="See and correct topics, through a running viewer. Tokens come from the settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Lang = Annotated[str | None, typer.Option(metavar="CODE", help="The language.")]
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
    limit: Limit = 20,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print topics as JSON Lines: all, or those that match some words."""
    query = {"q": " ".join(words or []), "stream": stream, "tag": tag, "state": state, "sort": sort}
    print_lines(connect(server, config).pages("topics", "topics", limit, **query))


@app.command()
def show(topic: Topic, server: Server = None, config: ConfigOption = None) -> None:
    """Print a topic, then each of its articles."""
    client = connect(server, config)
    print_lines([client.get(path_to("topics", topic))])
    print_lines(client.pages(f"{path_to('topics', topic)}/articles", "articles", order="oldest"))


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
    client = connect(server, config)
    print_lines([client.post("dry-run", title=title, text=text, stream=stream, lang=lang)])


@app.command()
def follow(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    keyword: Annotated[list[str] | None, typer.Option(hidden=True)] = None,
    examples: Annotated[
        str | None, typer.Option(metavar="FILE", help="Up to 20 articles on the topic.")
    ] = None,
    stream: Stream = None,
    new_stream: Annotated[
        bool, typer.Option("--new-stream", help="The stream has had no article yet.")
    ] = False,
    lang: Lang = None,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Open a topic that never expires, and is never merged away automatically."""
    from tdtstream.cli.commands.topics.corrections import read_examples
    from tdtstream.settings import load_settings

    if keyword:
        raise typer.BadParameter("use `tdtstream watch add NAME QUERY`", param_hint="--keyword")
    pasted = read_examples(examples, load_settings(config)) if examples else []
    body = {"name": name, "examples": pasted, "stream": stream, "lang": lang}
    command(server, config, actor, "topics", **body, new_stream=new_stream)


@app.command()
def move(
    article: ArticleId,
    topic: Topic,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move an article to another topic."""
    command(server, config, actor, "articles/move", article_id=article, topic_id=topic)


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
    command(server, config, actor, "articles/retag", **body)


@app.command()
def merge(
    topic: Topic,
    into: Annotated[str, typer.Argument(metavar="INTO")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move all of a topic's articles into another."""
    command(server, config, actor, f"{path_to('topics', topic)}/merge", into=into)


@app.command()
def split(
    topic: Topic,
    articles: Annotated[list[str], typer.Argument(metavar="ARTICLE...")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Move some of a topic's articles to a new topic."""
    command(server, config, actor, f"{path_to('topics', topic)}/split", article_ids=articles)


@app.command()
def rename(
    topic: Topic,
    headline: Annotated[str, typer.Argument(metavar="HEADLINE")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Give a topic a headline that stays."""
    command(server, config, actor, f"{path_to('topics', topic)}/rename", headline=headline)


@app.command()
def close(
    topic: Topic, actor: Actor = None, server: Server = None, config: ConfigOption = None
) -> None:
    """Close a topic, so that it takes no more articles."""
    command(server, config, actor, f"{path_to('topics', topic)}/close")


@app.command()
def take_down(
    article: Annotated[
        str | None, typer.Option("--id", metavar="ARTICLE", help="The article's id.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Or its URL, however spelt.")
    ] = None,
    stream: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only in this stream. By default, in all.")
    ] = None,
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Remove an article, erase its text, and refuse it if it is sent again."""
    body = {"article_id": article, "url": url, "stream": stream}
    command(server, config, actor, "articles/take-down", **body)


@app.command()
def undo(
    command_id: Annotated[str, typer.Argument(metavar="COMMAND_ID")],
    actor: Actor = None,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Undo a command of the last 7 days, or lift a takedown's ban."""
    command(server, config, actor, f"{path_to('commands', command_id)}/undo")


@app.command()
def history(
    stream: Stream = None, limit: Limit = 20, server: Server = None, config: ConfigOption = None
) -> None:
    """Print the latest commands, with their ids and who gave them."""
    print_lines(connect(server, config).pages("commands", "commands", limit, stream=stream))


@app.command()
def alerts(
    stream: Stream = None,
    watch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only topics that this watch has matched.")
    ] = None,
    limit: Limit = 20,
    server: Server = None,
    config: ConfigOption = None,
) -> None:
    """Print the latest alerts, each with the article that set it off."""
    client = connect(server, config)
    if watch is not None:
        client.get(path_to("watches", watch))  # A misspelt name is an error, not an empty list.
    print_lines(client.pages("alerts", "alerts", limit, stream=stream, watch=watch))


@app.command()
def export(files: FilesArgument, server: Server = None, config: ConfigOption = None) -> None:
    """Print the retagged articles for `tagger train`. Their text comes from FILE."""
    from tdtstream.cli.commands.topics.corrections import retagged_articles
    from tdtstream.settings import load_settings

    corrections = connect(server, config).get("corrections")
    articles = retagged_articles(corrections, files, load_settings(config))
    print_lines(articles)
    say(f"found {len(articles):,} of the {len(corrections):,} retagged articles")
    raise typer.Exit(int(len(articles) < len(corrections)))
