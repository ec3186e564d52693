"""Where a deployment begins to read its input. The first process to start decides."""

import logging

from aiokafka import TopicPartition
from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.connections import closing, start_consumer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.metadata import Location
from tdtstream.kafka.deployment.charter import Charter, Origin, amend_charter
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.roles.analyser.bookmarks import look_at_input
from tdtstream.kafka.state.backup import InputPosition

log = logging.getLogger(__name__)


async def ensure_origin(deployment: Deployment, backup: InputPosition | None = None) -> Origin:
    """`backup` says how much of the input the state given with ``--state`` holds."""
    charter, names = deployment.charter, deployment.names
    if charter.origin is not None:
        return charter.origin
    location, committed = await look_at_input(deployment)
    if backup and (charter.is_inherited or not _is_of(backup, names.articles, location)):
        log.warning("the input position in --state is ignored: it is not this deployment's")
        backup = None

    if backup:
        log.info("the deployment goes on in %s where --state ends", names.articles)
        origin = Origin(location.id, backup.offsets)
    elif committed:
        origin = Origin(location.id, {each: at.offset for each, at in committed.items()})
    else:
        origin = await _by_settings(deployment, location)

    def settle(held: Charter | None) -> Charter:
        if held and held.origin:
            return held
        if backup and committed:
            raise TdtstreamError(
                f"the group {names.group('analyser')} has offsets from an earlier deployment, "
                "which would skip articles that --state lacks: delete it, or choose a new `name`"
            )
        return replace(held or charter, origin=origin)

    return (await amend_charter(deployment.settings, settle)).origin or origin


def _is_of(backup: InputPosition, topic: str, location: Location) -> bool:
    """On another cluster, or in an input that was made anew, its offsets mean nothing."""
    return (backup.input_topic, backup.input_id) == (topic, location.id)


async def _by_settings(deployment: Deployment, location: Location) -> Origin:
    settings, topic = deployment.settings.kafka, deployment.names.articles
    if deployment.charter.is_inherited and settings.on_gap == "stop":
        raise TdtstreamError(
            f"the group {deployment.names.group('analyser')} has lost its offsets, so it is not "
            f"known how much of {topic} was read: set them with kafka-consumer-groups "
            f"--reset-offsets, or, to go on from the {settings.start_from} record, set "
            "kafka.on_gap: skip"
        )
    log.info("the deployment starts from the %s record of %s", settings.start_from, topic)
    sources = [TopicPartition(topic, partition) for partition in location.leaders]
    async with (
        closing(await start_consumer(settings)) as reader,
        deadline(settings, f"find the ends of {topic}"),
    ):
        find = reader.beginning_offsets if settings.start_from == "earliest" else reader.end_offsets
        starts = await find(sources)
    return Origin(location.id, {source.partition: offset for source, offset in starts.items()})
