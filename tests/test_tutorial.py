"""The commands of docs/tutorial.md run, and print what the page shows."""

import asyncio
import os
import re
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tools.rig import Rig, until

ROOT = Path(__file__).parents[1]
#: The rig stands in for the broker and the daemon, and `demo` has tests of its own.
SERVERS = ("make broker", "tdtstream run", "tdtstream demo")
#: The page reads the event stream until Ctrl-C.
PRELUDE = 'set -eo pipefail; curl() { command curl --max-time 2 "$@" || (($? == 28)); }'


def steps(page):
    """Each script, with what it prints. That is ``None`` where the page does not show it."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "console":
            script, _, shown = block.removeprefix("$ ").partition("\n")
            yield script, shown
        else:
            lines = (line for line in block.splitlines() if not line.startswith(SERVERS))
            yield "\n".join(lines), None


def agrees(printed, shown):
    """In the page, three dots stand for anything on a line."""
    pieces = re.split(r",? ?\.\.\.,? ?", shown.strip())
    return re.fullmatch(".*".join(map(re.escape, pieces)), printed)


@pytest.fixture
def feeds():
    handler = partial(SimpleHTTPRequestHandler, directory=ROOT / "docs/examples")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.kafka
@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="install curl and jq")
async def test_the_tutorial_shows_what_its_commands_print(kafka_servers, feeds, tmp_path):
    async def has_every_event():
        status = (await daemon.request("GET", "/api/status")).json()
        return status["events"] == len(await rig.events())

    async def run(script):
        shell = await asyncio.create_subprocess_exec(
            *("bash", "-c", f"{PRELUDE}\n{script}"),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            cwd=tmp_path,
            env=environment,
        )
        printed = (await shell.communicate())[0].decode().strip()
        assert shell.returncode == 0, f"{script}\n{printed}"
        return printed

    shutil.copytree(ROOT / "tdtstream/sample", tmp_path / "tdtstream/sample")
    async with Rig(kafka_servers, tmp_path) as rig:
        daemon = rig.start()
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
            "TDTSTREAM_NAME": rig.settings.name,
            "TDTSTREAM_KAFKA__BOOTSTRAP_SERVERS": kafka_servers,
            "TDTSTREAM_KAFKA__INPUT_TOPIC": rig.names.articles,
            "TDTSTREAM_HTTP__PORT": daemon.url.rpartition(":")[2],
        }
        page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
        page = page.replace("http://127.0.0.1:8080", daemon.url)
        page = page.replace("http://127.0.0.1:8000", feeds)
        page = page.replace("records to articles", f"records to {rig.names.articles}")
        await daemon.ready()

        for script, shown in steps(page):
            printed = await run(script)
            assert shown is None or agrees(printed, shown), f"{script}\n{printed}"
            if script.startswith("tdtstream send"):
                await rig.drained()
                await until(has_every_event, "the viewer to store every event")

    assert "Corrandel" in (tmp_path / "corrandel.atom").read_text(encoding="utf-8")
