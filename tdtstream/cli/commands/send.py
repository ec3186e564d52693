"""`tdtstream send`: articles from files and feeds, into Kafka."""

import sys
from typing import Annotated

import typer

from tdtstream.cli.options import ConfigOption, FilesArgument
from tdtstream.cli.terminal import print_error, say


def send(
    files: FilesArgument,
    follow: Annotated[
        bool, typer.Option("--follow", help="Keep polling the feeds, and send what is new.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Put articles on the input Kafka topic.

    A record that Kafka cannot carry is reported on standard error, and the exit status is then 1.
    """
    from tdtstream.cli.inputs import read_batches
    from tdtstream.errors import TdtstreamError
    from tdtstream.kafka.tools.sending import send_batches
    from tdtstream.settings import load_settings

    settings = load_settings(config)
    topic = settings.kafka.input_topic
    if f"kafka:{topic}" in files:
        raise TdtstreamError(f"kafka:{topic} is the Kafka topic that articles are sent to")
    sent = refused = 0
    try:
        for receipt in send_batches(settings, read_batches(files, settings, follow=follow)):
            sent += receipt.sent
            refused += len(receipt.refusals)
            for refusal in receipt.refusals:
                print_error(refusal)
    finally:
        if sent or sys.exception() is None:
            say(f"sent {sent:,} records to {topic}")
    raise typer.Exit(int(refused > 0))
