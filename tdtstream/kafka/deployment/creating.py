"""Creates a Kafka topic as safely as the cluster allows."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tdtstream.kafka.client.admin import TopicError
from tdtstream.kafka.client.failures import AccessError, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.settings.kafka import KafkaSettings

log = logging.getLogger(__name__)

_MOST_REPLICAS = 3
_REFUSED_SETTING = (errors.InvalidConfigurationError, errors.PolicyViolationError)
#: Some managed clusters choose these settings themselves. Each try leaves more of them out.
_LEFT_OUT = ((), ("segment.",), ("segment.", "min.insync.replicas"))


@dataclass(frozen=True)
class TopicPlan:
    """How a Kafka topic is created. One that was made beforehand must agree with `required`."""

    required: Mapping[str, str] = field(default_factory=dict)
    preferred: Mapping[str, str] = field(default_factory=dict)


async def create_topic(
    admin: AIOKafkaAdminClient,
    settings: KafkaSettings,
    name: str,
    plan: TopicPlan,
    partitions: int,
    *,
    dry_run: bool = False,
) -> None:
    async with deadline(settings, f"create the Kafka topic {name}"):
        replicas = settings.replication_factor or _MOST_REPLICAS
        # The controller is asked, since counting brokers would miss any that are down just now.
        while True:
            outcome, message = await _try(admin, name, plan, partitions, replicas, dry_run)
            if outcome is not errors.InvalidReplicationFactorError or settings.replication_factor:
                break
            if replicas <= await _least_brokers(admin):
                raise TopicError(
                    f"cannot create the Kafka topic {name} with {replicas} replicas, since a broker"
                    " is down: start it, or accept fewer for good with kafka.replication_factor"
                )
            replicas -= 1

    if outcome is errors.NoError:
        if not dry_run:
            log.info("created the Kafka topic %s with replication factor %d", name, replicas)
    elif outcome is errors.TopicAuthorizationFailedError:
        needs = "".join(f", {key}={value}" for key, value in plan.required.items())
        raise AccessError(
            f"the Kafka topic {name} is missing or hidden by ACLs, and this client may not"
            f" create it: allow Describe on it, or create it with {partitions} partition(s){needs}"
        )
    elif outcome is not errors.TopicAlreadyExistsError:  # Another process was quicker.
        raise TopicError(f"cannot create the Kafka topic {name}: {message or outcome.__name__}")


async def _try(
    admin: AIOKafkaAdminClient,
    name: str,
    plan: TopicPlan,
    partitions: int,
    replicas: int,
    dry_run: bool,
) -> tuple[Any, str | None]:
    """Kafka's answer, as a class of error and a message."""
    wanted = {**plan.preferred, "min.insync.replicas": "2" if replicas >= _MOST_REPLICAS else "1"}
    for prefixes in _LEFT_OUT:
        config = {key: value for key, value in wanted.items() if not key.startswith(prefixes)}
        topic = NewTopic(name, partitions, replicas, topic_configs=config | dict(plan.required))
        response = await admin.create_topics([topic], validate_only=dry_run)
        ((_, code, message),) = response.topic_errors
        if errors.for_code(code) not in _REFUSED_SETTING:
            break
    if not code and not dry_run and (left_out := sorted(wanted.keys() - config.keys())):
        log.warning("the cluster chooses %s of %s itself", ", ".join(left_out), name)
    return errors.for_code(code), message


async def _least_brokers(admin: AIOKafkaAdminClient) -> int:
    """How many brokers the cluster is known to have. With ZooKeeper, it lists only live ones."""
    holders = {
        broker
        for topic in await admin.describe_topics()
        for partition in topic["partitions"]
        for broker in partition["replicas"]
    }
    # No transaction can run on fewer than this. Without the right to ask, there is no entry.
    asked = {"transaction.state.log.replication.factor": None}
    broker = str(link_of(admin).get_random_node())
    (reply,) = await admin.describe_configs(
        [ConfigResource(ConfigResourceType.BROKER, broker, asked)]
    )
    factors = [int(value) for *_, entries in reply.resources for _, value, *_ in entries]
    return max(1, len(holders), *factors)
