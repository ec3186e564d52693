"""Tells the other detectors of a record that concerns every stream.

An analyser echoes a tombstone, so that it keeps its place among the articles of its input
partition. A command is echoed by the detector that answers it, which alone knows whether it was
accepted and what it banned. Either way, the echo is in the same transaction as the record.
"""

from aiokafka import TopicPartition

from tdtstream.kafka.client.writer import Headers, Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.step import Output
from tdtstream.records import wire


def add_echo(
    output: Output,
    deployment: Deployment,
    echo: wire.Echo,
    home: int,
    headers: Headers | None = None,
) -> None:
    """Make `output` send `echo` to every partition of the analysed records but `home`."""
    record = Outgoing(echo.stream.encode(), wire.encode(echo), headers)
    for partition in range(deployment.partitions):
        if partition != home:
            output.records[TopicPartition(deployment.names.analysed, partition)].append(record)
