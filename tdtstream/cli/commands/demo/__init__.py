"""`tdtstream demo`: the whole product, without Kafka."""

from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, TaggerOption, WatchesOption


def demo(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE...]",
            help="Files as for replay, the addresses of RSS or Atom feeds, or kafka:TOPIC. "
            "By default, a fictional sample.",
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", help="The dashboard's port; 0 for any.")
    ] = None,
    tagger: TaggerOption = None,
    watches: WatchesOption = None,
    fast: Annotated[bool, typer.Option("--fast", help="Play the sample at full speed.")] = False,
    config: ConfigOption = None,
) -> None:
    """Watch topics form, and serve the dashboard until interrupted.

    Needs no broker, and writes nothing that lasts.
    """
    from tdtstream.cli.commands.demo.body import demonstrate
    from tdtstream.settings import load_settings
    from tdtstream.sources.watches import read_watches

    settings = load_settings(config, {"http.port": port, "tagger.model": tagger})
    demonstrate(files or [], settings, fast, read_watches(watches) if watches else {})
