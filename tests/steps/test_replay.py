"""`tdtstream replay`, run as a user runs it."""

import contextlib
import csv
import gzip
import json
import os
import pty
import signal
import subprocess
import sys
from importlib.resources import files
from subprocess import PIPE

import pytest

from tdtstream.errors import TdtstreamError
from tdtstream.steps.state import claim_state, load_state

SAMPLE = files("tdtstream") / "sample" / "news.jsonl"
LINES = SAMPLE.read_bytes().splitlines(keepends=True)
COMMAND = [sys.executable, "-m", "tdtstream", "replay"]
PLACED = ("topic.new", "topic.tracked")


def replay(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)


@contextlib.contextmanager
def started(*arguments, **streams):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
    with subprocess.Popen([*COMMAND, *map(str, arguments)], bufsize=0, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def complaints(stderr):
    """Without the advice that the sample's two languages bring."""
    return [line for line in stderr.splitlines() if b"set encoder.model" not in line]


def placed(output):
    events = map(json.loads, output.splitlines())
    return [event["article_id"] for event in events if event["type"] in PLACED]


@pytest.fixture(scope="module")
def whole():
    result = replay(SAMPLE)
    assert (result.returncode, result.stderr.count(b"\n")) == (0, 1)
    assert b"set encoder.model" in result.stderr
    return result.stdout


def test_every_article_is_placed_once_in_order(whole):
    assert placed(whole) == list(dict.fromkeys(json.loads(line)["id"] for line in LINES))


def test_runs_cut_short_by_ctrl_c_or_damage_resume_to_the_same_events(whole, tmp_path):
    state = tmp_path / "state"
    with started("-", "--state", state) as process:
        process.stdin.write(LINES[0])
        # The pipe is still open, and far from holding a full batch.
        printed = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        printed += process.stdout.read()
        assert b"Traceback" not in process.stderr.read()

    (cut := tmp_path / "cut.gz").write_bytes(gzip.compress(b"".join(LINES[1:100]))[:-8])
    second = replay(cut, "--state", state)
    assert second.returncode == 1
    assert second.stderr.endswith(b"the gzip data is truncated after line 99\n")

    third = replay("-", "--state", state, input=b"".join(LINES[100:]))
    assert printed + second.stdout + third.stdout == whole


def test_bad_lines_are_reported_by_number_with_advice_and_the_rest_goes_on():
    unmapped = b'{"headline": "Fire", "body": "At sea"}\n'
    result = replay("-", input=b'\n{"title":\n' + unmapped * 2 + b'{"id": 7, "title": "Ferry"}')
    *reports, advice = result.stderr.decode().splitlines()
    assert (result.returncode, placed(result.stdout)) == (1, ["7"])
    assert [report.split(": ")[0] for report in reports] == ["stdin:2", "stdin:3", "stdin:4"]
    assert "input.fields.title: headline" in advice


def test_a_file_name_cannot_command_the_terminal(tmp_path):
    (file := tmp_path / "\x1b[2J.jsonl").write_text("{")
    assert b"\\u001b[2J.jsonl:1: " in replay(file).stderr


def test_the_tagger_flag_and_settings_file_reach_the_workers(tmp_path):
    (config := tmp_path / "config.yaml").write_text("input: {fields: {title: head}, workers: 1}")
    (model := tmp_path / "broken.model").write_text("not a model")
    result = replay("-", "--config", config, input=b'{"id": "a", "head": "Ferry fire"}')
    assert json.loads(result.stdout)["title"] == "Ferry fire"
    result = replay("-", "--tagger", model, input=b"")
    assert (result.returncode, len(complaints(result.stderr))) == (1, 1)
    assert b"broken.model" in result.stderr


def test_a_broken_pipe_ends_the_run_quietly():
    with started(SAMPLE) as process:
        process.stdout.close()
        assert (complaints(process.stderr.read()), process.wait()) == ([], 141)


def test_the_state_is_not_saved_if_events_were_not_delivered(tmp_path):
    with started(SAMPLE, "--state", tmp_path) as process:
        process.stdout.close()
        assert b"is unchanged" in process.stderr.read()
        assert process.wait() == 1
    assert load_state(tmp_path) is None


def test_a_terminal_shows_progress_and_workers_do_not_outlive_a_killed_run():
    screen, terminal = pty.openpty()
    with started("-", stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        process.stdin.write(LINES[0])
        shown = b""
        while b"1 records" not in shown:
            shown += os.read(screen, 4096)
        process.kill()
        # The workers share the terminal, so it ends only when they have all gone.
        with contextlib.suppress(OSError):
            while os.read(screen, 4096):
                pass
        os.close(screen)
        assert placed(process.stdout.read()) == [json.loads(LINES[0])["id"]]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([SAMPLE, "absent.jsonl"], b"absent.jsonl"),
        ([SAMPLE, "--measure", "cosine"], b"detector.measure"),
        ([SAMPLE, "--state", SAMPLE], b"not a directory"),
    ],
)
def test_a_mistake_gets_one_line_before_any_event(arguments, named):
    result = replay(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (1, b"", 1)
    assert named in result.stderr


def test_two_runs_cannot_share_a_state(tmp_path):
    with (
        claim_state(tmp_path),
        pytest.raises(TdtstreamError, match="another run"),
        claim_state(tmp_path),
    ):
        pass


def test_topics_gets_the_final_record_of_each_topic(whole, tmp_path):
    result = replay(SAMPLE, "--topics", tmp_path / "topics.jsonl")
    assert result.stdout == whole
    records = map(json.loads, (tmp_path / "topics.jsonl").read_bytes().splitlines())
    sizes = [record["size"] for record in records if record["type"] == "topic"]
    assert sum(sizes) == len(placed(whole))
    assert max(sizes) > 5


def test_articles_has_the_topics_of_an_earlier_run_too(tmp_path):
    first, second, state = tmp_path / "first.jsonl", tmp_path / "second.csv", tmp_path / "state"
    replay(SAMPLE, "--state", state, "--articles", first)
    formula = {"id": "=1+1", "title": '=HYPERLINK("x"), 地震', "source": "@wire"}
    more = b"".join([*LINES[:50], b"{\n", json.dumps(formula).encode()])

    assert replay("-", "--state", state, "--articles", second, input=more).returncode == 1

    before = [json.loads(line) for line in first.read_bytes().splitlines()]
    with second.open(encoding="utf-8-sig", newline="") as file:
        *resent, bad, last = csv.DictReader(file)
    assert len(before) == len(LINES)
    for key in ("article_id", "topic_id", "parent_id", "topic_headline"):
        assert [row[key] for row in resent] == [row[key] for row in before[:50]]
    assert (bad["outcome"], bad["topic_id"]) == ("rejected", "")
    assert [last[key] for key in ("article_id", "title", "source")] == [
        f"'{value}" for value in formula.values()
    ]
