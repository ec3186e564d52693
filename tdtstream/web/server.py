"""One port for metrics, health checks and, in a viewer, the API and dashboard."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from ipaddress import ip_address

import uvicorn
from prometheus_client import CollectorRegistry

from tdtstream.errors import SettingsError
from tdtstream.settings import Settings
from tdtstream.settings.http import HttpSettings
from tdtstream.web.app import create_app
from tdtstream.web.context import Context
from tdtstream.web.guard import Guard
from tdtstream.web.process import Process
from tdtstream.web.store import ReadModel

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    settings: Settings,
    process: Process,
    registry: CollectorRegistry,
    model: ReadModel | None = None,
) -> AsyncIterator[str]:
    """Serve on the running loop until the block ends, and yield the address for a browser.

    Raises `SettingsError` if the address cannot be had. Signals are left to the caller.
    """
    http = settings.http
    with _listen(http) as listener, Context(settings, process, model) as context:
        host, port = listener.getsockname()[:2]
        on_loopback = ip_address(host).is_loopback
        if model is not None and not (on_loopback or http.read_token or http.edit_token):
            log.warning(
                "the API and dashboard are locked: on %s they need http.read_token or "
                "http.edit_token",
                http.host,
            )
        server = _Server(
            uvicorn.Config(
                Guard(create_app(context, registry), http, on_loopback),
                lifespan="off",
                ws="none",
                log_config=None,
                log_level="warning",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                # Longer than clients and proxies keep a connection, so that they close it first.
                timeout_keep_alive=120,
            )
        )
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield _address(host, port)
        finally:
            server.should_exit = True
            await serving


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Live streams never end by themselves, and a stalled one cannot even be told to.
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def _listen(http: HttpSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        address = socket.getaddrinfo(http.host, http.port, family, socket.SOCK_STREAM)[0][4]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SettingsError(
            f"cannot listen on {http.host}:{http.port}: {cause}; set http.host or http.port"
        ) from error
    # Accepted sockets inherit this. Without it, each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
