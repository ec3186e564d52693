import base64
import json

import pytest

from tdtstream.kafka.client.admin import TopicError
from tests.ops.support import article, wait_for

OTHER_SHAPE = '{"headline": "火災 \u009b2J"}'.encode()
SHIFT_JIS = '{"title": "火災"}'.encode("shift_jis")


def listed(site, *options):
    lines = site.command("dead-letters", "list", *options).stdout.splitlines()
    assert all(line.isprintable() for line in lines)
    return [json.loads(line) for line in lines]


def test_letters_are_listed_and_sent_again_once_as_they_came(site):
    articles, letters = site.names.articles, site.names.dead_letters
    site.create(articles, config={"max.message.bytes": "3000000"})
    site.create(letters, config={"max.message.bytes": "1000000"})
    mendable = {"value": OTHER_SHAPE, "key": b"odd", "headers": [("stream", b"sport")]}
    records = [article(1), mendable, SHIFT_JIS, b"x" * 1_200_000]
    site.produce(articles, records, max_request_size=2_000_000)
    with site.daemon("analyser") as daemon:
        daemon.wait_until_ready()
        wait_for(lambda: len(site.read(letters)) == 3)

    odd, garbled, huge = listed(site)
    assert (odd["cause"], odd["topic"], odd["offset"]) == ("no_content", articles, 1)
    assert (odd["key"], odd["value"]) == ("odd", OTHER_SHAPE.decode())
    assert base64.b64decode(garbled["value_base64"]) == SHIFT_JIS
    assert huge["truncated"]

    first = site.command("dead-letters", "resend")
    second = site.command("dead-letters", "resend")

    assert first.exit_code == 1
    assert f"dead letter {huge['letter']} is too large" in first.stderr
    assert (second.exit_code, second.stderr) == (0, "tdtstream: sent 0 dead letters again\n")
    records = [(r.key, r.value, r.headers, r.timestamp) for r in site.read(articles)]
    assert records[4:] == records[1:3]
    assert listed(site) == []
    assert listed(site, "--all") == [odd, garbled, huge]


@pytest.mark.parametrize("command", ["list", "resend"])
def test_a_wrong_deployment_name_is_reported_and_creates_nothing(site, command):
    with pytest.raises(TopicError, match=site.names.dead_letters):
        site.command("dead-letters", command)
    assert site.topics() == set()
