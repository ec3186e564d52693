"""Watches in a deployment of several partitions."""

from tools.rig import until


async def test_watches_hold_everywhere_and_outlast_a_failover_and_lost_events(make_rig):
    rig = await make_rig(kafka={"partitions": 2})

    async def listed():
        reply = await daemon.request("GET", "/api/watches")
        return reply.is_success and [watch["name"] for watch in reply.json()["watches"]]

    async def lists_ferry():
        return await listed() == ["ferry"]

    async def is_heard_by_both():
        return {r.key for r in await rig.read(rig.names.watches) if not r.value} == {
            b"0:gone",
            b"1:gone",
        }

    daemon = rig.start()
    await daemon.ready()
    watches = [{"name": "ferry", "query": "ferry"}, {"name": "gone", "query": "fire"}]
    await daemon.request("POST", "/api/watches", json={"watches": watches})
    await daemon.request("POST", "/api/watches/remove", json={"name": "gone"})
    await until(is_heard_by_both, "both detectors to hear of the removal")
    assert await listed() == ["ferry"]

    daemon.kill()
    for source, end in (await rig.ends(rig.names.events)).items():
        await rig.trim(source.topic, end, source.partition)
    await rig.delete(rig.names.watches)
    streams = "abcdef"
    await rig.send({"id": "a", "title": "Ferry catches fire", "stream": each} for each in streams)
    daemon = rig.start()
    await until(lists_ferry, "the list of watches")
    await rig.drained()
    assert len({record.partition for record in await rig.read(rig.names.events)}) == 2
    matches = [e for e in await rig.events() if e["type"] == "article.matched"]
    assert sorted((e["stream"], *e["watches"]) for e in matches) == [(s, "ferry") for s in streams]
    dry_run = await daemon.request("POST", "/api/dry-run", json={"title": "Two ferries collide"})
    assert dry_run.json()["watches"] == ["ferry"]
