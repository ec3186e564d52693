"""A broker behind a loopback TCP proxy, through which every client has to go."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tools.broker import HOST, Broker, free_port


class Proxy:
    def __init__(self, broker: Broker, port: int) -> None:
        self.broker = broker
        self.servers = f"{HOST}:{port}"
        #: While set, requests reach the broker and take effect, but no client hears of it.
        self.losing_replies = False
        self._links: set[asyncio.StreamWriter] = set()

    def cut(self) -> None:
        """Break every open connection. New ones work."""
        self.losing_replies = False
        for link in self._links:
            link.transport.abort()

    async def close(self) -> None:
        while self._links:
            self.cut()
            await asyncio.sleep(0.1)

    async def serve(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            replies, broker = await asyncio.open_connection(HOST, self.broker.port)
            await asyncio.gather(
                self._copy(requests, broker, is_reply=False),
                self._copy(replies, client, is_reply=True),
            )
        client.close()

    async def _copy(
        self, source: asyncio.StreamReader, target: asyncio.StreamWriter, is_reply: bool
    ) -> None:
        self._links.add(target)
        try:
            with suppress(OSError):
                while data := await source.read(1 << 16):
                    if not (is_reply and self.losing_replies):
                        target.write(data)
                        await target.drain()
        finally:
            self._links.remove(target)
            target.close()


@asynccontextmanager
async def proxied_broker(folder: Path) -> AsyncIterator[Proxy]:
    port = free_port()
    with Broker(
        folder, properties={"advertised.listeners": f"PLAINTEXT://{HOST}:{port}"}
    ) as broker:
        proxy = Proxy(broker, port)
        async with await asyncio.start_server(proxy.serve, HOST, port):
            try:
                yield proxy
            finally:
                await proxy.close()
