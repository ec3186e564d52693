"""`tdtstream.Pipeline`."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tdtstream import CommandError, Pipeline, TdtstreamError
from tests.detection.support import report

NOON = datetime(2020, 1, 2, 12, tzinfo=UTC)


@pytest.fixture
def pipeline():
    pipeline = Pipeline()
    stories = [report(story, n) for story in ("dam", "vote") for n in range(3)]
    list(pipeline.process_all([report(f"other{n}") for n in range(20)] + stories))
    return pipeline


@pytest.mark.parametrize(
    "date",
    [
        pd.Timestamp("2020-01-02 21:00", tz="Asia/Tokyo"),
        pd.Timestamp("2020-01-02 12:00"),
        np.datetime64("2020-01-02T12:00:00.000000001"),
        np.int64(NOON.timestamp()),
        NOON,
    ],
)
@pytest.mark.parametrize("article_id", [np.int64(7), 7.0, np.float64(7), np.str_("7"), b"7"])
def test_values_of_numpy_and_pandas_are_read(date, article_id):
    row = {"id": article_id, "title": np.str_("Dam bursts"), "published_at": date}
    [event] = Pipeline().process(pd.Series(row | {"unused": object()}))
    assert (event.article_id, event.title, event.published_at) == ("7", "Dam bursts", NOON)


@pytest.mark.parametrize("missing", [None, pd.NaT, pd.NA, np.nan, np.float32("nan")])
def test_each_kind_of_missing_value_is_missing(missing, caplog):
    row = dict.fromkeys(["id", "text", "published_at", "source", "deleted", "stream"], missing)
    assert Pipeline().process(row | {"title": "Dam bursts"}) == Pipeline().process("Dam bursts")
    assert not caplog.records


def test_frames_are_read_with_a_named_index():
    frame = pd.DataFrame({"id": ["a"], "title": ["Dam bursts"], "published_at": [NOON]})
    for data in (
        frame.set_index("id"),
        frame.set_index(["published_at", "id"]),
        pl.from_pandas(frame),
    ):
        [event] = Pipeline().process_all(data)
        assert (event.article_id, event.published_at) == ("a", NOON)


def test_commands_change_the_topics_and_can_be_undone(pipeline):
    dam, vote = pipeline.topic_of("dam-0"), pipeline.topic_of("vote-0")
    merged = pipeline.merge(vote, into=dam)
    pipeline.rename(dam, "All of it")
    assert (pipeline.topics()[0].headline, pipeline.topics()[0].size) == ("All of it", 6)
    pipeline.undo(merged[0].command_id)
    assert pipeline.topic_of("vote-2") == vote
    pipeline.move("dam-1", vote)
    pipeline.split(vote, "vote-1")
    pipeline.take_down("vote-2")
    assert [pipeline.topic_of(i) for i in ("dam-1", "vote-2")] == [vote, None]
    assert pipeline.topic_of("vote-1") not in (dam, vote, None)
    pipeline.close(dam)
    with pytest.raises(CommandError, match=dam):
        pipeline.merge(vote, into=dam)


def test_storylines_are_steered(pipeline):
    dam, vote = pipeline.topic_of("dam-0"), pipeline.topic_of("vote-0")
    pipeline.join(vote, dam)
    [storyline] = pipeline.storylines()
    pipeline.rename_storyline(storyline.parent_id, "The dam affair")
    assert [(each.name, each.size) for each in pipeline.storylines()] == [("The dam affair", 6)]
    pipeline.leave(vote)
    assert len({topic.parent_id for topic in pipeline.topics()[:2]}) == 2


def test_a_followed_topic_takes_articles_like_its_examples(pipeline):
    [followed] = pipeline.follow("The cup", [report("cup", 0), report("cup", 1)])
    assert pipeline.process(report("cup", 2))[0].topic_id == followed.topic_id


def test_a_retag_gives_each_tag_once(pipeline):
    [event] = pipeline.retag("dam-0", ["Sport", "ＳＰＯＲＴ ", "café", "cafe\u0301"])
    assert [tag.tag for tag in event.tags] == ["Sport", "café"]


def test_a_snapshot_of_the_first_release_opens():
    state = (Path(__file__).parents[1] / "fixtures" / "detector-1.snapshot").read_bytes()
    assert Pipeline(state=state).topics()[0].size > 1


def test_topics_and_watches_are_saved_and_loaded(pipeline, tmp_path):
    pipeline.watch("ferries", "ferry AND fire")
    pipeline.watch("gone", "ferry")
    pipeline.unwatch("gone")
    pipeline.save(tmp_path / "state")

    loaded = Pipeline.load(tmp_path / "state", watches={"isles": "island"})

    assert loaded.topics() == pipeline.topics()
    assert loaded.watches() == {"ferries": "ferry AND fire", "isles": "island"}
    assert loaded.process("Ferry catches fire off Skerry Island")[1].watches == ["ferries", "isles"]
    with pytest.raises(TdtstreamError, match="no saved state"):
        Pipeline.load(tmp_path)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda pipeline, topic: pipeline.rename(topic.topic_id, "half an emoji \ud83d"),
        lambda pipeline, topic: pipeline.retag("1", ["\ud83d"]),
        lambda pipeline, topic: pipeline.take_down(url="https://a.example/\ud83d"),
        lambda pipeline, topic: pipeline.close(topic),
        lambda pipeline, topic: pipeline.watch("boats", ["ferry"]),
        lambda pipeline, topic: pipeline.process(pd.DataFrame({"title": ["Comet seen"]})),
        lambda pipeline, topic: Pipeline(state="history"),
    ],
)
def test_an_unusable_argument_is_refused_and_leaves_the_state_as_it_was(misuse):
    pipeline = Pipeline()
    pipeline.process({"id": "1", "title": "Ferry catches fire off Skerry Island"})
    before = pipeline.snapshot()

    with pytest.raises(TdtstreamError):
        misuse(pipeline, *pipeline.topics())

    assert pipeline.snapshot() == before
