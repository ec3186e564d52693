"""The process behind `tdtstream run`: its Kafka roles, joined to the HTTP server and to signals."""

import asyncio
import gc
import logging
import signal
from collections.abc import Collection
from contextlib import AsyncExitStack
from typing import Any

from aiokafka.errors import KafkaError

from tdtstream.cli.commands.run import exits
from tdtstream.cli.commands.run.logs import log_as_json
from tdtstream.errors import TdtstreamError
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.lag import LagMonitor
from tdtstream.kafka.deployment.tuning import DEFAULT_TUNING, Tuning
from tdtstream.kafka.roles.analyser.origin import ensure_origin
from tdtstream.kafka.roles.analyser.role import AnalyserRole
from tdtstream.kafka.roles.detector.role import DetectorRole
from tdtstream.kafka.roles.viewer import ViewerRole, events_origin, send_command
from tdtstream.kafka.roles.watches import WatchReader
from tdtstream.kafka.state.backup import Backup
from tdtstream.kafka.state.journal import check_layout
from tdtstream.kafka.tasks import race
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand
from tdtstream.records.reports import Candidate
from tdtstream.settings import Settings
from tdtstream.steps.pool import AnalyserPool
from tdtstream.watching.catalogue import Catalogue
from tdtstream.web.process import Lag
from tdtstream.web.server import serve
from tdtstream.web.store import ReadModel

log = logging.getLogger(__name__)


class Daemon:
    """What the server may ask of this process: `tdtstream.web.process.Process`."""

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self.monitor = LagMonitor(deployment)
        self.analyser: AnalyserRole | None = None
        self.detector: DetectorRole | None = None
        self.viewer: ViewerRole | None = None
        self.watches = Catalogue()

    async def run(self) -> None:
        reader = WatchReader(self.deployment, self.watches) if self.viewer else None
        parts = (self.monitor, self.analyser, self.detector, self.viewer, reader)
        await race(*(part.run() for part in parts if part))

    def is_alive(self) -> bool:
        return self.deployment.health.is_alive()

    def unready_reasons(self) -> list[str]:
        return self.deployment.health.unready_reasons()

    def silent_seconds(self) -> float:
        return self.monitor.silent_for()

    def lag(self) -> Lag:
        return Lag(**self.monitor.totals, viewer=self.viewer.lag if self.viewer else None)

    async def submit(self, command: AnyCommand) -> None:
        await send_command(self.deployment, command)

    async def explain(self, article: Analysed) -> list[Candidate] | None:
        return await self.detector.explain(article) if self.detector else None

    async def match(self, article: Analysed) -> list[str] | None:
        return await self.detector.match(article) if self.detector else None


def run_daemon(
    settings: Settings,
    roles: Collection[str],
    backup: Backup | None,
    tuning: Tuning = DEFAULT_TUNING,
) -> None:
    """Return at a signal to stop. Raise at a fault that needs a person."""
    log_as_json()
    exits.report_crashes()
    # Records come and go by the thousand and form no cycles, so most collections would be waste.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        asyncio.run(_until_signalled(settings, roles, backup, tuning))
    except TdtstreamError:
        raise
    except BaseException:  # Also a library's own `sys.exit`, and a stray cancellation.
        log.critical("stopping at an unexpected error", exc_info=True)
        raise SystemExit(1) from None
    log.info("stopped")


async def _until_signalled(
    settings: Settings, roles: Collection[str], backup: Backup | None, tuning: Tuning
) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in exits.STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            loop.add_signal_handler(number, stop.set)
    # Unhandled, the signal that resumes an analyser would end any other process.
    loop.add_signal_handler(exits.RESUME_SIGNAL, lambda: None)
    exits.release_signals()
    loop.set_exception_handler(_log_unless_kafka)

    async def wait_for_stop() -> None:
        await stop.wait()
        log.info("stopping")
        exits.exit_within(tuning.stop_seconds, None)

    try:
        await race(_serve(settings, roles, backup, tuning), wait_for_stop())
    except Exception as error:
        exits.exit_within(tuning.stop_seconds, error)
        raise


async def _serve(
    settings: Settings, roles: Collection[str], backup: Backup | None, tuning: Tuning
) -> None:
    loop = asyncio.get_running_loop()
    async with AsyncExitStack() as stack:
        # First, so that the workers start while Kafka is checked.
        pool = stack.enter_context(AnalyserPool(settings)) if "analyser" in roles else None
        # A failure of the checks before the roles run ends the process. Later ones are ridden out.
        deployment = await Deployment.connect(settings, tuning)
        await check_layout(deployment)
        daemon, model = Daemon(deployment), None
        seed, position = backup or (None, None)
        if pool or position:
            start = await ensure_origin(deployment, position)
        if pool:
            daemon.analyser = AnalyserRole(deployment, start, pool)
            loop.add_signal_handler(exits.RESUME_SIGNAL, daemon.analyser.resume)
        if "detector" in roles:
            daemon.detector = DetectorRole(deployment, daemon.monitor, seed)
        if "viewer" in roles:
            origin = await events_origin(deployment)
            model = await stack.enter_async_context(ReadModel.open(settings.viewer, origin))
            daemon.viewer = ViewerRole(deployment, model)
        registry = deployment.metrics.registry
        url = await stack.enter_async_context(serve(settings, daemon, registry, model))
        log.info("serving %s", url, extra={"deployment": settings.name, "roles": sorted(roles)})
        await daemon.run()


def _log_unless_kafka(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A dropped client leaves failed futures and callbacks, whose cause is already reported."""
    failure, message = context.get("exception"), context["message"]
    if not isinstance(failure, KafkaError) and "aiokafka" not in message.lower():
        loop.default_exception_handler(context)
