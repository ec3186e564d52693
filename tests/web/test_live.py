"""The live event stream."""

import json
import socket
from contextlib import contextmanager
from itertools import islice

from tdtstream.web.store import log
from tests.web.support import Script


@contextmanager
def listening(site, headers=None, **query):
    with site.http.stream("GET", "/api/events", params=query, headers=headers) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield messages(reply.iter_lines())


def messages(lines):
    message = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            message[name] = value
        else:
            if "data" in message:
                yield message | json.loads(message["data"]) | {"place": message["id"]}
            message = {}


def write(script, numbers):
    for n in numbers:
        script.article(f"a{n}", f"t{n // 2}", f"Story {n}")
    return script


def next_ids(stream, count):
    return [message["article_id"] for message in islice(stream, count)]


def test_it_starts_from_now_and_resumes_without_gap_or_repeat(site, script):
    site.take(write(script, [0]))
    with listening(site) as stream:
        site.take(write(script, [1, 2]))
        first = next(stream)
    assert first["article_id"] == "a1"
    site.take(write(script, [3]))
    with listening(site, {"last-event-id": first["place"]}, after="start") as stream:
        assert next_ids(stream, 2) == ["a2", "a3"]


def test_it_filters_by_stream_and_type(site, script):
    other = Script("other")
    other.article("o", "O", "Elsewhere")
    site.take(other)
    site.take(write(script, range(2500)))
    with listening(site, after="start", stream="default", type="topic.new") as stream:
        assert next_ids(stream, 1250) == [f"a{n}" for n in range(0, 2500, 2)]


def test_a_place_holds_in_a_rebuilt_viewer_and_in_no_other(make_site):
    first, rebuilt, stranger = make_site(), make_site(), make_site()
    for site, stream in ((first, "default"), (rebuilt, "default"), (stranger, "other")):
        site.take(write(Script(stream), range(3)))
    with listening(first, after="start") as stream:
        place = next(stream)["place"]
    with listening(rebuilt, after=place) as stream:
        assert next_ids(stream, 2) == ["a1", "a2"]
    with listening(stranger, after=place) as stream:
        assert next(stream)["event"] == "reset"


def test_every_place_resumes_whatever_the_batches_and_erasures(site, script, monkeypatch):
    monkeypatch.setattr(log, "BLOCK_EVENTS", 4)
    for numbers in ([0], [1, 2], [3, 4, 5], [6], [7]):
        site.take(write(script, numbers))
    with listening(site, after="start") as stream:
        places = [message["place"] for message in islice(stream, 8)]
    script.remove("a5")
    site.take(script)
    titles = [f"Story {n}" if n != 5 else "" for n in range(8)]
    for seen, place in enumerate(places, 1):
        with listening(site, after=place) as stream:
            rest = [message.get("title") for message in islice(stream, 9 - seen)]
        assert rest == [*titles[seen:], None]


def test_a_client_that_fell_too_far_behind_is_told(site, script, monkeypatch):
    monkeypatch.setattr(log, "KEPT_EVENTS", 3)
    monkeypatch.setattr(log, "BLOCK_EVENTS", 2)
    site.take(write(script, [0]))
    with listening(site, after="start") as stream:
        place = next(stream)["place"]
    site.take(write(script, range(1, 10)))
    with listening(site, after=place) as stream:
        assert next(stream)["event"] == "reset"
        site.take(write(script, [10]))
        assert next_ids(stream, 1) == ["a10"]


def test_a_stalled_client_holds_up_neither_others_nor_the_stop(site, script):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", site.http.base_url.port))
        stalled.sendall(b"GET /api/events?after=start HTTP/1.1\r\nHost: localhost\r\n\r\n")
        for n in range(2000):
            script.article(f"a{n}", "T", "Story", extra={"padding": "x" * 4000})
        site.take(script)
        with listening(site) as stream:
            site.take(write(script, [5000]))
            assert next_ids(stream, 1) == ["a5000"]
        site.close()


def test_the_pulse_carries_the_status(site, script):
    site.take(write(script, range(4)))
    with site.http.stream("GET", "/api/pulse") as reply:
        status = json.loads(next(reply.iter_lines()).removeprefix("data: "))
    assert (status["articles"], status["live_topics"], status["lag"]["viewer"]) == (4, 2, 0)
    assert status["articles_per_second"] > 0
