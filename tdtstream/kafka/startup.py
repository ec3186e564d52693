"""What is checked before any role starts. A failure here ends the process, unlike a later one."""

from tdtstream.kafka.deployment import Deployment
from tdtstream.kafka.health import Health
from tdtstream.kafka.journal import check_layout
from tdtstream.kafka.topics import Names, ensure_topics
from tdtstream.metrics import Metrics
from tdtstream.settings import Settings


async def connect(settings: Settings) -> Deployment:
    """Check the deployment's Kafka topics, and create those that are missing."""
    topics = await ensure_topics(settings)
    deployment = Deployment(settings, Names(settings), topics, Metrics(), Health())
    deployment.metrics.ready.set_function(lambda: not deployment.health.unready_reasons())
    await check_layout(deployment)
    return deployment
