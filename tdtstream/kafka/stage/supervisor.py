"""Keeps a task running for each partition that the consumer group gives this process."""

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple

from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import persevere
from tdtstream.kafka.stage.assignor import Share
from tdtstream.kafka.stage.loop import PartitionLoop
from tdtstream.kafka.stage.membership import Membership
from tdtstream.kafka.stage.step import Step, part_name
from tdtstream.kafka.tasks import cancel, race

log = logging.getLogger(__name__)


class _Duty(NamedTuple):
    partition: int
    #: If not, this process stands by for it.
    owned: bool


class Stage:
    """This process's share in the work of the analysers, or of the detectors."""

    def __init__(
        self, deployment: Deployment, name: str, topic: str, make_step: Callable[[int], Step]
    ) -> None:
        self._deployment = deployment
        self._name = name
        self._make_step = make_step
        self._membership = Membership(deployment, name, topic)
        self._steps: dict[int, Step] = {}
        self._tasks: dict[_Duty, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Work until cancelled, or until a fault that needs a person."""
        self._deployment.health.block(self._membership.part, "starting")
        # Shielded and cancelled last, so that the group is left only after the last commit.
        attending = asyncio.create_task(self._membership.run())
        try:
            await race(self._supervise(), asyncio.shield(attending))
        finally:
            await cancel([attending])

    async def _supervise(self) -> None:
        rebalance = asyncio.create_task(self._membership.shares.get())
        try:
            while True:
                watched = [rebalance, *self._tasks.values()]
                done, _ = await asyncio.wait(watched, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()  # A partition's task ends only by raising.
                await self._reassign(rebalance.result())
                rebalance = asyncio.create_task(self._membership.shares.get())
        finally:
            await cancel([rebalance, *self._tasks.values()])
            for step in self._steps.values():
                step.close()

    async def _reassign(self, share: Share) -> None:
        """Duties that stay the same go on undisturbed."""
        partitions = {*share.owned, *share.standby}
        duties = {_Duty(each, each in share.owned) for each in partitions}
        await cancel([self._tasks.pop(duty) for duty in self._tasks.keys() - duties])
        for partition in self._steps.keys() - partitions:
            self._steps.pop(partition).close()
        for partition in partitions - self._steps.keys():
            self._steps[partition] = self._make_step(partition)
        for duty in duties - self._tasks.keys():
            self._tasks[duty] = self._start(duty)
        self._deployment.health.clear(self._membership.part)
        self._deployment.metrics.owned.labels(self._name).set(len(share.owned))
        log.info("the %s owns partitions %s", self._name, sorted(share.owned))

    def _start(self, duty: _Duty) -> asyncio.Task[None]:
        deployment, step = self._deployment, self._steps[duty.partition]
        part = part_name(self._name, duty.partition)
        deployment.health.block(part, "starting")
        loop = PartitionLoop(deployment, self._membership, duty.partition, step)
        attempt = loop.run if duty.owned else step.stand_by
        return asyncio.create_task(persevere(deployment, self._name, part, attempt))
