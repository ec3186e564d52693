"""What a Kafka topic is at this moment. aiokafka's own view is cached, and goes by name alone."""

import asyncio
from typing import NamedTuple

from aiokafka import AIOKafkaClient, errors
from aiokafka.client import ConnectionGroup

from tdtstream.kafka.client.failures import BrokerError
from tdtstream.kafka.client.protocol import NO_ID, LocateTopicRequest

_PAUSE_SECONDS = 0.1
_LOW_BITS = (1 << 64) - 1


class Location(NamedTuple):
    #: Tells the Kafka topic from an earlier one of its name. Empty if the broker keeps no ids.
    id: str
    #: By partition, the broker that leads it, or -1.
    leaders: dict[int, int]


async def locate(link: AIOKafkaClient, topic: str, broker: int | None = None) -> Location:
    """Ask `broker`, or else any that answers. The caller sets the deadline."""
    while True:
        try:
            return await _ask(link, topic, link.get_random_node() if broker is None else broker)
        except errors.KafkaError as error:
            if not error.retriable:
                raise
            broker = None
            await asyncio.sleep(_PAUSE_SECONDS)


async def _ask(link: AIOKafkaClient, topic: str, broker: int) -> Location:
    # On a connection where no fetch is waiting.
    reply = await link.send(broker, LocateTopicRequest(topic), group=ConnectionGroup.COORDINATION)
    (found,) = reply.to_object()["topics"]
    if found["error_code"] == errors.UnknownTopicOrPartitionError.errno:
        raise BrokerError(f"the Kafka topic {topic} does not exist")
    if found["error_code"]:
        raise errors.for_code(found["error_code"])(topic)
    halves = tuple(found.get("topic_id", {}).values()) or NO_ID
    return Location(
        "" if halves == NO_ID else "".join(f"{half & _LOW_BITS:016x}" for half in halves),
        {each["partition"]: each["leader"] for each in found["partitions"]},
    )
