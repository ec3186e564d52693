"""One daemon, seen as an operator sees it: through its log, its port and signals."""

import asyncio
import inspect
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import httpx
from prometheus_client.parser import text_string_to_metric_families

#: Generous, since a first start compiles kernels and the machine may be busy.
PATIENCE_SECONDS = 240


async def until(condition: Callable[[], Any], what: str) -> Any:
    """Poll `condition`, plain or async, and return its first true value."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        await asyncio.sleep(0.1)
    raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")


class Process:
    def __init__(
        self, command: Sequence[str], folder: Path, port: int, http: httpx.AsyncClient
    ) -> None:
        self.folder = folder
        self.url = f"http://127.0.0.1:{port}"
        self._http = http
        self._log = folder / "log"
        # A killed process cannot remove its own temporary files.
        environment = {key: value for key, value in os.environ.items() if "TDTSTREAM" not in key}
        environment |= {"TMPDIR": str(folder), "PYTHONPATH": str(Path(__file__).parents[2])}
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(command, cwd=folder, env=environment, stderr=log)

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def suspended(self) -> bool:
        flags = os.WSTOPPED | os.WNOHANG | os.WNOWAIT
        return self.running and os.waitid(os.P_PID, self._child.pid, flags | os.WEXITED) is not None

    @property
    def output(self) -> str:
        return self._log.read_text()

    def logged(self, words: str) -> list[dict[str, Any]]:
        lines = self.output.split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{") and words in line]

    def workers(self) -> list[int]:
        """The ids of its child processes."""
        listing = subprocess.run(["pgrep", "-P", str(self._child.pid)], capture_output=True)
        return [int(pid) for pid in listing.stdout.split()]

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    async def stop(self) -> int:
        self.signal(signal.SIGTERM)
        return await self.ended()

    async def ended(self) -> int:
        await until(lambda: not self.running, f"the end of {self.folder}")
        return self._child.returncode

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        async def attempt() -> httpx.Response | None:
            self._require_running()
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
                self._require_running()
            return entries

        return (await until(said, f"{words!r} from {self.folder}"))[-1]

    def _require_running(self) -> None:
        if not self.running:
            raise ChildProcessError(f"{self.folder} has ended:\n{self.output[-3000:]}")
