"""What the manual shows is true."""

import asyncio
import doctest
import json
import re
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from tdtstream.api import detection, pipeline
from tools.rig import Rig

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_python_examples_run():
    for result in (
        doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False),
        doctest.testmod(detection),
        doctest.testmod(pipeline),
    ):
        assert result.attempted
        assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    _, table = (ROOT / "README.md").read_text(encoding="utf-8").split("## Manual")
    listed = set(re.findall(r"\(docs/(\w+\.md)\)", table))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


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
            lines = [(await consumer.stdout.readline()).decode() for _ in confirmed]
        finally:
            consumer.kill()
            await consumer.wait()
    printed = [json.loads(line) for line in lines]
    assert len(printed) > 20
    assert "土砂崩れ" in "".join(lines)
    assert printed == [[event["time"], event["size"], event["headline"]] for event in confirmed]
