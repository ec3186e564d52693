"""Transactions that the broker counts as complete, though it wrote none of their markers."""

import pytest
from aiokafka import TopicPartition

from tdtstream.kafka.client.connections import closing, start_producer
from tdtstream.kafka.client.reader import to_input_record
from tdtstream.records import wire
from tdtstream.steps.analyser import Analyser
from tools.rig import Rig
from tools.rig.audit import audit

pytestmark = pytest.mark.kafka


@pytest.fixture(scope="module")
def trusting_broker(make_broker):
    """It lets a transaction write to partitions that its coordinator does not know of."""
    broker = make_broker(
        properties={
            "transaction.partition.verification.enable": "false",
            "auto.create.topics.enable": "true",
        }
    )
    yield broker
    broker.kill()


@pytest.mark.parametrize("outcome", ["commit_transaction", "abort_transaction"])
async def test_the_next_owner_neither_repeats_nor_loses_their_records(
    trusting_broker, tmp_path, news, outcome
):
    async with Rig(trusting_broker.servers, tmp_path, input={"workers": 1}) as rig:
        await rig.send(news[:5])
        names, group = rig.names, rig.names.group("analyser")
        records = [to_input_record(each) for each in await rig.read(names.articles)]
        payloads = [wire.encode(each) for each in Analyser(rig.settings).analyse(records)]
        if outcome == "abort_transaction":
            del payloads[2:]

        name = names.transactional_id("analyser", 0)
        async with closing(await start_producer(rig.settings.kafka, transactional_id=name)) as old:
            await old.begin_transaction()
            # aiokafka takes these to be registered already, so they will get no marker.
            old._txn_manager._txn_partitions.add(TopicPartition(names.analysed, 0))
            old._txn_manager._txn_consumer_group = group
            for payload in payloads:
                await old.send_and_wait(names.analysed, payload, key=b"default")
            await old.send_offsets_to_transaction({TopicPartition(names.articles, 0): 5}, group)
            await old.send_and_wait("elsewhere", b"gives the transaction one partition")
            await getattr(old, outcome)()
        assert await rig.read(names.analysed) == []

        await rig.send(news[5:10])
        rig.start("analyser", "detector")
        await rig.drained()
        assert await audit(rig) == []
