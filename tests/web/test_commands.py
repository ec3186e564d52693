"""`tdtstream topics` and `tdtstream demo`."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.errors import TdtstreamError
from tests.web.support import EDIT_TOKEN, TOKENS, sample, story

FERRY = story("ferry", "Ferry catches fire", "Crew rescued at Skerrow", "Hull \x9b2J towed")


def topics(url, *arguments, status=0, **environment):
    result = CliRunner().invoke(
        app, ["topics", *map(str, arguments), "--server", url], env=environment,
        catch_exceptions=False,
    )  # fmt: skip
    assert result.exit_code == status, result.output
    assert "\x9b" not in result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def write(path, articles):
    path.write_text("".join(f"{json.dumps(article)}\n" for article in articles))
    return path


def test_every_correction_from_the_command_line(site, tmp_path):
    site.send(FERRY)

    def first(*arguments):
        return topics(site.url, *arguments)[0]

    ferry = first("list", "skerrow")["topic_id"]
    topic, *articles = topics(site.url, "show", ferry)
    assert (topic["size"], [a["article_id"] for a in articles]) == (3, [a["id"] for a in FERRY])
    assert first("dry-run", "Ferry fire")["candidates"][0]["topic_id"] == ferry
    part = first("split", ferry, "ferry1", "--actor", "Mina")
    assert (part["type"], part["actor"]) == ("topic.split", "Mina")
    assert first("rename", part["topic_id"], "Rescue")["headline"] == "Rescue"
    assert first("merge", part["topic_id"], ferry)["into"] == ferry
    examples = write(tmp_path / "examples.jsonl", [{"title": "Drivers vote for a rail strike"}])
    followed = first("follow", "Strike", "--examples", examples)["topic_id"]
    assert first("move", "ferry1", followed)["topic_id"] == followed
    assert first("take-down", "--url", FERRY[0]["url"])["article_id"] == "ferry0"
    assert first("close", followed)["type"] == "topic.closed"
    with pytest.raises(TdtstreamError, match=followed):
        first("close", followed)


def test_undo_takedowns_and_storylines_from_the_command_line(site):
    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--server", site.url], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    site.send(FERRY + story("vote", "Parliament backs rent cap"))
    ferry, vote = site.topic_of("ferry0"), site.topic_of("vote0")
    _, advice = run("topics", "close", ferry)
    run(*advice.partition("to undo it: tdtstream")[2].split())
    assert [each["kind"] for each in run("topics", "history")[0]] == ["undo", "close"]
    assert "removed nothing" in run("topics", "take-down", "--id", "nope")[1]
    assert "removed 'ferry1' from the stream" in run("topics", "take-down", "--id", "ferry1")[1]

    run("storylines", "join", vote, ferry)
    [listed], _ = run("storylines", "list")
    run("storylines", "rename", listed["parent_id"], "A bad week")
    run("storylines", "leave", vote)
    (storyline, topic), _ = run("storylines", "show", listed["parent_id"])
    assert (storyline["name"], topic["topic_id"], topic["state"]) == ("A bad week", ferry, "live")


def test_export_joins_corrections_with_the_articles_in_their_own_shape(site, tmp_path):
    site.send(FERRY)
    topics(site.url, "retag", "ferry0", "wrong")
    topics(site.url, "retag", "ferry0", "sea", "fire")
    topics(site.url, "retag", "ferry1")
    shaped = [{"id": a["id"], "head": a["title"], "labels": ["old"]} for a in FERRY]
    mapping = {"TDTSTREAM_INPUT__FIELDS__TITLE": "head", "TDTSTREAM_INPUT__FIELDS__TAGS": "labels"}
    exported = topics(site.url, "export", write(tmp_path / "all.jsonl", shaped), **mapping)
    assert [(a["head"], a["labels"]) for a in exported] == [
        ("Ferry catches fire", ["sea", "fire"]),
        ("Crew rescued at Skerrow", []),
    ]
    some = write(tmp_path / "some.jsonl", FERRY[:1])
    assert topics(site.url, "export", some, status=1)[0]["tags"] == ["sea", "fire"]


def test_the_token_comes_from_the_settings(make_site):
    site = make_site(http=TOKENS)
    with pytest.raises(TdtstreamError, match=r"http\.read_token"):
        topics(site.url, "list")
    assert topics(site.url, "take-down", "--id", "x", TDTSTREAM_HTTP__EDIT_TOKEN=EDIT_TOKEN)


def test_a_missing_viewer_is_one_line(make_site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(TdtstreamError, match=r"cannot ask the viewer at .*`tdtstream run`"):
            topics(f"http://127.0.0.1:{unused.getsockname()[1]}", "list")
    with pytest.raises(TdtstreamError, match="is no viewer"):
        topics(make_site(with_viewer=False).url, "list")


@contextmanager
def demo(scratch, *arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "tdtstream", "demo", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_played(process):
    address = process.stdout.readline().removeprefix("Dashboard: ").strip()
    said = ""
    while "Ctrl-C" not in said:
        line = process.stderr.readline()
        assert line, said
        said += line
    return httpx.Client(base_url=address, trust_env=False, timeout=120), said


def test_the_demo_plays_the_tagged_sample_and_serves_until_interrupted(tmp_path):
    with demo(tmp_path, "--port", 0, "--fast") as process:
        client, said = wait_until_played(process)
        [largest] = client.get("api/topics?sort=largest&limit=1").json()["topics"]
        assert largest["tags"]
        assert largest["headline"] in said
        assert f"Played {len(sample())} records." in said
        assert client.post("api/dry-run", json={"title": largest["headline"]}).json()["tags"]
        assert client.post(f"api/topics/{largest['topic_id']}/close", json={}).status_code == 200
        assert 'tdtstream_events_total{type="topic.new"}' in client.get("metrics").text
        with client.stream("GET", "api/pulse"):
            process.send_signal(signal.SIGINT)
            assert (process.stderr.read(), process.wait()) == ("", 0)
    assert not list(tmp_path.glob("tdtstream-[dv]*"))


def test_the_demo_plays_a_file_untagged_and_reports_its_bad_lines(tmp_path):
    file = write(tmp_path / "news.jsonl", [{"title": "Ferry \x1b[2J [/red] fire"}, "no article"])
    with demo(tmp_path, file, "--port", 0) as process:
        client, said = wait_until_played(process)
        assert f"{file}:2: " in said
        assert "[/red] fire" in said
        assert "\x1b" not in said
        [topic] = client.get("api/topics?q=ferry").json()["topics"]
        assert topic["tags"] == []
        with demo(tmp_path, file, "--port", client.base_url.port) as second:
            [line] = second.stderr.readlines()
            assert (second.wait(), "Address already in use" in line) == (1, True)
        process.terminate()
        assert process.wait() == 0
