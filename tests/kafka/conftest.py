import json
from contextlib import AsyncExitStack
from importlib.resources import files

import pytest

from tools.rig import Rig


@pytest.fixture(scope="session")
def news():
    lines = files("tdtstream").joinpath("sample/news.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
async def make_rig(kafka_servers, tmp_path):
    async with AsyncExitStack() as stack:

        async def make(input_partitions=1, kafka=None, **sections):
            kafka = {"session_timeout_seconds": 3, **(kafka or {})}
            options = {"kafka": kafka, "input": {"workers": 1}, **sections}
            rig = Rig(kafka_servers, tmp_path, input_partitions, **options)
            return await stack.enter_async_context(rig)

        yield make


@pytest.fixture
async def rig(make_rig):
    return await make_rig()
