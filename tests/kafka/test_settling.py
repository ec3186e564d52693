"""Transactions that the broker counts as complete, though it skipped their markers."""

import asyncio
import signal
from functools import partial

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic

from tdtstream.kafka.client.connections import closing, start_producer
from tdtstream.kafka.client.reader import to_input_record
from tdtstream.kafka.tools.checking import check_deployment
from tdtstream.records import wire
from tdtstream.steps.analyser import Analyser
from tools.broker import plan_cluster
from tools.rig import Rig, until
from tools.rig.audit import audit
from tools.rig.launcher import Trap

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


async def test_an_output_that_is_away_at_the_end_of_a_transaction(make_broker, tmp_path, news):
    """One deployment commits meanwhile. The other's owner dies, and its successor takes over."""
    nodes = plan_cluster(2, controllers=1)
    coordinator = make_broker(node=nodes[0])
    settings = {
        "kafka": {"timeout_seconds": 8, "session_timeout_seconds": 3},
        "input": {"workers": 1},
    }
    async with (
        Rig(coordinator.servers, tmp_path, **settings) as committing,
        Rig(coordinator.servers, tmp_path, **settings) as dying,
    ):
        rigs = committing, dying
        # Kafka's own topics are made at their first use, while there is one node to hold them.
        assert all([each.verdict != "FAIL" async for each in check_deployment(dying.settings)])
        outputs = await asyncio.to_thread(make_broker, node=nodes[1])
        async with await committing.admin() as admin:
            names = [rig.names.analysed for rig in rigs]
            await admin.delete_topics(names)
            await admin.create_topics([NewTopic(name, -1, -1, {0: [2]}) for name in names])
        owners = [rig.start("analyser") for rig in rigs]
        for owner, how in zip(owners, [signal.SIGSTOP, signal.SIGKILL], strict=True):
            await owner.reaches("commit_seconds_count", 1)
            Trap("all sent", how).set(owner.folder)
        for rig in rigs:
            await rig.send(news[:5])
        await until(lambda: not any(Trap.is_set(each.folder) for each in owners), "the traps")

        await asyncio.to_thread(outputs.stop)
        owners[0].signal(signal.SIGCONT)
        owners[1] = dying.start("analyser")
        for rig in rigs:
            await rig.send(news[5:10])
        for owner in owners:
            await owner.says("analyser 0 starts again")
        await asyncio.to_thread(outputs.start)

        ids = [article["id"] for article in news[:10]]
        for rig in rigs:
            assert await until(partial(analysed_ids, rig, ids[-1]), "the last article") == ids
    outputs.kill()
    coordinator.kill()


async def analysed_ids(rig, last):
    ids = [wire.decode(record.value).id for record in await rig.read(rig.names.analysed)]
    return ids if last in ids else None
