"""Avro and Protobuf in the commands that read Kafka."""

import json

from tests.ops.support import article, wait_for
from tests.sources.registry import avro, avro_key, protobuf, serve
from tests.sources.test_registry import FERRY


def test_mixed_formats_are_read_and_a_registry_that_is_down_costs_no_record(site):
    site.create(site.names.articles)
    values = [avro(FERRY | {"id": "a0"}), article(1), protobuf(FERRY | {"id": "a2"})]
    site.produce(site.names.articles, [*values, {"value": None, "key": avro_key("a0")}])
    with serve() as registry:
        settings = {"schema_registry_url": registry.url, "workers": 1}
        registry.is_down = True
        with site.daemon("analyser", input=settings) as daemon:
            wait_for(lambda: "cannot read the Schema Registry" in daemon.get("/readyz").text)
            assert site.command("check").exit_code == 1
            assert site.read(site.names.analysed) == []
            registry.is_down = False
            wait_for(lambda: len(site.read(site.names.analysed)) == 4)
            daemon.wait_until_ready()
        assert site.read(site.names.dead_letters) == []

        assert "the latest 4 records are articles" in site.command("check").stdout
        replayed = site.command("replay", f"kafka:{site.names.articles}").stdout.splitlines()
    events = [(each["type"], each.get("article_id")) for each in map(json.loads, replayed)]
    assert {article_id for _, article_id in events} >= {"a0", "a1", "a2"}
    assert ("article.removed", "a0") in events
