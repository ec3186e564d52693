"""Runs the real command line with faults patched in, so that the product needs no test hooks.

While the working directory holds a `Trap`, the process signals itself at that step of a commit.
The other faults are the options of `launch`.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from aiokafka import AIOKafkaProducer

from tdtstream.cli import main
from tdtstream.cli.commands.run import body
from tdtstream.detection import Detector
from tdtstream.kafka.client.cursor import Batch, Cursor
from tdtstream.kafka.deployment.tuning import Tuning
from tdtstream.kafka.roles.detector import role as detector_role
from tdtstream.kafka.stage import loop
from tdtstream.kafka.stage.step import Output
from tdtstream.kafka.stage.transactions import commit

COMMIT_STEPS = ("begun", "sending", "offsets sent", "all sent", "committing", "committed")
#: The first piece of a snapshot has been stored, and nothing is trimmed yet.
SNAPSHOT_STEP = "snapshot"
#: With `--break-commit-order`: the events are committed, and the journal is not.
BROKEN_STEP = "events committed"


class Trap(NamedTuple):
    step: str
    signal: int

    def set(self, folder: Path) -> None:
        (folder / "trap.new").write_text(json.dumps(self))
        (folder / "trap.new").replace(folder / "trap")

    @staticmethod
    def is_set(folder: Path) -> bool:
        return (folder / "trap").exists()

    def lift(self, folder: Path) -> bool:
        """Whether that was in time, before it went off."""
        try:
            (folder / "trap").unlink()
        except FileNotFoundError:
            return False
        return True


def tuned(**fields: float) -> list[str]:
    """The arguments that make a forked daemon run with these fields of `Tuning`."""
    return [f"--tuning={json.dumps(fields)}"]


def _pass(step: str) -> None:
    with suppress(FileNotFoundError):
        trap = Trap(*json.loads(Path("trap").read_text()))
        if trap.step == step:
            Path("trap").unlink()
            os.kill(os.getpid(), trap.signal)


def _wrap_producers() -> None:
    begin, end = AIOKafkaProducer.begin_transaction, AIOKafkaProducer.commit_transaction
    send, send_offsets = AIOKafkaProducer.send_batch, AIOKafkaProducer.send_offsets_to_transaction

    async def begin_transaction(self: AIOKafkaProducer) -> None:
        await begin(self)
        _pass("begun")

    async def send_batch(self: AIOKafkaProducer, batch: Any, topic: str, partition: int) -> Any:
        delivery = await send(self, batch, topic, partition=partition)
        step = SNAPSHOT_STEP if topic.endswith(".snapshots") else "sending"
        delivery.add_done_callback(lambda _: _pass(step))
        return delivery

    async def send_offsets_to_transaction(self: AIOKafkaProducer, *arguments: Any) -> None:
        await send_offsets(self, *arguments)
        _pass("offsets sent")

    async def commit_transaction(self: AIOKafkaProducer) -> None:
        _pass("all sent")
        committing = asyncio.create_task(end(self))
        # Enough turns of the loop to send the request, and too few to hear the answer.
        for _ in range(8):
            await asyncio.sleep(0)
        _pass("committing")
        await committing
        _pass("committed")

    for wrapper in (begin_transaction, send_batch, send_offsets_to_transaction, commit_transaction):
        setattr(AIOKafkaProducer, wrapper.__name__, wrapper)


async def _commit_events_first(
    producer: AIOKafkaProducer, group: str, source: Any, outputs: list[Output]
) -> Any:
    """The classic mistake: events in one transaction, then the journal and offset in another."""
    early = Output(outputs[-1].position)
    for output in outputs:
        for target in [each for each in output.records if each.topic.endswith(".events")]:
            early.records[target] += output.records.pop(target)
    if early.records:
        await commit(producer, f"{group}-unused", source, [early])
        _pass(BROKEN_STEP)
    return await commit(producer, group, source, outputs)


def _fail_on(article_id: str) -> None:
    process = Detector.process

    def process_then_fail(self: Detector, record: Any) -> Any:
        events = process(self, record)
        if record.id == article_id:
            raise ZeroDivisionError("after the state has changed")
        return events

    Detector.process = process_then_fail


def _hold_commits() -> None:
    """No commit ends before `release_commits`, and `records_read` tells how far reading has got."""
    read, count = Cursor.read, 0

    async def read_and_count(self: Cursor, limit: int, **options: Any) -> Batch:
        nonlocal count
        batch = await read(self, limit, **options)
        count += 0 if self.source.topic.endswith(".register") else len(batch.records)
        Path("read.new").write_text(str(count))
        Path("read.new").replace("read")
        return batch

    async def commit_when_released(*arguments: Any) -> Any:
        while not Path("released").exists():
            await asyncio.sleep(0.05)
        return await commit(*arguments)

    Cursor.read, loop.commit = read_and_count, commit_when_released


def records_read(folder: Path) -> int:
    return int((folder / "read").read_text()) if (folder / "read").exists() else 0


def release_commits(folder: Path) -> None:
    (folder / "released").touch()


def _end_with_the_rig() -> None:
    multiprocessing.parent_process().join()
    print("killed, since the rig has ended", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def launch(arguments: list[str], folder: Path, environment: dict[str, str]) -> None:
    """Become `tdtstream ARGUMENTS`, in a process forked from `tools.rig.preload`."""
    os.chdir(folder)
    os.dup2(os.open("log", os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # In case the rig runs under nohup.
    threading.Thread(target=_end_with_the_rig, daemon=True).start()

    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--break-commit-order", action="store_true")
    parser.add_argument("--hold-commits", action="store_true")
    parser.add_argument("--never-compile", action="store_true", help="the kernels never load")
    parser.add_argument("--fail-on", metavar="ID", help="a bug in the detector, at this article")
    parser.add_argument("--tuning", type=json.loads, default={}, help="fields of `Tuning`")
    options, sys.argv[1:] = parser.parse_known_args(arguments)
    _wrap_producers()
    if options.break_commit_order:
        loop.commit = _commit_events_first
    if options.hold_commits:
        _hold_commits()
    if options.never_compile:
        detector_role.warm_up = threading.Event().wait
    if options.fail_on:
        _fail_on(options.fail_on)
    body.run_daemon = partial(body.run_daemon, tuning=Tuning(**options.tuning))
    main()
