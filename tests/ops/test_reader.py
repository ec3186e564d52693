import asyncio

import pytest
from aiokafka import AIOKafkaProducer

from tdtstream.kafka.client.admin import TopicError
from tdtstream.kafka.client.reader import read_topic
from tests.ops.support import article

#: Retention would delete records with such old timestamps.
KEEP = {"retention.ms": "-1"}


def values(site, topic):
    return [r.value for batch in read_topic(site.settings.kafka, topic) for r in batch.records]


def test_partitions_are_merged_by_time_and_nothing_is_left_behind(site):
    topic = site.names.articles
    site.create(topic, partitions=4, config=KEEP)
    # Several fetches' worth in one partition, a few records in two, and none in the last.
    sent = [article(n, text="x" * 2000) for n in range(1500)]
    site.produce(
        topic,
        [
            {"value": value, "timestamp_ms": 1000 + n, "partition": {0: 1, 7: 2}.get(n % 50, 0)}
            for n, value in enumerate(sent)
        ],
    )

    assert values(site, topic) == sent
    assert site.topics() == {topic}
    groups = site.ask(lambda admin: admin.list_consumer_groups())
    assert not [group for group, *_ in groups if site.name in group]


def test_a_record_keeps_its_key_stream_time_and_place(site):
    topic = site.names.articles
    site.create(topic, partitions=2, config=KEEP)
    tombstone = {"key": b"a1", "headers": [("stream", b"sport")], "timestamp_ms": 1500}
    site.produce(topic, [tombstone | {"partition": 1}])

    (batch,) = read_topic(site.settings.kafka, topic)
    (record,) = batch.records
    assert (record.value, record.key, record.stream) == (None, b"a1", b"sport")
    assert record.timestamp == 1.5
    assert batch.where(0) == f"kafka:{topic}[1]:0"


def test_every_compression_is_read(site):
    site.create(site.names.articles)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        site.produce(site.names.articles, [codec.encode() * 500], compression_type=codec)
    assert values(site, site.names.articles) == [codec.encode() * 500 for codec in codecs]


def test_aborted_records_are_left_out_and_a_last_marker_ends_the_read(site):
    topic = site.names.articles
    site.create(topic)

    async def produce():
        options = {"bootstrap_servers": site.servers, "transactional_id": site.name}
        async with AIOKafkaProducer(**options) as producer:
            async with producer.transaction():
                await producer.send_and_wait(topic, b"committed")
            await producer.begin_transaction()
            await producer.send_and_wait(topic, b"aborted")
            await producer.abort_transaction()

    asyncio.run(produce())
    assert values(site, topic) == [b"committed"]


def test_following_gives_later_records_too(site):
    topic = site.names.articles
    site.create(topic)
    site.produce(topic, [b"old"])
    batches = read_topic(site.settings.kafka, topic, follow=True)
    assert [record.value for record in next(batches).records] == [b"old"]
    site.produce(topic, [b"new"])
    assert [record.value for record in next(batches).records] == [b"new"]
    batches.close()


def test_a_missing_topic_is_named_and_not_created(site):
    with pytest.raises(TopicError, match=f"no topic '{site.name}-typo'"):
        values(site, f"{site.name}-typo")
    assert site.topics() == set()
