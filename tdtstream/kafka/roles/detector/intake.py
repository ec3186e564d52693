"""Reads a partition's analysed records, decodes them, and hands them on in date order."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import NamedTuple

from aiokafka import ConsumerRecord

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.kafka.client.cursor import Batch, place_of
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.roles.detector.merging import Arrival, Merger
from tdtstream.kafka.roles.detector.upstream import Upstream
from tdtstream.kafka.stage.step import Read
from tdtstream.kafka.state.pieces import Checkpoint
from tdtstream.records import wire
from tdtstream.records.articles import Rejection


class Work(NamedTuple):
    """What the detector does next."""

    batch: Batch
    #: What each of the batch's records holds.
    contents: list[wire.DetectorInput | Rejection]
    #: As in `Checkpoint`.
    taken: dict[int, int]


async def read_work(
    deployment: Deployment, partition: int, checkpoint: Checkpoint, read: Read
) -> AsyncGenerator[Work, None]:
    """On a quiet partition it yields empty work twice a second, so that ticks are not missed."""
    limit = deployment.tuning.detector_batch
    merger = Merger(deployment.inputs, checkpoint.position, checkpoint.taken)
    async with aclosing(Upstream(deployment, partition, merger)) as upstream:
        while True:
            fetched = await read(limit, briefly=bool(merger))
            merger.add([Arrival(each, _decode(each)) for each in fetched.records], fetched.position)
            while len(arrivals := merger.take(limit)) == limit:
                yield _work(arrivals, merger, fetched.waiting + len(merger))
            if merger and not fetched.behind:
                await upstream.clear_finished()
                arrivals += merger.take(limit)
            if arrivals or not fetched.behind:
                yield _work(arrivals, merger, fetched.waiting)


def _work(arrivals: list[Arrival], merger: Merger, waiting: int) -> Work:
    position, taken = merger.progress()
    batch = Batch([each.record for each in arrivals], position, waiting)
    return Work(batch, [each.content for each in arrivals], taken)


def _decode(record: ConsumerRecord) -> wire.DetectorInput | Rejection:
    try:
        return wire.decode(record.value or b"")
    except DamagedDataError as error:
        return Rejection("damaged", str(error))
    except IncompatibleDataError as error:
        raise IncompatibleDataError(f"{place_of(record)}: {error}") from error
