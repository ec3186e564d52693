"""Apache Kafka on loopback, run from Kafka's own jars. Needs Java 17+ and Maven.

``python -m tools.broker`` runs one node in the foreground, with fresh data.
"""

import argparse
import base64
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

HOST = "127.0.0.1"
POM = Path(__file__).with_name("pom.xml")
CACHE = POM.parents[1] / ".cache"
START_SECONDS = 180
# A quick start and a small footprint matter more here than peak speed.
JAVA = ("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
SINGLE_NODE = {
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "auto.create.topics.enable": "false",
    "log.cleaner.dedupe.buffer.size": str(4 << 20),
    "log.index.size.max.bytes": str(1 << 20),
    # After a kill, the controller refuses the node until its old session has run out.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "4000",
}

REPLICATED = {
    "offsets.topic.replication.factor": "3",
    "offsets.topic.num.partitions": "3",
    "transaction.state.log.replication.factor": "3",
    "transaction.state.log.min.isr": "2",
    "transaction.state.log.num.partitions": "3",
    "min.insync.replicas": "2",
}


class BrokerError(Exception):
    """The broker could not be fetched or started."""


def missing_programs() -> list[str]:
    """What must be installed before a broker can run."""
    needed = ["java"] if _jar_folder().exists() else ["java", "mvn"]
    return [program for program in needed if shutil.which(program) is None]


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class Node(NamedTuple):
    """A broker's place in its cluster."""

    id: int
    cluster: str
    #: The address of each node that is also a controller.
    controllers: dict[int, str]


def plan_cluster(size: int, controllers: int) -> list[Node]:
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).rstrip(b"=").decode()
    addresses = {number + 1: f"{HOST}:{free_port()}" for number in range(controllers)}
    return [Node(number + 1, cluster, addresses) for number in range(size)]


class Broker:
    """Keeps its port and its data from one `start` to the next. A context manager."""

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        properties: Mapping[str, str] | None = None,
        listeners: Sequence[str] = (),
        format_options: Sequence[str] = (),
        node: Node | None = None,
    ) -> None:
        """`listeners` are served beside the plain one, as ``NAME://host:port``."""
        self.port = port or free_port()
        self.servers = f"{HOST}:{self.port}"
        self.log = folder / "broker.log"
        self._data = folder / "data"
        self._file = folder / "server.properties"
        node = node or plan_cluster(1, 1)[0]
        self._format_options = [f"--cluster-id={node.cluster}", *format_options]
        self._process: subprocess.Popen[bytes] | None = None

        every_listener = [f"PLAINTEXT://{self.servers}", *listeners]
        if controller := node.controllers.get(node.id):
            every_listener.append(f"CONTROLLER://{controller}")
        voters = [f"{number}@{address}" for number, address in node.controllers.items()]
        settings = {
            **SINGLE_NODE,
            "node.id": node.id,
            "process.roles": "broker,controller" if controller else "broker",
            "controller.quorum.voters": ",".join(voters),
            "listeners": ",".join(every_listener),
            "log.dirs": self._data.as_posix(),
            **(properties or {}),
        }
        folder.mkdir(parents=True, exist_ok=True)
        self._file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        """Return once the broker takes requests."""
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            raise BrokerError(f"Kafka cannot listen on {self.servers}: {error.strerror}") from None
        java = [*JAVA, "-cp", str(_fetch_jars() / "*")]
        if not self._data.exists():
            options = [f"--config={self._file}", *self._format_options]
            _run([*java, "kafka.tools.StorageTool", "format", *options])
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [*java, "kafka.Kafka", self._file], stdout=log, stderr=log
            )
        try:
            self._wait_until_started(self._process)
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """Shut down cleanly."""
        self._end(signal.SIGTERM)

    def kill(self) -> None:
        """End as in a crash."""
        self._end(signal.SIGKILL)

    def wait(self) -> None:
        if self._process is not None:
            self._process.wait()

    def send_signal(self, number: int) -> None:
        if self._process is not None:
            self._process.send_signal(number)

    def _end(self, how: signal.Signals) -> None:
        self.send_signal(how)
        self.wait()

    def _wait_until_started(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while "Kafka Server started" not in (log := self.log.read_text(errors="replace")):
            if process.poll() is not None or time.monotonic() > deadline:
                fault = log.partition("] ERROR ")[2][:1000] or log[-1000:]
                raise BrokerError(f"Kafka did not start: {fault}")
            time.sleep(0.1)


def start_together(brokers: Sequence[Broker]) -> None:
    """A controller does not finish starting before most of the others have begun."""
    _fetch_jars()
    with ThreadPoolExecutor() as threads:
        list(threads.map(Broker.start, brokers))


def _jar_folder() -> Path:
    return CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"


def _fetch_jars() -> Path:
    folder = _jar_folder()
    if not folder.exists():
        print("Fetching Kafka with Maven (once).", file=sys.stderr)
        CACHE.mkdir(exist_ok=True)
        # By way of a rename, so that a broken download is not taken for a whole one.
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            jars = Path(scratch, "jars")
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
            _run(["mvn", "--quiet", "--batch-mode", f"--file={POM}", *goal])
            jars.rename(folder)
    return folder


def _run(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise BrokerError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run a local Kafka with fresh data.")
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    if missing := missing_programs():
        sys.exit(f"Kafka needs Java 17 or newer and Maven. Not found: {', '.join(missing)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            suppress(KeyboardInterrupt),
            tempfile.TemporaryDirectory(prefix="kafka-") as folder,
            Broker(Path(folder), port) as broker,
        ):
            print(f"Kafka is ready on {broker.servers}. Ctrl-C stops it.", file=sys.stderr)
            broker.wait()
            sys.exit(f"Kafka has stopped:\n{broker.log.read_text(errors='replace')[-1000:]}")
    except BrokerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
