"""One daemon, seen as an operator sees it: through its log, its port and signals."""

import asyncio
import json
import multiprocessing
import os
import signal
import subprocess
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tools.rig.launcher import launch

#: Generous, since a first start compiles kernels and the machine may be busy.
PATIENCE_SECONDS = 240


async def until(condition: Callable[[], Any], what: str) -> Any:
    """Poll `condition`, plain or async, and return its first true value."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up:
        answer = condition()
        value = await answer if isinstance(answer, Awaitable) else answer
        if value:
            return value
        await asyncio.sleep(0.1)
    raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")


class _Fork:
    """A launcher's process, with the methods of `subprocess.Popen`."""

    def __init__(self, arguments: list[str], folder: Path, environment: dict[str, str]) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tools.rig.preload"])
        self._process = context.Process(target=launch, args=(arguments, folder, environment))
        self._process.start()
        self.pid = self._process.pid or 0

    def poll(self) -> int | None:
        return self._process.exitcode

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self) -> None:
        self._process.join()


class Process:
    def __init__(
        self,
        arguments: list[str],
        folder: Path,
        port: int,
        http: httpx.AsyncClient,
        python: Path | None,
    ) -> None:
        """Without `python`, it is forked through `tools.rig.launcher`."""
        self.folder = folder
        self.url = f"http://127.0.0.1:{port}"
        self._http = http
        self._log = folder / "log"
        environment = {key: value for key, value in os.environ.items() if "TDTSTREAM" not in key}
        environment["TMPDIR"] = str(folder)  # A killed process cannot remove its own files.
        with self._log.open("wb") as log:
            command = [str(python), "-m", "tdtstream", *arguments]
            self._child = (
                _Fork(arguments, folder, environment)
                if python is None
                else subprocess.Popen(command, cwd=folder, env=environment, stderr=log)
            )

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def output(self) -> str:
        return self._log.read_text()

    def logged(self, words: str) -> list[dict[str, Any]]:
        lines = self.output.split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{") and words in line]

    @property
    def pid(self) -> int:
        return self._child.pid

    def workers(self) -> list[int]:
        """The ids of its worker processes, which are the children of the pool's template."""
        return [worker for template in _children(self.pid) for worker in _children(template)]

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def kill(self) -> None:
        self._child.send_signal(signal.SIGKILL)
        self._child.wait()

    async def stop(self) -> int:
        self.signal(signal.SIGTERM)
        return await self.ended()

    async def ended(self) -> int:
        await until(lambda: not self.running, f"the end of {self.folder}")
        return self._child.poll() or 0

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        async def attempt() -> httpx.Response | None:
            self.require_running()
            try:
                return await self._http.request(method, self.url + path, **options)
            except httpx.ConnectError:
                return None

        return await until(attempt, f"an answer from {self.folder}")

    async def status(self, path: str) -> int:
        return (await self.request("GET", path)).status_code

    async def ready(self) -> None:
        async def is_ready() -> bool:
            return await self.status("/readyz") == 200

        await until(is_ready, f"readiness of {self.folder}")

    async def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have these labels."""
        text = (await self.request("GET", "/metrics")).text
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == f"tdtstream_{name}" and labels.items() <= sample.labels.items()
        )

    async def reaches(self, name: str, least: float, **labels: str) -> None:
        async def is_reached() -> bool:
            return await self.metric(name, **labels) >= least

        await until(is_reached, f"{name} {labels} to reach {least} in {self.folder}")

    async def says(self, words: str) -> dict[str, Any]:
        def said() -> list[dict[str, Any]]:
            if not (entries := self.logged(words)):
                self.require_running()
            return entries

        return (await until(said, f"{words!r} from {self.folder}"))[-1]

    def require_running(self) -> None:
        if not self.running:
            # The status is all that there is to go by after a SIGKILL, as for lack of memory.
            ending = f"{self.folder} has ended with status {self._child.poll()}"
            raise ChildProcessError(f"{ending}:\n{self.output[-3000:]}")


def _children(pid: int) -> list[int]:
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True)
    return [int(child) for child in listing.stdout.split()]
