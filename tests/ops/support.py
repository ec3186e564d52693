"""A deployment on a real broker, seen from outside through plain aiokafka and the command line."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import httpx
import yaml
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.kafka.deployment.topics import Names
from tdtstream.settings import load_settings
from tools.broker import free_port

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tdtstream/sample/news.jsonl"


def article(number, **fields):
    fields = {
        "id": f"a{number}",
        "title": f"Ferry fire {number}",
        "text": "A ferry burns.",
    } | fields
    return json.dumps({"source": "Harbour Post"} | fields).encode()


def wait_for(condition, seconds=200):
    """Return the first true answer. The limit allows for compiling every kernel."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if answer := condition():
                return answer
        time.sleep(0.2)
    raise TimeoutError


class Daemon:
    def __init__(self, process, port, log):
        self.process, self.port, self.log = process, port, log

    def get(self, path):
        assert self.process.poll() is None, self.log.read_text()
        return httpx.get(f"http://127.0.0.1:{self.port}{path}")

    def wait_until_ready(self):
        wait_for(lambda: self.get("/readyz").is_success)


class Site:
    """`servers` is reached with every right, whatever the settings under test say."""

    def __init__(self, servers, name, folder):
        self.servers, self.name, self.folder = servers, name, folder
        self.config = folder / "config.yaml"
        self.configure()

    def configure(self, kafka=None, **sections):
        defaults = {"bootstrap_servers": self.servers, "input_topic": f"{self.name}-in"}
        tree = {"name": self.name, "kafka": defaults | (kafka or {}), **sections}
        self.config.write_text(yaml.safe_dump(tree))
        self.settings = load_settings(self.config)
        self.names = Names(self.settings)

    def command(self, *arguments):
        arguments = [*map(str, arguments), "--config", str(self.config)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    @contextmanager
    def daemon(self, *roles, kafka=None, **sections):
        port = free_port()
        config, log = self.folder / f"{port}.yaml", self.folder / f"{port}.log"
        self.configure(kafka, **{"http": {"port": port}, "input": {"workers": 1}} | sections)
        config.write_text(self.config.read_text())
        command = [sys.executable, "-m", "tdtstream", "run", "--config", config]
        with log.open("w") as errors:
            process = subprocess.Popen([*command, *(f"--role={r}" for r in roles)], stderr=errors)
        try:
            yield Daemon(process, port, log)
        finally:
            process.terminate()
            process.wait()

    def outcomes(self):
        """The id of each article that has had its event, in order."""
        events = [json.loads(record.value) for record in self.read(self.names.events)]
        kinds = ("topic.new", "topic.tracked", "article.skipped", "article.updated")
        return [event["article_id"] for event in events if event["type"] in kinds]

    @asynccontextmanager
    async def admin(self):
        admin = AIOKafkaAdminClient(bootstrap_servers=self.servers)
        await admin.start()
        try:
            yield admin
        finally:
            await admin.close()

    def ask(self, question):
        """Run `question(admin)`."""

        async def ask():
            async with self.admin() as admin:
                return await question(admin)

        return asyncio.run(ask())

    def create(self, topic, partitions=1, config=None):
        async def create(admin):
            response = await admin.create_topics([NewTopic(topic, partitions, 1, None, config)])
            assert response.topic_errors[0][1] == 0, response
            while topic not in await admin.list_topics():
                await asyncio.sleep(0.02)

        self.ask(create)

    def topics(self):
        return {name for name in self.ask(AIOKafkaAdminClient.list_topics) if self.name in name}

    def produce(self, topic, records, **options):
        """Each record is a value, or the keyword arguments of `send`."""

        async def produce():
            async with AIOKafkaProducer(bootstrap_servers=self.servers, **options) as producer:
                sent = [
                    await producer.send(
                        topic, **each if isinstance(each, dict) else {"value": each}
                    )
                    for each in records
                ]
                await asyncio.gather(*sent)

        asyncio.run(produce())

    def read(self, topic):
        async def read(admin):
            (described,) = await admin.describe_topics([topic])
            partitions = [TopicPartition(topic, n) for n in range(len(described["partitions"]))]
            consumer = AIOKafkaConsumer(
                bootstrap_servers=self.servers,
                isolation_level="read_committed",
                auto_offset_reset="earliest",
                fetch_max_wait_ms=20,
            )
            async with consumer:
                consumer.assign(partitions)
                records = []
                for partition, end in (await consumer.end_offsets(partitions)).items():
                    while await consumer.position(partition) < end:
                        fetched = await consumer.getmany(partition, timeout_ms=50)
                        records += fetched.get(partition, [])
                return records

        return self.ask(read)
