"""A deployment's names in Kafka, and the Kafka topics that it needs."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from tdtstream.errors import SettingsError
from tdtstream.kafka.client.admin import TopicError, TopicFacts, describe_topics
from tdtstream.kafka.client.connections import MAX_RECORD_BYTES, closing, start_admin
from tdtstream.kafka.client.failures import AccessError, deadline
from tdtstream.settings import Settings
from tdtstream.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

_DAY_MS = 86_400_000
_LEAST_RECORD_BYTES = 1_000_000


class Names:
    """Everything but the input starts with the deployment's name and a dot, for one prefix ACL."""

    def __init__(self, settings: Settings) -> None:
        self.prefix = f"{settings.name}."
        self.articles = settings.kafka.input_topic
        self.analysed = f"{self.prefix}analysed"
        self.events = f"{self.prefix}events"
        self.dead_letters = f"{self.prefix}dead-letters"
        self.journal = f"{self.prefix}journal"
        self.snapshots = f"{self.prefix}snapshots"

    def group(self, purpose: str) -> str:
        return f"{self.prefix}{purpose}"

    def transactional_id(self, purpose: str, partition: int) -> str:
        return f"{self.prefix}{purpose}.{partition}"


@dataclass(frozen=True)
class TopicPlan:
    """How a Kafka topic is created. One that was made beforehand must agree with `required`."""

    required: Mapping[str, str] = field(default_factory=dict)
    preferred: Mapping[str, str] = field(default_factory=dict)


def plan_topics(names: Names) -> dict[str, TopicPlan]:
    # Records are keyed by stream, so compaction would keep only the last one of each.
    whole = {"cleanup.policy": "delete"}
    roomy = {"max.message.bytes": str(MAX_RECORD_BYTES)}

    def kept_for(days: int) -> TopicPlan:
        return TopicPlan(whole, roomy | {"retention.ms": str(days * _DAY_MS)})

    # The detector trims these itself. Retention could delete the only copy of its state.
    state = TopicPlan(
        whole | {"retention.ms": "-1", "retention.bytes": "-1"},
        roomy | {"segment.bytes": str(64 << 20), "segment.ms": str(_DAY_MS)},
    )
    own = {
        names.analysed: kept_for(7),
        names.journal: state,
        names.snapshots: state,
        names.events: kept_for(30),
        names.dead_letters: kept_for(30),
    }
    if names.articles in own:
        raise SettingsError(f"kafka.input_topic: {names.articles} is this deployment's own output")
    return {names.articles: TopicPlan(preferred=roomy), **own}


async def ensure_topics(
    settings: Settings, only: Collection[str] | None = None
) -> dict[str, TopicFacts]:
    """Create the deployment's Kafka topics where they are missing, and refuse unsafe ones."""
    kafka, names = settings.kafka, Names(settings)
    plans = {name: plan for name, plan in plan_topics(names).items() if not only or name in only}
    async with closing(await start_admin(kafka)) as admin:
        found = await describe_topics(admin, kafka, plans)
        if missing := [name for name in plans if name not in found]:
            for name in missing:
                partitions = _partitions_for(name, names, found) or kafka.partitions
                await create_topic(admin, kafka, name, plans[name], partitions)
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
    return faults


def _aligned(names: Names) -> tuple[str, ...]:
    """A detector owns the partition of the same number in each of these."""
    return names.analysed, names.journal, names.snapshots


def _partitions_for(name: str, names: Names, found: Mapping[str, TopicFacts]) -> int | None:
    """The number of partitions that a new Kafka topic must have, whatever the settings say."""
    if name in _aligned(names):
        return next((found[other].partitions for other in _aligned(names) if other in found), None)
    return 1 if name == names.dead_letters else None


async def create_topic(
    admin: AIOKafkaAdminClient,
    settings: KafkaSettings,
    name: str,
    plan: TopicPlan,
    partitions: int,
    *,
    dry_run: bool = False,
) -> None:
    # The controller is asked, since counting brokers would miss any that are down just now.
    for replicas in [settings.replication_factor] if settings.replication_factor else [3, 2, 1]:
        in_sync = {"min.insync.replicas": "2" if replicas >= 3 else "1"}
        config = {**plan.preferred, **plan.required, **in_sync}
        async with deadline(settings, f"create the Kafka topic {name}"):
            response = await admin.create_topics(
                [NewTopic(name, partitions, replicas, topic_configs=config)], validate_only=dry_run
            )
        ((_, code, message),) = response.topic_errors
        outcome = errors.for_code(code)
        if outcome is not errors.InvalidReplicationFactorError:
            break

    if outcome is errors.NoError:
        if not dry_run:
            log.info("created the Kafka topic %s with replication factor %d", name, replicas)
    elif outcome is errors.TopicAuthorizationFailedError:
        needs = ", ".join(f"{key}={value}" for key, value in plan.required.items())
        raise AccessError(
            f"the Kafka topic {name} is missing or hidden by ACLs, and this client may not"
            f" create it: allow Describe on it, or create it{f' with {needs}' if needs else ''}"
        )
    elif outcome is not errors.TopicAlreadyExistsError:  # Another process was quicker.
        raise TopicError(f"cannot create the Kafka topic {name}: {message or outcome.__name__}")
