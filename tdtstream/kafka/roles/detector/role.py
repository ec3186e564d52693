"""Runs a `Detector` on each partition of the analysed records that this process owns."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from aiokafka import ConsumerRecord
from aiokafka.structs import OffsetAndMetadata
from msgspec.structs import replace

from tdtstream.detection import Detector, warm_up
from tdtstream.errors import DamagedDataError, RejectedError
from tdtstream.kafka.client.cursor import Cursor, place_of
from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.lag import LagMonitor
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.kafka.roles.detector.events import add_events
from tdtstream.kafka.roles.detector.intake import Work, read_work
from tdtstream.kafka.roles.detector.publisher import Publisher
from tdtstream.kafka.roles.detector.snapshotter import Snapshotter
from tdtstream.kafka.roles.detector.ticks import Ticker
from tdtstream.kafka.roles.detector.watches import WatchLister
from tdtstream.kafka.stage.dead_letters import add_dead_letter
from tdtstream.kafka.stage.echoes import add_echo
from tdtstream.kafka.stage.step import Emit, FirstOffsets, Output, Read, part_name
from tdtstream.kafka.stage.supervisor import Stage
from tdtstream.kafka.state import pieces
from tdtstream.kafka.state.pieces import Layout
from tdtstream.kafka.state.replica import Replica, State
from tdtstream.kafka.tasks import race
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Rejection
from tdtstream.records.commands import Command
from tdtstream.records.events import Event
from tdtstream.records.reports import Candidate
from tdtstream.records.wire import DetectorInput

log = logging.getLogger(__name__)

STAGE = "detector"

T = TypeVar("T")

_BATCHES_AHEAD = 2
_CENSUS_SECONDS = 1.0


class DetectorRole:
    """What the partitions of one process share."""

    def __init__(self, deployment: Deployment, lag: LagMonitor, seed: bytes | None) -> None:
        self.deployment = deployment
        self.lag = lag
        #: The state to start from where Kafka holds none.
        self.seed = seed
        self.replicas: dict[int, Replica] = {}
        self.has_seen_reused_ids = False

    async def run(self) -> None:
        deployment = self.deployment
        # Before joining the group, so that no partition waits for a compiler.
        with deployment.health.blocked(STAGE, "loading its kernels"), deployment.health.computing():
            await asyncio.to_thread(warm_up)
        await Stage(deployment, STAGE, deployment.names.analysed, self._make_step).run()

    async def explain(self, article: Analysed) -> list[Candidate] | None:
        return await self._ask(Detector.explain, article)

    async def match(self, article: Analysed) -> list[str] | None:
        return await self._ask(Detector.matches, article)

    async def _ask(
        self, question: Callable[[Detector, Analysed], T], article: Analysed
    ) -> T | None:
        source = self.deployment.place(self.deployment.names.analysed, article.stream)
        replica = self.replicas.get(source.partition)
        if replica is None or replica.state is None:
            return None
        return await replica.call(question, replica.state.detector, article)

    def _make_step(self, partition: int) -> "_DetectorStep":
        layout = Layout(self.deployment.partitions)
        if partition >= layout.partitions:  # The Kafka topic has grown since the start.
            Layout(partition + 1).require(layout)
        self.replicas[partition] = Replica(self.deployment, partition, layout)
        return _DetectorStep(self, partition)


class _DetectorStep:
    _state: State

    def __init__(self, role: DetectorRole, partition: int) -> None:
        self._role = role
        self._deployment = role.deployment
        self._metrics = role.deployment.metrics
        self._partition = partition
        self._name = part_name(STAGE, partition)
        self._replica = role.replicas[partition]
        self._publisher = Publisher(role.deployment, self._replica)
        self._lister = WatchLister(role.deployment, self._replica)
        #: Where the latest commit's journal entries begin.
        self._journal_offset = 0
        #: By offset, the records that made the detector fail.
        self._poison: dict[int, Rejection] = {}

    async def find_targets(self) -> dict[str, list[int]]:
        await self._publisher.ensure_target()
        await self._lister.ensure_target()
        names = self._deployment.names
        # Viewers can tell by its id that it was made anew, and may lack notes.
        await ensure_topics(self._deployment.settings, [names.removals])
        shared = self._deployment.every_partition(names.events, names.dead_letters, names.analysed)
        own = {names.journal: [self._partition], names.topics: [self._partition]}
        return shared | own | {names.watches: [self._lister.target.partition], names.removals: [0]}

    async def recover(self, cursor: Cursor, committed: OffsetAndMetadata | None) -> int:
        """The journal says where to go on. The group's offset only serves to check it."""
        state = await self._replica.catch_up()
        if committed and committed.offset > state.checkpoint.position:
            raise DamagedDataError(
                f"{self._name} has committed offset {committed.offset}, but its journal reaches "
                f"only {state.checkpoint.position}, so state has been deleted or the offset moved: "
                "move it back, or start anew under another `name` (see docs/operating.md)"
            )
        if self._role.seed is not None and state.checkpoint.entry:
            log.warning("%s ignores --state, since Kafka holds its state", self._name)
        elif self._role.seed is not None:
            state = await self._replica.seed(state, self._role.seed)
            log.info("%s starts from --state", self._name)
        elif not state.checkpoint.entry:
            log.info("%s has no state yet, and starts with no topics", self._name)
        self._state = state
        return state.checkpoint.position

    async def run(self, read: Read, emit: Emit) -> None:
        snapshotter = Snapshotter(self._deployment, self._replica, self._state)
        inbox: asyncio.Queue[Work] = asyncio.Queue(_BATCHES_AHEAD)
        try:
            with self._deployment.health.blocked(self._name, "writing how things stand"):
                await self._publisher.fill(self._state, emit)
                await self._lister.fill(self._state, emit)
            await race(
                self._read_ahead(read, inbox),
                self._detect_all(inbox, emit, snapshotter),
                snapshotter.run(),
                self._publisher.guard(),
                self._lister.guard(),
                self._publish_census(),
            )
        finally:
            self._metrics.show_census(self._partition, None)
            del self._state  # The replica may have to load another.

    async def stand_by(self) -> None:
        try:
            state = await self._replica.catch_up()
            self._deployment.health.clear(self._name)
            log.info("%s stands by", self._name)
            with self._metrics.standby.track_inprogress():
                await self._replica.follow(state)
        except DamagedDataError as error:  # The owner may just have trimmed what was being read.
            raise SetbackError(str(error)) from error

    def close(self) -> None:
        self._role.replicas.pop(self._partition).close()

    async def _publish_census(self) -> None:
        while True:
            census = await self._replica.call(self._state.detector.census)
            self._metrics.show_census(self._partition, census)
            if census.reused_ids and not self._role.has_seen_reused_ids:
                self._role.has_seen_reused_ids = True
                log.warning(
                    "unrelated articles share ids, and are kept apart: set input.fields.id to a "
                    "field that names one article, so that edits and removals are sure to find it"
                )
            await asyncio.sleep(_CENSUS_SECONDS)

    async def _read_ahead(self, read: Read, inbox: asyncio.Queue[Work]) -> None:
        """Fetching and decoding go on beside detection, so that its thread never waits for them."""
        checkpoint = self._state.checkpoint
        async with aclosing(
            read_work(self._deployment, self._partition, checkpoint, read)
        ) as works:
            async for work in works:
                await inbox.put(work)

    async def _detect_all(
        self, inbox: asyncio.Queue[Work], emit: Emit, snapshotter: Snapshotter
    ) -> None:
        state = self._state
        ticker = Ticker(self._role.lag, self._deployment.tuning.tick_seconds)
        while True:
            work = await inbox.get()
            has_moved = work.batch.records or work.batch.position != state.checkpoint.position
            needs_entry = ticker.is_due() or state.checkpoint.edition != self._publisher.edition
            # With no input, an entry is written only for a tick or a new edition. The first entry
            # always waits for input, since --state is accepted only while the journal is empty.
            if not has_moved and not (state.checkpoint.entry and needs_entry):
                continue
            state.unsettled += 1
            output = await self._replica.call(self._detect, state, work, ticker)
            output.after_commit.append(partial(self._settle, state))
            if snapshotter.is_due():
                frozen = await self._replica.call(state.detector.freeze)
                snapshotter.write_after(output, state.checkpoint, frozen)
            await emit(output)

    def _settle(self, state: State, first_offsets: FirstOffsets) -> None:
        """Kafka now holds one more of the batches that have changed the state in memory."""
        state.unsettled -= 1
        self._journal_offset = first_offsets[self._replica.journal]

    def _detect(self, state: State, work: Work, ticker: Ticker) -> Output:
        """All that follows from one batch. Runs on the replica's thread."""
        output = Output.of(work.batch)
        events: list[Event] = []
        for record, content in zip(work.batch.records, work.contents, strict=True):
            outcome = self._process(
                state.detector, record, self._poison.get(record.offset, content)
            )
            if isinstance(outcome, Rejection):
                add_dead_letter(output, self._deployment, STAGE, record, outcome)
                continue
            events += outcome
            if isinstance(content, Command) and (echo := state.detector.echo_of(content, outcome)):
                add_echo(output, self._deployment, echo, home=self._partition)
        ticker.note(events)
        if ticker.is_due():
            events += ticker.tick(state.detector, behind=work.batch.behind)
        add_events(output, self._deployment, events)
        self._publisher.add_changes(output, state.detector)
        self._lister.add_changes(output, state.detector)
        self._add_journal_entry(output, state, work)
        return output

    def _add_journal_entry(self, output: Output, state: State, work: Work) -> None:
        state.checkpoint = replace(
            state.checkpoint,
            entry=state.checkpoint.entry + 1,
            position=work.batch.position,
            journal_offset=max(state.checkpoint.journal_offset, self._journal_offset),
            taken=work.taken,
            edition=self._publisher.edition,
        )
        entry = state.detector.take_journal()
        for value in pieces.cut(state.checkpoint, entry, self._deployment.tuning.piece_bytes):
            output.records[self._replica.journal].append(Outgoing(None, value))
            state.journal_bytes += len(value)

    def _process(
        self, detector: Detector, record: ConsumerRecord, content: DetectorInput | Rejection
    ) -> list[Event] | Rejection:
        if isinstance(content, Rejection):
            return content
        try:
            return detector.process(content)
        except RejectedError as error:
            return Rejection(error.cause, error.message)
        except MemoryError:
            raise
        except Exception as error:
            # The state may be half changed. It is loaded again, and this record is then set aside.
            log.exception("%s failed on %s", self._name, place_of(record))
            self._poison[record.offset] = Rejection("detection_failed", repr(error))
            raise SetbackError(f"{place_of(record)} made the detector fail") from error
