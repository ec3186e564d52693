import json
import os
import signal

import pytest

from tdtstream.errors import TdtstreamError
from tdtstream.records import wire
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.pool import AnalyserPool, handles

#: Python runs this as the template starts. It stands for a crash in a native library.
CRASH_ON_POISON = """
import os, pathlib
from tdtstream.steps.parsing import Parser

def parse(self, record, parse=Parser.parse):
    pathlib.Path(__file__).with_name("pids").write_text(f"{os.getpid()} {os.getppid()}")
    return os._exit(9) if b"poison" in record.value else parse(self, record)

Parser.parse = parse
"""


def records(*ids, **fields):
    return [InputRecord(json.dumps({"id": id, "title": "Fire"} | fields).encode()) for id in ids]


def outcomes(future):
    return [
        each.cause if isinstance(each, Rejection) else wire.decode(each.payload).id
        for each in future.result().results
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(CRASH_ON_POISON)
    return folder


@pytest.fixture(scope="module")
def pool(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        with AnalyserPool(Settings(input={"workers": 1})) as pool:
            pool.ready.result()
            yield pool


def pids(pool, folder):
    """The worker's process id, and the template's."""
    pool.submit(records("a")).result()
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def test_each_batch_gets_its_own_results_in_order(pool):
    futures = [pool.submit(records(f"{n}a", True, f"{n}b")) for n in range(20)]
    assert [outcomes(each) for each in futures] == [
        [f"{n}a", "bad_field", f"{n}b"] for n in range(20)
    ]


def test_what_a_worker_logs_reaches_the_parents_handlers(pool, caplog):
    pool.submit(records("a", published_at="teatime")).result()
    assert "teatime" in caplog.text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_workers_leave_stopping_to_their_parent(pool, folder, number):
    deaths = pool.deaths
    for pid in pids(pool, folder):
        os.kill(pid, number)
    assert outcomes(pool.submit(records("a"))) == ["a"]
    assert pool.deaths == deaths


@pytest.mark.parametrize("killed", [1, 2], ids=["worker", "worker and template"])
def test_a_killed_process_costs_no_record(pool, folder, killed):
    deaths = pool.deaths
    for pid in pids(pool, folder)[:killed]:
        os.kill(pid, signal.SIGKILL)
    assert outcomes(pool.submit(records("a"))) == ["a"]
    assert pool.deaths == deaths + killed


@pytest.mark.parametrize("words", [1, 500_000], ids=["no answer", "batch not taken"])
def test_a_worker_that_hangs_is_replaced(pool, folder, monkeypatch, words):
    os.kill(pids(pool, folder)[0], signal.SIGKILL)
    with monkeypatch.context() as patch:
        patch.setattr(handles, "PATIENCE_SECONDS", 1)
        worker, _ = pids(pool, folder)
    os.kill(worker, signal.SIGSTOP)
    future = pool.submit(records("a", unread="word " * words))
    future.result(timeout=30)
    assert outcomes(future) == ["a"]
    assert pids(pool, folder)[0] != worker


def test_a_record_that_kills_workers_is_the_only_one_rejected(pool):
    assert outcomes(pool.submit(records("a", "poison", "b"))) == ["a", "analysis_failed", "b"]


def test_a_bad_model_is_reported_and_blames_no_record(tmp_path):
    (model := tmp_path / "broken.model").write_text("not a model")
    with (
        AnalyserPool(Settings(tagger={"model": model})) as pool,
        pytest.raises(TdtstreamError, match=r"broken\.model"),
    ):
        pool.submit(records("a")).result()


def test_closing_fails_unfinished_batches():
    with AnalyserPool(Settings()) as pool:
        future = pool.submit(records("a"))
    with pytest.raises(TdtstreamError, match="closed"):
        future.result(timeout=0)
