"""A deployment's names in Kafka, and the Kafka topics that it needs."""

import asyncio
from collections.abc import Collection, Mapping

from tdtstream.errors import SettingsError
from tdtstream.kafka.client.admin import TopicError, TopicFacts, describe_topics
from tdtstream.kafka.client.connections import MAX_RECORD_BYTES, closing, start_admin
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.deployment.creating import TopicPlan, create_topic
from tdtstream.settings import Settings

#: The register's two partitions. The charter has one to itself, so that it is quick to read.
CHARTER_PARTITION, BOOKMARK_PARTITION = 0, 1

_REGISTER_PARTITIONS = 2
_DAY_MS = 86_400_000
_LEAST_RECORD_BYTES = 1_000_000


class Names:
    """Everything but the input starts with the deployment's name and a dot, for one prefix ACL."""

    def __init__(self, settings: Settings) -> None:
        self.prefix = f"{settings.name}."
        self.articles = settings.kafka.input_topic
        self.analysed = f"{self.prefix}analysed"
        self.events = f"{self.prefix}events"
        self.topics = f"{self.prefix}topics"
        self.watches = f"{self.prefix}watches"
        self.removals = f"{self.prefix}removals"
        self.dead_letters = f"{self.prefix}dead-letters"
        self.journal = f"{self.prefix}journal"
        self.snapshots = f"{self.prefix}snapshots"
        self.register = f"{self.prefix}register"
        #: The outputs in which each key must stay on its partition, though partitions are added.
        self.keyed = (self.events,)

    def group(self, purpose: str) -> str:
        return f"{self.prefix}{purpose}"

    def transactional_id(self, purpose: str, partition: int) -> str:
        return f"{self.prefix}{purpose}.{partition}"


def plan_topics(names: Names) -> dict[str, TopicPlan]:
    # Records are keyed by stream, so compaction would keep only the last one of each.
    whole = {"cleanup.policy": "delete"}
    roomy = {"max.message.bytes": str(MAX_RECORD_BYTES)}

    def kept_for(days: int) -> TopicPlan:
        return TopicPlan(whole, roomy | {"retention.ms": str(days * _DAY_MS)})

    for_ever = whole | {"retention.ms": "-1", "retention.bytes": "-1"}
    # The detector trims these itself. Retention could delete the only copy of its state.
    state = TopicPlan(
        for_ever, roomy | {"segment.bytes": str(64 << 20), "segment.ms": str(_DAY_MS)}
    )
    # Compacted daily, so that the headline of a removed article does not linger.
    compacted = TopicPlan(
        {"cleanup.policy": "compact"},
        roomy
        | {"segment.bytes": str(64 << 20), "segment.ms": str(_DAY_MS)}
        | {"max.compaction.lag.ms": str(_DAY_MS)},
    )
    own = {
        names.analysed: kept_for(7),
        names.journal: state,
        names.snapshots: state,
        names.register: TopicPlan({"cleanup.policy": "compact"}, {"segment.bytes": str(16 << 20)}),
        names.events: kept_for(30),
        names.topics: compacted,
        names.watches: compacted,
        names.removals: TopicPlan(for_ever),
        names.dead_letters: kept_for(30),
    }
    if names.articles in own:
        raise SettingsError(f"kafka.input_topic: {names.articles} is this deployment's own output")
    return {names.articles: TopicPlan(preferred=roomy), **own}


async def ensure_topics(
    settings: Settings, only: Collection[str] | None = None, partitions: int | None = None
) -> dict[str, TopicFacts]:
    """Create the deployment's Kafka topics where they are missing, and refuse unsafe ones."""
    kafka, names = settings.kafka, Names(settings)
    plans = {name: plan for name, plan in plan_topics(names).items() if not only or name in only}
    async with closing(await start_admin(kafka)) as admin:
        found = await describe_topics(admin, kafka, plans)
        if missing := [name for name in plans if name not in found]:
            for name in missing:
                count = partitions or partitions_for(name, names, found) or kafka.partitions
                await create_topic(admin, kafka, name, plans[name], count)
            async with deadline(kafka, f"find the new Kafka topics {', '.join(missing)}"):
                while len(found := await describe_topics(admin, kafka, plans)) < len(plans):
                    await asyncio.sleep(0.1)
    if faults := find_faults(names, found):
        raise TopicError("; ".join(faults))
    return found


def find_faults(names: Names, found: Mapping[str, TopicFacts]) -> list[str]:
    """What is wrong with the Kafka topics that exist, each with its remedy."""
    plans = plan_topics(names)
    faults = [
        f"the Kafka topic {name} has {key}={facts.config[key]}, which would lose data:"
        f" set {key}={value}"
        for name, facts in found.items()
        for key, value in plans[name].required.items()
        if facts.config.get(key, value) != value
    ]
    faults += [
        f"the Kafka topic {name} has max.message.bytes={facts.max_record_bytes}, which would"
        f" refuse the daemon's batches: set it to {_LEAST_RECORD_BYTES} or more"
        for name, facts in found.items()
        if name != names.articles and facts.max_record_bytes < _LEAST_RECORD_BYTES
    ]
    counts = {name: found[name].partitions for name in _aligned(names) if name in found}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
        faults.append(f"these Kafka topics must have the same number of partitions: {listed}")
    if names.register in found and found[names.register].partitions < _REGISTER_PARTITIONS:
        faults.append(f"give the Kafka topic {names.register} {_REGISTER_PARTITIONS} partitions")
    return faults


def find_shortage(names: Names, found: Mapping[str, TopicFacts], detectors: int) -> str | None:
    """The remedy, if ``NAME.topics`` lacks a partition for each detector."""
    if names.topics in found and found[names.topics].partitions < detectors:
        return f"give the Kafka topic {names.topics} {detectors} partitions, one for each detector"
    return None


def _aligned(names: Names) -> tuple[str, ...]:
    """A detector owns the partition of the same number in each of these."""
    return names.analysed, names.journal, names.snapshots


def partitions_for(name: str, names: Names, found: Mapping[str, TopicFacts]) -> int | None:
    """The number of partitions that a new Kafka topic must have, whatever the settings say."""
    if name in (*_aligned(names), names.topics):
        return next((found[other].partitions for other in _aligned(names) if other in found), None)
    if name in (names.dead_letters, names.watches, names.removals):
        return 1
    return _REGISTER_PARTITIONS if name == names.register else None
