from collections import Counter

from tools.rig import until
from tools.rig.deployment import OUTCOMES


async def test_two_processes_share_the_input_and_the_streams(make_rig, news):
    rig = await make_rig(input_partitions=4, kafka={"partitions": 2})
    pair = [rig.start("analyser", "detector") for _ in range(2)]

    async def are_even():
        shares = [
            [await daemon.metric("owned_partitions", stage=s) for s in ("analyser", "detector")]
            for daemon in pair
        ]
        return shares == [[2, 1], [2, 1]]

    await until(are_even, "an even share")
    news = {article["id"]: article for article in news}.values()  # Without the edits.
    articles = [{**article, "stream": stream} for article in news for stream in "ad"]
    for partition in range(4):
        await rig.send(articles[partition::4], partition)
    await rig.drained()
    for daemon in pair:
        await daemon.reaches("records_total", len(news), stage="detector")
        await daemon.reaches("standby_partitions", 1)

    pair[0].kill()
    for partition in range(4):
        await rig.send(articles[partition::4], partition)
    await rig.drained()
    outcomes = [event for event in await rig.events() if event["type"] in OUTCOMES]
    assert Counter((event["stream"], event["article_id"]) for event in outcomes) == Counter(
        (article["stream"], article["id"]) for article in articles * 2
    )
    assert sum(event.get("reason") == "unchanged" for event in outcomes) == len(articles)


async def test_two_deployments_read_one_input_apart(make_rig, news):
    one = await make_rig()
    two = await make_rig(kafka={"input_topic": one.names.articles})
    await one.send(news[:60])
    for rig in (one, two):
        rig.start("analyser", "detector")
    for rig in (one, two):
        await rig.drained()
        assert await rig.processes[0].metric("errors_total", kind="fenced") == 0
    assert await one.events() == await two.events() != []
