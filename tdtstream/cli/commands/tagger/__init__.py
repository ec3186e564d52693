"""`tdtstream tagger`: train a model, tag with it, and measure it."""

from pathlib import Path
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, FilesArgument

app = typer.Typer(
    help="Train a model that gives articles subject tags, tag with it, and measure it. "
    "A bad record is reported on standard error and skipped, and the exit status is then 1.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL", help="A trained model.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]

#: These commands are told which model to use, and the daemon's may not have been trained yet.
_NO_MODELS = {"tagger.model": "", "tagger.extra_models": ()}


@app.command()
def train(
    files: FilesArgument,
    output: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write or replace.")],
    names: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Learn these tags from their names, with no tagged articles: one name on each "
            "line, perhaps with a tab and a description, or `iptc`. Needs encoder.model.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="default, or the PDMM paper's pmm, pdmm, nbm or ebm."),
    ] = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Learn from the `tags` of articles, and print the quality to expect.

    Articles whose `split` is not `train` are left out. Of records with one id, the last counts.
    """
    from tdtstream.cli.commands.tagger.body import train_model
    from tdtstream.settings import load_settings

    settings = load_settings(config, {**_NO_MODELS, "tagger.method": method})
    raise typer.Exit(train_model(files, output, names, settings, as_json))


@app.command()
def tag(model: ModelArgument, files: FilesArgument, config: ConfigOption = None) -> None:
    """Print an `article.tagged` event for each article, as JSON Lines."""
    from tdtstream.cli.commands.tagger.body import print_tags
    from tdtstream.settings import load_settings

    raise typer.Exit(print_tags(model, files, load_settings(config, _NO_MODELS)))


@app.command("eval")
def evaluate(
    model: ModelArgument,
    files: FilesArgument,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Compare a model's tags with the `tags` of articles.

    Articles whose `split` is not `test` are left out.
    """
    from tdtstream.cli.commands.tagger.body import evaluate_model
    from tdtstream.settings import load_settings

    raise typer.Exit(evaluate_model(model, files, load_settings(config, _NO_MODELS), as_json))
