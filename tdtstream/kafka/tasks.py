"""Running coroutines side by side."""

import asyncio
from collections.abc import Awaitable, Collection
from typing import Any


async def race(*work: Awaitable[Any]) -> None:
    """Run until one ends, and cancel the rest. Unlike a task group, it raises the bare error."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel(tasks)
    for task in done:
        task.result()


async def cancel(tasks: Collection[asyncio.Future[Any]]) -> None:
    """Return once they have all cleaned up."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
