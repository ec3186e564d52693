"""A change costs the read model no more in a large archive than in a small one."""

import sqlite3
from contextlib import closing

import pytest

from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store import location
from tdtstream.web.store.writing.writer import Writer
from tests.web.support import Script

CHANGES = {
    "article": lambda script: script.article("new", "t0", "Harbour reopens"),
    "edit": lambda script: script.edit("a0", "Harbour reopens"),
    "tag": lambda script: script.tag("a0", shipping=1.0),
    "move": lambda script: script.move("a0", "t1"),
    "merge": lambda script: script.merge("t0", "t1"),
    "close": lambda script: script.close("t0"),
}


@pytest.fixture
def steps_of(tmp_path, monkeypatch):
    """Counts the steps of SQLite's virtual machine, which unlike time are the same in each run."""
    connections, connect = [], sqlite3.connect

    def connect_and_keep(*arguments, **options):
        connections.append(connect(*arguments, **options))
        return connections[-1]

    monkeypatch.setattr(sqlite3, "connect", connect_and_keep)

    def count(change, articles):
        path, script, steps = tmp_path / f"{articles}.sqlite", Script(), []
        location.create(path, "test")
        with closing(Writer(path, ViewerSettings())) as writer:
            for number in range(articles):
                script.article(f"a{number}", f"t{number // 2}", f"Report {number}")
            writer.write(script.drain(), {}, {})
            connections[-1].set_progress_handler(lambda: steps.append(1), 1)
            change(script)
            writer.write(script.drain(), {}, {})
        return len(steps)

    return count


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_reads_only_what_it_concerns(steps_of, kind):
    assert 0 < steps_of(CHANGES[kind], articles=1500) < 2 * steps_of(CHANGES[kind], articles=20)
