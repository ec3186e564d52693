"""What release 0.1.0 left in Kafka and in folders is taken over whole.

Never regenerate `kafka-1.msgpack`. It holds records that the daemon of 0.1.0 wrote: a snapshot
of the sample's first 20 lines, and the journal of the next 20, a follow and a takedown. Five more
lines and a rename were still waiting for its detector. `benchmarks.upgrade` runs both releases.
"""

import json
import shutil
from pathlib import Path

import msgspec

from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.tools.exporting import export_state
from tools.rig.audit import audit_records
from tools.rig.deployment import is_outcome

FIXTURES = Path(__file__).parents[1] / "fixtures"


def at_their_offsets(stored):
    """A copy of the record before stands in for each transaction's marker, and is passed over."""
    records = []
    for each in stored:
        records += records[-1:] * (each["offset"] - len(records))
        records.append(Outgoing(each["key"], each["value"]))
    return records


async def test_a_deployment_of_the_first_release_goes_on_with_its_ids_and_its_seq(rig, news):
    old = msgspec.msgpack.decode((FIXTURES / "kafka-1.msgpack").read_bytes())
    await rig.go_back_to_first_release()
    await rig.send(at_their_offsets(old["snapshots"]), topic=rig.names.snapshots)
    await rig.send(at_their_offsets(old["journal"]), topic=rig.names.journal)
    waiting = [Outgoing(each["key"], each["value"]) for each in old["analysed"]]
    await rig.send([b"done"] * old["position"] + waiting, topic=rig.names.analysed)
    await rig.send([*news[20:50], news[25], news[30]])
    await rig.move_offset("analyser", 25)
    await rig.move_offset("detector", old["position"])

    # A backup can be made before the upgrade.
    assert (await export_state(rig.settings)).detector.seqs() == {"default": old["seq"]}
    async with await rig.admin() as admin:
        assert rig.names.register not in await admin.list_topics()

    rig.start("analyser", "detector")
    await rig.drained()
    events, records = await rig.events(), await rig.records()
    assert [each["seq"] - old["seq"] for each in events] == [*range(1, len(events) + 1)]
    assert [(each["article_id"], each.get("reason")) for each in events if is_outcome(each)] == [
        *((article["id"], None) for article in news[40:50]),
        (news[25]["id"], "taken_down"),
        (news[30]["id"], "unchanged"),
    ]
    merged = {each["topic_id"] for each in events if each["type"] == "topic.merged"}
    assert records.keys() >= set(old["live"]) - merged
    assert any(e["type"] == "topic.tracked" and e["topic_id"] in old["live"] for e in events)
    assert records[old["renamed"]]["headline"] == "Named"
    assert [each["headline"] for each in records.values() if each.get("followed")] == ["Followed"]
    assert await audit_records(rig) == []


async def test_a_state_folder_of_the_first_release_starts_a_deployment(rig, news):
    (folder := rig.folder / "state").mkdir()
    shutil.copy(FIXTURES / "detector-1.snapshot", folder / "detector.state")
    await rig.send([news[10]])
    rig.start("analyser", "detector", arguments=["--state", str(folder)])
    await rig.drained()
    expected = json.loads((FIXTURES / "detector-1.json").read_text(encoding="utf-8"))
    assert expected["topic_of_line_10"] in await rig.records()
    assert await rig.events() == await rig.replay_of([news[10]], "--state", str(folder))
    assert (await rig.events())[0]["reason"] == "unchanged"
