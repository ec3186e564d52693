"""A deployment on a real broker, seen from outside through plain aiokafka and the command line."""

import asyncio
import json
from contextlib import asynccontextmanager
from pathlib import Path

import yaml
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.kafka.topics import Names
from tdtstream.settings import load_settings

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tdtstream/sample/news.jsonl"


def article(number, **fields):
    fields = {
        "id": f"a{number}",
        "title": f"Ferry fire {number}",
        "text": "A ferry burns.",
    } | fields
    return json.dumps({"source": "Harbour Post"} | fields).encode()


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
