"""Files of watches, as people save them."""

import gzip
import json
import subprocess
import sys

import pytest

from tdtstream.errors import TdtstreamError
from tdtstream.sources.watches import read_watches

WATCHES = {"日銀": '"Bank of Japan" OR 日銀', "3": "oil"}
OBJECTS = [{"name": "日銀", "query": WATCHES["日銀"], "note": "x"}, {"name": 3, "query": "oil"}]
LINES = "".join(f"{json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in OBJECTS)
TABLE = 'Name;Query\r\n日銀;"""Bank of Japan"" OR 日銀"\r\n3;oil'


@pytest.mark.parametrize(
    "data",
    [
        *(
            text.encode(code)
            for text in (LINES, TABLE)
            for code in ("utf-8", "utf-8-sig", "utf-16")
        ),
        gzip.compress(LINES.encode()),
        json.dumps(OBJECTS, indent=2).encode(),
    ],
    ids=range(8),
)
def test_every_usual_form_gives_the_same_watches(tmp_path, data):
    (path := tmp_path / "watches").write_bytes(data)
    assert read_watches(path) == WATCHES


def test_each_bad_line_is_named(tmp_path):
    (path := tmp_path / "watches").write_bytes(
        b'{"name": "a", "query": "oil"}\n{"name": "a", "query": "gas"}\n{"name": "b"}\n'
        b'{"name": "c", "query": "oil~2"}\n{"name": "d", "query": "caf\xe9"}\n'
    )
    with pytest.raises(TdtstreamError) as caught:
        read_watches(path)
    lines = str(caught.value).splitlines()
    assert [line.split(": ")[0] for line in lines] == [f"{path}:{n}" for n in (2, 3, 4, 5)]
    for line, cause in zip(lines, ("'a' too", "`query`", "oil▸~2", "UTF-8"), strict=True):
        assert cause in line


def test_replay_keeps_its_watches_in_its_state(tmp_path):
    def matched(title, *options):
        command = [sys.executable, "-m", "tdtstream", "replay", "-", "--state", tmp_path, *options]
        output = subprocess.check_output(command, input=json.dumps({"title": title}).encode())
        events = map(json.loads, output.splitlines())
        return [name for event in events for name in event.get("watches", ())]

    (path := tmp_path / "watches").write_text(LINES, "utf-8")
    assert matched("Oil prices fall", "--watches", path) == ["3"]
    assert matched("The Bank of Japan buys oil") == ["3", "日銀"]
