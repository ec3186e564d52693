"""``NAME.topics`` says how things stand, whatever has become of it."""

from tdtstream.kafka.client.failures import BrokerError
from tools.rig import until


async def test_it_is_filled_again_after_it_was_deleted(rig, news):
    await rig.send(news[:100])
    rig.start("analyser", "detector")
    await rig.drained()
    before = await rig.records()
    assert before.keys() >= {e["topic_id"] for e in (await rig.events())[-5:] if "topic_id" in e}

    await rig.delete(rig.names.topics)

    async def is_filled():
        try:
            return await rig.records() == before
        except BrokerError:
            return False

    await until(is_filled, "the records")
