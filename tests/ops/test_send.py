import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tdtstream.errors import TdtstreamError
from tests.ops.support import SAMPLE, article

FEED = """<rss version="2.0"><channel><title>Harbour Post</title>
<item><guid>urn:ferry</guid><title>Ferry fire</title><description>It burns.</description></item>
</channel></rss>"""


def test_a_file_arrives_unchanged_in_order_and_keyed_by_id(site):
    result = site.command("send", SAMPLE)

    lines = SAMPLE.read_bytes().splitlines()
    records = site.read(site.names.articles)
    assert result.exit_code == 0
    assert f"sent {len(lines):,} records" in result.stderr
    assert [record.value for record in records] == lines
    assert [record.key.decode() for record in records] == [json.loads(x)["id"] for x in lines]
    assert site.topics() == {site.names.articles}


def test_only_what_kafka_cannot_carry_is_held_back(site):
    site.create(site.names.articles, config={"max.message.bytes": "5000"})
    file = site.folder / "articles.jsonl"
    file.write_bytes(
        b"\n".join([article(1), article(2, text="x" * 6000), b'{"title":', article(4)])
    )

    result = site.command("send", file)

    assert result.exit_code == 1
    assert f"{file}:2: over the max.message.bytes" in result.stderr
    values = [record.value for record in site.read(site.names.articles)]
    assert values == [article(1), b'{"title":', article(4)]


def test_a_feed_is_sent(site):
    (site.folder / "feed.xml").write_text(FEED)
    handler = partial(SimpleHTTPRequestHandler, directory=site.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            site.command("send", f"http://127.0.0.1:{server.server_port}/feed.xml")
        finally:
            server.shutdown()

    (record,) = site.read(site.names.articles)
    assert (record.key, json.loads(record.value)["title"]) == (b"urn:ferry", "Ferry fire")


def test_the_input_is_not_sent_to_itself(site):
    with pytest.raises(TdtstreamError, match="that articles are sent to"):
        site.command("send", f"kafka:{site.names.articles}", "--follow")
