"""Brokers behind loopback TCP proxies, through which every client has to go."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from tools.broker import HOST, REPLICATED, Broker, Node, free_port, plan_cluster, start_together

Rewrite = Callable[[bytes], bytes]


class Proxy:
    def __init__(self, folder: Path, node: Node, properties: dict[str, str]) -> None:
        self.port, internal = free_port(), f"INTERNAL://{HOST}:{free_port()}"
        self.servers = f"{HOST}:{self.port}"
        listeners = {
            "advertised.listeners": f"PLAINTEXT://{self.servers},{internal}",
            "inter.broker.listener.name": "INTERNAL",
            "listener.security.protocol.map": (
                "PLAINTEXT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT"
            ),
        }
        self.broker = Broker(folder, None, properties | listeners, [internal], node=node)
        #: While set, requests reach the broker and take effect, but no client hears of it.
        self.losing_replies = False
        #: By API key, changes to whole messages, with which the broker passes for another kind.
        self.requests: dict[int, Rewrite] = {}
        self.replies: dict[int, Rewrite] = {}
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
        keys: dict[bytes, int] = {}  # By correlation id.

        def pass_request(message: bytes) -> bytes:
            key = keys[message[4:8]] = int.from_bytes(message[:2])
            return self.requests.get(key, bytes)(message)

        def pass_reply(message: bytes) -> bytes:
            rewrite = self.replies.get(keys.pop(message[:4]), bytes)
            return b"" if self.losing_replies else rewrite(message)

        with suppress(OSError):
            replies, broker = await asyncio.open_connection(HOST, self.broker.port)
            await asyncio.gather(
                self._copy(requests, broker, pass_request), self._copy(replies, client, pass_reply)
            )
        client.close()

    async def _copy(
        self, source: asyncio.StreamReader, target: asyncio.StreamWriter, rewrite: Rewrite
    ) -> None:
        self._links.add(target)
        try:
            with suppress(OSError, asyncio.IncompleteReadError):
                while True:
                    size = int.from_bytes(await source.readexactly(4))
                    if message := rewrite(await source.readexactly(size)):
                        target.write(len(message).to_bytes(4) + message)
                        await target.drain()
        finally:
            self._links.remove(target)
            target.close()


@asynccontextmanager
async def proxied_cluster(folder: Path, size: int = 1) -> AsyncIterator[list[Proxy]]:
    """With three or more brokers, Kafka's own topics have three replicas."""
    properties = REPLICATED if size >= 3 else {}
    proxies = [
        Proxy(folder / f"broker-{node.id}", node, properties) for node in plan_cluster(size, size)
    ]
    async with AsyncExitStack() as stack:
        for proxy in proxies:
            stack.callback(proxy.broker.kill)
            server = await asyncio.start_server(proxy.serve, HOST, proxy.port)
            await stack.enter_async_context(server)
            stack.push_async_callback(proxy.close)
        await asyncio.to_thread(start_together, [proxy.broker for proxy in proxies])
        yield proxies
