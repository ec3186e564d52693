"""Every use of aiokafka's private names. Read it before raising the bound in pyproject.toml."""

import asyncio
from typing import Any

from aiokafka import AIOKafkaClient, AIOKafkaProducer


def link_of(client: Any) -> AIOKafkaClient:
    """The connections of a producer, a consumer or an admin client, which take any request."""
    return client.client if isinstance(client, AIOKafkaProducer) else client._client


def producer_id_of(producer: AIOKafkaProducer) -> int:
    return int(producer._txn_manager.producer_id)


def versions_of(request: Any) -> set[int]:
    """The versions in which aiokafka can send a class of request."""
    return {version.API_VERSION for version in request._CLASSES}


def works_for(task: asyncio.Task[Any], link: AIOKafkaClient) -> bool:
    """Whether `task` runs a method of one of a client's parts. aiokafka keeps no list of them."""
    frame = getattr(task.get_coro(), "cr_frame", None)
    if frame is None or not frame.f_globals["__name__"].startswith("aiokafka."):
        return False
    parts = getattr(frame.f_locals.get("self"), "__dict__", {}).values()
    return any(part is link or part is link.cluster for part in parts)
