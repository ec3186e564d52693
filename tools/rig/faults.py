"""Hurts a deployment while articles flow, and then audits what it wrote."""

import asyncio
import os
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import NamedTuple

from tdtstream.kafka.client.failures import BrokerError
from tools.broker import start_together
from tools.rig import Process, Rig, until
from tools.rig.audit import audit
from tools.rig.launcher import COMMIT_STEPS, SNAPSHOT_STEP, Trap, tuned
from tools.rig.proxy import Proxy

STAGES = ("analyser", "detector")
SETTINGS = {"kafka": {"session_timeout_seconds": 3, "timeout_seconds": 15}, "input": {"workers": 1}}
POISON = (b'{"title":', b"\xff\xfe\x00", b"[" * 10_000, b"{}", b'{"title": {"a": 1}}')
OVERSIZED = b'{"title": "Long", "text": "' + b"word " * 1_000_000 + b'"}'
#: Small enough that snapshots are written, trimmed and restored all through the run.
EAGER_SNAPSHOTS = tuned(snapshot_growth=0.02, least_journal_bytes=30_000)
#: A round's articles are sent in this many parts, over a second or two.
PARTS = 10


class Fault(NamedTuple):
    #: A method of `FaultRun`.
    kind: str
    role: str = ""
    step: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, self.role, self.step and f"({self.step})"]))


EVERY_FAULT = [
    *(Fault("kill", role) for role in (*STAGES, "viewer")),
    *(Fault("kill", role, step) for role in STAGES for step in COMMIT_STEPS),
    Fault("kill", "detector", SNAPSHOT_STEP),
    Fault("kill_all", "detector"),
    *(Fault("suspend", role, step) for role in STAGES for step in ("", "sending", "all sent")),
    *(Fault(kind, role) for kind in ("join", "leave") for role in STAGES),
    Fault("kill_worker", "analyser"),
    Fault("restart_broker"),
    Fault("kill_broker"),
    Fault("cut_connections"),
    Fault("lose_replies"),
    Fault("send_poison"),
    Fault("send_oversized"),
    Fault("freeze_broker"),
    Fault("kill_cluster"),
    Fault("grow_input"),
    Fault("grow_events"),
    Fault("recreate_input"),
    Fault("delete_records"),
    Fault("expire_offsets"),
    Fault("start_namesake"),
]


class FaultRun:
    """Keeps two processes of each stage, and hurts them while articles flow."""

    #: How many processes of each role are kept running.
    _sizes: dict[str, int]
    #: How many articles are sent at a time.
    _part: int
    #: Seeded anew for each fault, so that one fault's luck does not change the next one's.
    _random: random.Random
    #: The process that the present fault is aimed at.
    _victim: Process
    #: And the broker.
    _proxy: Proxy

    def __init__(
        self,
        rig: Rig,
        proxies: Sequence[Proxy],
        articles: Sequence[bytes],
        seed: int,
        tampering: Sequence[str],
    ) -> None:
        self._rig = rig
        self._proxies = proxies
        self._articles = articles
        self._sent = 0
        self._sends = 0
        self._first_partitions = rig.input_partitions
        #: Held while the input is made anew, which would take unread records with it.
        self._sending = asyncio.Lock()
        self._seed = seed
        self._tampering = [*EAGER_SNAPSHOTS, *tampering]
        self._crew: dict[str, list[Process]] = {"analyser": [], "detector": [], "viewer": []}
        self._suspended: Process | None = None

    async def run(self, faults: Sequence[Fault]) -> None:
        self._sizes = {"analyser": 2, "detector": 2, "viewer": Fault("kill", "viewer") in faults}
        self._part = max(len(self._articles) // (len(faults) * PARTS), 1)
        for number, fault in enumerate(faults, 1):
            start = time.monotonic()
            self._random = random.Random(f"{self._seed}/{number}")
            self._proxy = self._random.choice(self._proxies)
            await self._prepare(fault)
            await asyncio.gather(self._feed(), getattr(self, fault.kind)(fault))
            # Otherwise the next fault strikes while this one is still being mended.
            if self._suspended or self._random.random() < 0.7:
                await self._drain()
            if self._suspended:
                self._suspended.signal(signal.SIGCONT)
                self._suspended = None
            print(f"{number}: {fault}, {time.monotonic() - start:.0f} s", file=sys.stderr)
        await self._send(self._articles[self._sent :] or self._take(1))
        await self._drain()

    async def kill(self, fault: Fault) -> None:
        await self._strike(fault, signal.SIGKILL)
        self._dismiss(fault.role, self._victim).kill()

    async def kill_all(self, fault: Fault) -> None:
        await self._dawdle()
        for process in list(self._crew[fault.role]):
            self._dismiss(fault.role, process).kill()

    async def suspend(self, fault: Fault) -> None:
        """It comes back only after its session has expired and another has taken over."""
        await self._strike(fault, signal.SIGSTOP)
        self._suspended = self._victim
        await self._owner(fault.role)

    async def join(self, fault: Fault) -> None:
        await self._dawdle()
        await self._hire(fault.role).says(f"the {fault.role} owns")

    async def leave(self, fault: Fault) -> None:
        await self._dawdle()
        if status := await self._dismiss(fault.role, self._victim).stop():
            raise ChildProcessError(f"SIGTERM ended {self._victim.folder} with status {status}")

    async def kill_worker(self, _: Fault) -> None:
        await self._dawdle()
        os.kill((await until(self._victim.workers, "a worker"))[0], signal.SIGKILL)

    async def restart_broker(self, _: Fault) -> None:
        await self._dawdle()
        await asyncio.to_thread(self._proxy.broker.stop)
        await asyncio.to_thread(self._proxy.broker.start)

    async def kill_broker(self, _: Fault) -> None:
        await self._dawdle()
        self._proxy.broker.kill()
        await asyncio.to_thread(self._proxy.broker.start)

    async def freeze_broker(self, _: Fault) -> None:
        """For long enough that its cluster, if it has one, gives it up."""
        await self._dawdle()
        self._proxy.broker.send_signal(signal.SIGSTOP)
        await asyncio.sleep(self._random.choice([6, 17]))  # The second outlasts a deadline.
        self._proxy.broker.send_signal(signal.SIGCONT)

    async def kill_cluster(self, _: Fault) -> None:
        await self._dawdle()
        brokers = [proxy.broker for proxy in self._proxies]
        for broker in brokers:
            broker.kill()
        await asyncio.to_thread(start_together, brokers)

    async def grow_input(self, _: Fault) -> None:
        await self._dawdle()
        await self._rig.grow(self._rig.names.articles, self._rig.input_partitions + 1)

    async def grow_events(self, _: Fault) -> None:
        await self._dawdle()
        events = self._rig.names.events
        await self._rig.grow(events, len(await self._rig.ends(events)) + 1)
        await self.kill_all(Fault("kill_all", "detector"))  # A new one sees the new partition.

    async def recreate_input(self, _: Fault) -> None:
        """Half the time the analysers are frozen, and never see that it was gone."""
        await self._dawdle()
        async with self._sending:
            await self._drain()
            frozen = list(self._crew["analyser"]) if self._random.random() < 0.5 else []
            for process in frozen:
                process.signal(signal.SIGSTOP)
            await self._rig.recreate_input(self._first_partitions)
        await self._send(self._take(self._part))
        for process in frozen:
            process.signal(signal.SIGCONT)

    async def delete_records(self, _: Fault) -> None:
        """The detector must make ``NAME.topics`` again, and fill it."""
        await self._dawdle()
        await self._rig.delete(self._rig.names.topics)
        await until(self._has_records, "the topic records to return")

    async def expire_offsets(self, _: Fault) -> None:
        await self._dawdle()
        for role in STAGES:
            await self.kill_all(Fault("kill_all", role))
        for role in STAGES:
            await self._rig.delete_group(role)

    async def start_namesake(self, _: Fault) -> None:
        """Another deployment of the same name, with an input of its own, must be refused."""
        other = {"input_topic": f"{self._rig.names.articles}-other"}
        namesake = self._rig.start(*STAGES, kafka=other)
        await namesake.ended()
        if namesake.logged("serving"):
            raise ChildProcessError(f"{namesake.folder} was not refused")

    async def cut_connections(self, _: Fault) -> None:
        await self._dawdle()
        self._proxy.cut()

    async def lose_replies(self, _: Fault) -> None:
        await self._dawdle()
        self._proxy.losing_replies = True
        await asyncio.sleep(self._random.choice([0.5, 2, 17]))  # The last outlasts a deadline.
        self._proxy.cut()

    async def send_poison(self, _: Fault) -> None:
        await self._dawdle()
        await self._send(POISON)

    async def send_oversized(self, _: Fault) -> None:
        await self._dawdle()
        await self._send([OVERSIZED])

    async def _prepare(self, fault: Fault) -> None:
        # Faults are only worth counting if they hit a deployment that is at work.
        for role in (*STAGES, "viewer") if fault.role == "viewer" else STAGES:
            owner = await self._owner(role)
            if role == fault.role:
                self._victim = owner

    async def _strike(self, fault: Fault, how: signal.Signals) -> None:
        await self._dawdle()
        if not fault.step:
            return self._victim.signal(how)
        # On all of them, since the partition may move before the step comes.
        crew, trap = self._crew[fault.role], Trap(fault.step, how)
        for process in crew:
            trap.set(process.folder)

        async def find_struck() -> Process | None:
            await self._send(self._take(self._part if fault.step == SNAPSHOT_STEP else 1))
            return next((each for each in crew if not trap.is_set(each.folder)), None)

        self._victim = await until(find_struck, f"the step {fault.step!r}")
        for process in list(crew):
            # With several input partitions all the analysers work, so more than one may be struck.
            if not trap.lift(process.folder) and process is not self._victim:
                self._dismiss(fault.role, process).kill()
        return None

    async def _owner(self, role: str) -> Process:
        async def find() -> Process | None:
            self._fill_crew()
            for process in self._crew[role]:
                if process is self._suspended or not process.logged("serving"):
                    continue
                if role == "viewer" or await process.metric("owned_partitions", stage=role):
                    return process if await process.status("/readyz") == 200 else None
            return None

        return await until(find, f"a working {role}")

    async def _drain(self) -> None:
        def is_drained() -> Awaitable[bool]:
            self._fill_crew()
            return self._rig.is_drained()

        await until(is_drained, "the deployment to catch up")

    async def _has_records(self) -> bool:
        self._fill_crew()
        try:
            return any((await self._rig.ends(self._rig.names.topics)).values())
        except BrokerError:
            return False

    async def _feed(self) -> None:
        for _ in range(PARTS - 1):
            await self._send(self._take(self._part))
            await asyncio.sleep(0.1)

    def _take(self, count: int) -> list[bytes]:
        """Should the articles run out they are sent again, and each still has one outcome."""
        places = range(self._sent, self._sent + count)
        self._sent += count
        return [self._articles[place % len(self._articles)] for place in places]

    async def _send(self, records: Sequence[bytes]) -> None:
        """A retry may repeat records. The audit goes by what the input really holds."""

        async def is_sent() -> bool:
            try:
                await self._rig.send(records, partition)
            except BrokerError:
                return False
            return True

        async with self._sending:
            partition, self._sends = self._sends % self._rig.input_partitions, self._sends + 1
            if records:
                await until(is_sent, "the broker to take input")

    async def _dawdle(self) -> None:
        await asyncio.sleep(self._random.uniform(0.1, 1))

    def _hire(self, role: str) -> Process:
        self._crew[role].append(self._rig.start(role, arguments=self._tampering))
        return self._crew[role][-1]

    def _dismiss(self, role: str, process: Process) -> Process:
        self._crew[role].remove(process)
        return process

    def _fill_crew(self) -> None:
        for role, size in self._sizes.items():
            # One that starts while the broker is away exits, and a supervisor starts another.
            crew = self._crew[role]
            crew[:] = [each for each in crew if each.running or not _met_no_broker(each)]
            while len(crew) < size:
                self._hire(role)
            for process in crew:  # No fault may end a process that it was not aimed at.
                if not process.running and not _met_no_broker(process):
                    process.require_running()


def _met_no_broker(process: Process) -> bool:
    return not process.logged("serving") and "Kafka" in process.output


async def run_faults(
    proxies: Sequence[Proxy],
    folder: Path,
    articles: Sequence[bytes],
    faults: Sequence[Fault],
    seed: int = 1,
    tampering: Sequence[str] = (),
    partitions: int = 1,
    **sections: dict[str, object],
) -> dict[str, object]:
    servers = ",".join(proxy.servers for proxy in proxies)
    async with Rig(servers, folder, partitions, **SETTINGS, **sections) as rig:
        await FaultRun(rig, proxies, articles, seed, tampering).run(faults)
        rig.halt()
        return {
            "faults": dict(Counter(map(str, faults))),
            "processes": len(rig.processes),
            "takeovers": sum(len(each.logged("is working")) for each in rig.processes),
            "records": len(rig.deleted_input) + len(await rig.read(rig.names.articles)),
            "events": len(await rig.events()),
            "dead_letters": len(await rig.read(rig.names.dead_letters)),
            "violations": await audit(rig),
        }
