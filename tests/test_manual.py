"""What the manual shows is true."""

import asyncio
import doctest
import json
import re
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from benchmarks.rig import Rig
from tdtstream import api

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_python_examples_run():
    for result in (
        doctest.testfile(str(ROOT / "docs/consuming.md"), module_relative=False),
        doctest.testmod(api),
    ):
        assert result.attempted
        assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.kafka
async def test_the_example_consumer_prints_the_confirmed_stories(kafka_servers, tmp_path):
    news = files("tdtstream").joinpath("sample/news.jsonl").read_bytes().splitlines()
    async with Rig(kafka_servers, tmp_path) as rig:
        await rig.send(news)
        rig.start("analyser", "detector")
        await rig.drained()
        confirmed = [event for event in await rig.events() if event["type"] == "topic.confirmed"]
        consumer = await asyncio.create_subprocess_exec(
            *(sys.executable, ROOT / "docs/examples/consumer.py", kafka_servers, rig.names.events),
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            printed = [json.loads(await consumer.stdout.readline()) for _ in confirmed]
        finally:
            consumer.kill()
            await consumer.wait()
    assert len(printed) > 20
    assert printed == [[event["time"], event["size"], event["headline"]] for event in confirmed]
