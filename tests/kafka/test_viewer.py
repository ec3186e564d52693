"""A viewer in a process of its own, beside the detector that it asks."""

from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.records.commands import Close, TakeDown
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


async def test_it_agrees_with_the_records_though_events_are_gone(rig, news, tmp_path):
    async def get(path):
        return (await viewer.request("GET", f"/api/{path}")).json()

    async def agrees():
        await viewer.ready()
        records = [each for each in (await rig.records()).values() if each["type"] == "topic"]
        served = (await get("topics?state=live&limit=500"))["topics"]
        fields = "topic_id", "seq", "headline", "size", "first_at", "last_at", "followed"
        assert sorted([each[name] for name in fields] for each in served) == sorted(
            [each[name] for name in fields] for each in records if each["state"] == "live"
        )

    async def trim(topic):
        await rig.drained()
        [end] = (await rig.ends(topic)).values()
        await rig.trim(topic, end)

    async def is_gone(article):
        found = (await get(f"articles?article_id={article['article_id']}"))["articles"]
        return not found and article["title"] not in str(await get("topics?limit=500"))

    await rig.send(news[:40])
    rig.start("analyser", "detector")
    kept = {"directory": str(tmp_path / "kept")}
    await rig.drained()
    viewer = rig.start("viewer", viewer=kept)
    await viewer.ready()
    reply = await viewer.request("POST", "/api/topics", json={"name": "Mine", "examples": news[:1]})
    assert reply.status_code == 200
    [doomed] = (await get(f"articles?article_id={news[0]['id']}"))["articles"]
    [other] = (await get(f"articles?article_id={news[39]['id']}"))["articles"]
    before = (await get("status"))["articles"]

    viewer.kill()
    envelope = {"stream": "default", "actor": "editor"}
    await rig.command(TakeDown(id="t", article_id=doomed["article_id"], **envelope))
    await rig.command(Close(id="c", topic_id=other["topic_id"], **envelope))
    await trim(rig.names.events)
    viewer = rig.start("viewer", viewer=kept)
    await agrees()
    assert await is_gone(doomed)
    assert (await get("status"))["articles"] == before - 1
    assert (await get(f"articles?article_id={other['article_id']}"))["articles"] == [other]
    assert [each["headline"] for each in (await get("topics?followed=true"))["topics"]] == ["Mine"]

    # With the notes of removals gone too, nothing is known to be safe.
    viewer.kill()
    await rig.command(TakeDown(id="u", article_id=other["article_id"], **envelope))
    await trim(rig.names.events)
    await trim(rig.names.removals)
    viewer = rig.start("viewer", viewer=kept)
    await agrees()
    assert await is_gone(other)
    assert (await get("status"))["articles"] == 0

    viewer.kill()
    viewer = rig.start("viewer")
    await agrees()


async def test_it_erases_a_takedown_whose_kafka_topic_was_made_anew(rig, news, tmp_path):
    async def stored(article):
        reply = await viewer.request("GET", f"/api/articles?article_id={article['id']}")
        return bool(reply.json()["articles"])

    async def take_down(article):
        name = article["id"]
        await rig.command(TakeDown(id=name, article_id=name, stream="default", actor="editor"))
        await rig.drained()

    async def events_are_gone():
        async with await rig.admin() as admin:
            return rig.names.events not in await admin.list_topics()

    await rig.send(news[:10])
    # The detector takes this long to give up writing to a deleted Kafka topic.
    rig.start("analyser", "detector", kafka={"timeout_seconds": 3})
    await rig.drained()
    kept = {"directory": str(tmp_path / "kept")}
    viewer = rig.start("viewer", viewer=kept)
    await viewer.ready()

    # The new events grow past the viewer's position, so no offset shows what it has missed.
    viewer.kill()
    await take_down(news[0])
    await rig.delete(rig.names.events)
    await until(events_are_gone, "the events to go")
    await ensure_topics(rig.settings)
    await rig.send(news[10:60])
    await rig.drained()
    viewer = rig.start("viewer", viewer=kept)
    await viewer.ready()
    assert (await stored(news[0]), await stored(news[1])) == (False, True)

    await rig.delete(rig.names.removals)
    await take_down(news[1])
    assert len(await rig.read(rig.names.removals)) == 1
