"""Snapshots and journals, and the detector's invariants under any mix of records."""

import random
import struct

import pytest
from xxhash import xxh3_64_intdigest

from tdtstream.detection import Detector
from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.records.commands import Close, Follow, Merge, Move, Rename, Split, TakeDown
from tests.detection.support import SAMPLE, Desk, analyse, day, report


def random_step(rng, desk, step):
    article_id = f"a{rng.randrange(step + 1)}"
    topics = sorted(desk.consumer.announced) or ["none"]
    topic, other = rng.choice(topics), rng.choice(sorted(desk.consumer.live) or topics)
    date = rng.choice([day(step / 3)] * 8 + [None, day(rng.randrange(2000))])
    story = rng.randrange(step // 20, step // 20 + 6)
    article = report(story, rng.randrange(9), published_at=date, source=rng.choice("ABCD"))
    members = sorted(desk.consumer.members(other))
    actions = [
        (30, lambda: desk.send({**article, "id": f"a{step}"}, partition=rng.randrange(2))),
        (6, lambda: desk.send({**article, "id": article_id})),
        (1, lambda: desk.send({**article, "id": f"a{step}", "known_topic": str(story)})),
        (1, lambda: desk.send({"id": article_id, "text": ""})),
        (4, lambda: desk.send({"id": article_id, "deleted": True})),
        (3, lambda: desk.command(Move, article_id=article_id, topic_id=other)),
        (2, lambda: desk.command(Split, topic_id=other, article_ids=tuple(members[-2:]))),
        (2, lambda: desk.command(Merge, topic_id=topic, into=other)),
        (1, lambda: desk.command(Close, topic_id=topic)),
        (1, lambda: desk.command(Rename, topic_id=topic, headline="Named")),
        (1, lambda: desk.command(TakeDown, article_id=article_id)),
        (0.3, lambda: desk.command(Follow, name="F", examples=(analyse(article).text,))),
        (1, lambda: desk.tick(rng.randrange(10) * 86400)),
    ]
    weights, choices = zip(*actions, strict=True)
    rng.choices(choices, weights)[0]()


def run(seed, disturb):
    desk = Desk(max_topics=25, max_articles=[40, 1000][seed % 2])
    rng = random.Random(seed)
    for step in range(400):
        random_step(rng, desk, step)
        disturb(desk, step)
    assert desk.detector.census().live_topics == len(desk.consumer.live)
    return desk.events


@pytest.mark.parametrize("seed", range(6))
def test_restoring_snapshots_changes_no_event(seed):
    undisturbed = run(seed, lambda desk, step: None)
    assert run(seed, lambda desk, step: step % 7 or desk.restart()) == undisturbed


@pytest.mark.parametrize("seed", range(6))
def test_a_standby_that_takes_over_from_the_journal_changes_no_event(seed):
    entries = []

    def fail_over(desk, step):
        entries.append(desk.detector.take_journal())
        if step % 90 == 0:
            desk.detector = Detector(desk.settings, journal=True)
            for entry in entries:
                desk.detector.apply_journal(entry)
            desk.detector.track_records()

    assert run(seed, fail_over) == run(seed, lambda desk, step: None)


@pytest.mark.parametrize("seed", [1, 3, 5])
def test_every_size_is_what_the_events_add_up_to(seed):
    def check(desk, _):
        last = {event["topic_id"]: event for event in desk.latest if event.get("topic_id")}
        for topic, event in last.items():
            if desk.is_live(topic) and event["type"] in ("topic.updated", "article.updated"):
                assert event["size"] == len(desk.consumer.members(topic))

    run(seed, check)


def test_a_journal_gives_the_same_topics_under_other_settings(desk):
    desk.send_all(SAMPLE)
    other = Detector(Desk(measure="wp", granularity="saga").settings)
    other.apply_journal(desk.detector.take_journal())
    assert other.freeze().encode() == desk.detector.freeze().encode()


def test_a_restore_past_the_reservoir_changes_no_event():
    """The cap lets go of articles inside the reservoir, and the oldest have left it."""

    def later_events(restart):
        desk = Desk(max_articles=600)
        desk.send_all(report(f"old{n // 2}", n) for n in range(1300))
        if restart:
            desk.restart()
        return desk.send_all(report(f"old{n}", "late") for n in range(645, 0, -5))

    assert later_events(restart=True) == (undisturbed := later_events(restart=False))
    assert undisturbed[0]["type"] == "topic.tracked"


def test_detectors_of_different_streams_can_be_joined(desk):
    other = Desk()
    desk.send(report("dam"))
    other.send(report("vote", stream="other"))
    other.command(TakeDown, stream="other", url="https://a.example/x", everywhere=True)
    desk.detector.absorb(other.detector)
    desk.restart()
    assert desk.detector.seqs() == {"default": 1, "other": 2}
    assert desk.send(report("fire", url="https://a.example/x"))["reason"] == "taken_down"


def test_a_frozen_state_is_not_reached_by_later_articles(desk):
    desk.send_all(SAMPLE[:100])
    frozen, expected = desk.detector.freeze(), desk.detector.freeze().encode()
    desk.send_all(SAMPLE[100:])
    assert frozen.encode() == expected


def test_a_snapshot_can_be_divided_by_stream(desk):
    desk.send_all([report("dam"), report("vote", stream="other")])
    data = desk.detector.freeze().encode()
    part = Detector.restore(data, desk.settings, keep=lambda stream: stream == "other")
    assert part.explain(analyse(report("vote", 1, stream="other")))
    assert part.census().streams == 1


@pytest.fixture(params=["snapshot", "journal"])
def stored(request, desk):
    desk.send_all(SAMPLE[:20])
    if request.param == "journal":
        return desk.detector.take_journal(), Detector(desk.settings).apply_journal
    return desk.detector.freeze().encode(), lambda data: Detector.restore(data, desk.settings)


def test_damage_is_noticed(stored):
    data, load = stored
    flipped = [data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :] for i in (0, 4, 6, 9, 500)]
    for damaged in (data[:-1], data[:5], *flipped):
        with pytest.raises(DamagedDataError):
            load(damaged)


def relabelled(data, offset, version):
    label, body = data[:offset] + struct.pack("<H", version) + data[offset + 2 : 8], data[16:]
    checksum = xxh3_64_intdigest(body, seed=int.from_bytes(label, "little"))
    return label + struct.pack("<Q", checksum) + body


def test_a_newer_format_is_refused_by_name(stored):
    data, load = stored
    with pytest.raises(IncompatibleDataError, match="format 99"):
        load(relabelled(data, 4, 99))


def test_state_from_another_text_analysis_opens_whole(desk):
    desk.send_all(SAMPLE[:20])
    data = relabelled(desk.detector.freeze().encode(), 6, 99)
    assert Detector.restore(data, desk.settings).census() == desk.detector.census()
