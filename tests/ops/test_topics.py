import asyncio

import pytest

from tdtstream.errors import SettingsError
from tdtstream.kafka.client.admin import TopicError
from tdtstream.kafka.deployment.topics import ensure_topics

FOR_EVER = {"retention.ms": "-1"}


def ensure(site):
    return asyncio.run(ensure_topics(site.settings))


def test_processes_that_start_together_create_safe_topics(site):
    site.configure({"partitions": 2})

    async def race():
        return await asyncio.gather(ensure_topics(site.settings), ensure_topics(site.settings))

    first, second = asyncio.run(race())

    assert first == second
    assert {name.removeprefix(site.name): facts.partitions for name, facts in first.items()} == {
        "-in": 2,
        ".analysed": 2,
        ".journal": 2,
        ".snapshots": 2,
        ".register": 2,
        ".events": 2,
        ".topics": 2,
        ".watches": 1,
        ".removals": 1,
        ".dead-letters": 1,
    }
    for name in site.names.journal, site.names.snapshots:
        assert first[name].config["retention.ms"] == first[name].config["retention.bytes"] == "-1"
    for facts in first.values():
        assert facts.replicas >= int(facts.config["min.insync.replicas"])


def test_missing_state_topics_match_the_one_that_exists(site):
    site.create(site.names.analysed, partitions=3)
    found = ensure(site)
    assert found[site.names.journal].partitions == found[site.names.snapshots].partitions == 3


@pytest.mark.parametrize(
    ("topic", "config", "remedy"),
    [
        ("events", {"cleanup.policy": "compact"}, "set cleanup.policy=delete"),
        ("topics", {"cleanup.policy": "delete"}, "set cleanup.policy=compact"),
        ("journal", {"retention.ms": "1000"}, "set retention.ms=-1"),
        ("snapshots", FOR_EVER | {"retention.bytes": "1000"}, "set retention.bytes=-1"),
    ],
)
def test_a_topic_that_would_lose_data_is_refused(site, topic, config, remedy):
    site.create(f"{site.name}.{topic}", config=config)
    with pytest.raises(TopicError, match=f"{site.name}.{topic} has .*{remedy}"):
        ensure(site)


def test_state_topics_with_other_partition_counts_are_refused(site):
    site.create(site.names.analysed, partitions=2)
    site.create(site.names.journal, config=FOR_EVER)
    with pytest.raises(TopicError, match=r"analysed has 2, .*journal has 1"):
        ensure(site)


def test_a_replication_factor_that_was_asked_for_is_never_lowered(site):
    site.configure({"replication_factor": 50})
    with pytest.raises(TopicError, match=r"(?i)replication factor"):
        ensure(site)
    assert site.topics() == set()


def test_a_deployment_may_not_read_its_own_output(site):
    site.configure({"input_topic": f"{site.name}.events"})
    with pytest.raises(SettingsError, match="own output"):
        ensure(site)
