"""A viewer in a process of its own, beside the detector that it asks."""

from tools.rig import until


async def test_it_forwards_dry_runs_and_resumes_from_its_directory(rig, news, tmp_path):
    async def get(path):
        return (await viewer.request("GET", f"/api/{path}")).json()

    async def stored():
        await viewer.ready()
        await rig.drained()
        events = len(await rig.events())

        async def has_all():
            return (await get("status"))["events"] == events

        await until(has_all, "the viewer to store every event")
        return events

    await rig.send(news[:40])
    detector = rig.start("analyser", "detector")
    settings = {"directory": str(tmp_path / "kept"), "detectors": [detector.url]}
    viewer = rig.start("viewer", viewer=settings)
    before = await stored()

    answer = (await viewer.request("POST", "/api/dry-run", json=news[39])).json()
    [chosen] = [candidate for candidate in answer["candidates"] if candidate["chosen"]]
    [article] = (await get(f"articles?article_id={news[39]['id']}"))["articles"]
    assert chosen["topic_id"] == article["topic_id"]

    viewer.kill()
    await rig.send(news[40:50])
    viewer = rig.start("viewer", viewer=settings)
    after = await stored()
    assert await viewer.metric("records_total", stage="viewer") == after - before
    assert (await get(f"articles?article_id={news[39]['id']}"))["articles"] == [article]

    detector.kill()
    reply = await viewer.request("POST", "/api/dry-run", json=news[39])
    assert (reply.status_code, "ConnectError" in reply.text) == (503, True)
