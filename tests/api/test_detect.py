"""`tdtstream.detect`, on data as a notebook holds it."""

import json
import sys
from collections import Counter
from datetime import UTC, datetime
from importlib.resources import files
from xml.etree import ElementTree

import pandas as pd
import polars as pl
import pytest

from tdtstream import TdtstreamError, detect
from tests.detection.support import SAMPLE, Desk, day, report

PATH = files("tdtstream") / "sample" / "news.jsonl"
FERRY = ["Ferry catches fire off Skerry Island", "Skerry Island ferry fire: all safe"]


@pytest.fixture(scope="module")
def expected():
    """The topic and the parent of each row of the sample, by a strict consumer of the events."""
    desk = Desk()
    topics = [desk.topic_of(outcome["article_id"]) for outcome in desk.send_all(SAMPLE)]
    return [(topic, desk.consumer.parents[topic]) for topic in topics]


def test_a_pandas_frame_keeps_its_rows_and_index_and_gains_their_topics(expected):
    frame = pd.DataFrame(SAMPLE, index=[7] * len(SAMPLE))
    frame["published_at"] = pd.to_datetime(frame.published_at, utc=True)
    before = frame.copy()

    found = detect(frame)

    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(found.articles[frame.columns], before)
    assert list(zip(found.articles.topic_id, found.articles.parent_id, strict=True)) == expected
    placed = found.articles.query("outcome == 'placed'")
    assert found.topics.set_index("topic_id")["size"].to_dict() == Counter(placed.topic_id)
    assert found.topics["size"].is_monotonic_decreasing
    assert found.topics.first_at.min() == frame.published_at.min()
    assert set(found.storylines.name) == set(found.articles.storyline_name.dropna())


def test_polars_gives_polars(expected):
    found = detect(pl.read_ndjson(PATH.read_bytes()).lazy(), watches={"vote": "referendum OR vote"})

    assert found.articles.select("topic_id", "parent_id").rows() == expected
    assert found.topics.schema["first_at"] == pl.Datetime("us", "UTC")
    assert found.topics.schema["known_topic"] == pl.String
    matched = found.articles.filter(pl.col("watches").list.contains("vote"))
    assert 0 < len(matched) < 50


def test_a_path_needs_no_frame_library(expected, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    monkeypatch.setitem(sys.modules, "polars", None)

    assert [(row["topic_id"], row["parent_id"]) for row in detect(PATH).articles] == expected


def test_every_row_has_its_outcome_and_its_articles_final_topic():
    def at(story, number, outlet, **fields):
        return report(story, number, url=f"https://{outlet}.example/{story}/{number}", **fields)

    rows = [
        *[at("dam", 0, "a"), at("dam", 1, "b"), at("vote", 0, "a"), at("vote", 1, "b")],
        at("dam", 0, "a"),
        None,
        at("dam", 1, "b") | {k: report("vote", 2)[k] for k in ("title", "text")},
        at("cup", 0, "c", id="dam-0"),
        {"id": "blank", "title": "of the"},
        {"id": "vote-1", "deleted": True},
    ]
    filler = [report(f"other{n}") for n in range(20)]

    with pytest.warns(UserWarning, match="1 of 30 articles were rejected. row:25: an article is"):
        found = detect(iter(filler + rows))

    articles = found.articles[20:]
    assert list(articles.outcome) == [
        *["placed", "placed", "placed", "removed", "skipped", "rejected", "edited", "placed"],
        *["skipped", "removed"],
    ]
    dam, _, vote, *_, cup, _, _ = articles.topic_id
    assert len({dam, vote, cup}) == 3
    assert list(articles.topic_id.fillna("")) == [dam, vote, vote, "", dam, "", vote, cup, "", ""]
    assert report("vote", 1)["title"] not in articles.to_csv() + found.topics.to_csv()


def test_topics_outlast_the_detectors_memory():
    rows = [report(f"story{n // 3}", n, published_at=day(n)) for n in range(60)]
    rows.append(report("late", id=rows[0]["id"], published_at=day(60)))

    found = detect(rows, {"detector.max_articles": 5, "detector.max_ids": 0})

    topics = list(found.articles.topic_id)
    assert [topics.index(topic) for topic in topics] == [n // 3 * 3 for n in range(61)]
    assert found.topics.set_index("topic_id")["size"].to_dict() == Counter(topics)
    first = found.topics.set_index("topic_id").loc[topics[0]]
    assert (first.state, first.last_at) == ("closed", datetime(2020, 1, 3, tzinfo=UTC))


def test_strings_are_grouped_and_shown_as_text():
    found = detect(pd.Series([*FERRY, "<script>alert(1)</script> &lt;b&gt;Prices\x01 rise"]))

    assert repr(found) == "<Detection: 3 articles, 2 topics, 0 storylines>"
    assert found.articles.published_at.isna().all()
    assert "parent_id" in found.storylines
    page = ElementTree.fromstring(found._repr_html_())
    assert not [tag for tag in page.iter() if tag.tag == "script"]
    assert [row[0].text for row in page.iter("tr")] == ["size", "2", "1"]
    assert found.timeline(1).svg.count("<circle") == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FERRY[0], "to give texts, use a list"),
        (json.dumps(FERRY * 100), "there is no file"),
        ({"title": FERRY}, "one dict"),
        (pd.DataFrame([FERRY], columns=["title", "title"]), "two columns"),
        (pd.DataFrame({"Headline": FERRY}), "input.fields.title\": 'Headline'"),
    ],
    ids=["text", "long text", "dict", "twin columns", "unmapped"],
)
def test_data_that_cannot_be_used_says_why(data, message):
    with pytest.raises(TdtstreamError, match=message):
        detect(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"watches": {1: "ferry"}}, "watches must be"),
        ({"watches": {"boats": ["ferry"]}}, "watches must be"),
        ({"settings": ["detector.granularity"]}, "settings must be"),
        ({"settings": {"granularity": "saga"}}, "granularity in the arguments"),
    ],
)
def test_options_that_cannot_be_used_say_why(options, message):
    with pytest.raises(TdtstreamError, match=message):
        detect(FERRY, **options)


def test_lines_of_json_are_records_and_not_texts(expected):
    with PATH.open(encoding="utf-8") as lines:
        articles = detect(lines).articles

    assert list(zip(articles.topic_id, articles.parent_id, strict=True)) == expected
