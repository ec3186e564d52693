from collections import Counter

import pytest

from tdtstream import Pipeline, RejectedError, Settings
from tests.detection.support import SAMPLE, Desk, analyse, day, report


def test_a_first_story_opens_a_topic_and_the_next_report_joins_it(desk):
    desk.fill(20)
    first, second = desk.send(report("dam", 0)), desk.send(report("dam", 1))
    assert (first["type"], first["size"]) == ("topic.new", 1)
    assert (second["type"], second["size"]) == ("topic.tracked", 2)
    assert second["topic_id"] == first["topic_id"]
    assert second["shared_words"]
    assert all(word.lower() in report("dam", 0)["text"].lower() for word in second["shared_words"])


def test_a_streams_first_articles_are_not_linked_by_everyday_words(desk):
    articles = [
        ("Fire at Tokyo warehouse kills three", "Police said three people died in it on Monday."),
        ("Bus crash in Peru kills twenty", "Police said twenty people died in it on Monday."),
        ("Tokyo warehouse blaze was arson", "Investigators believe the fire was deliberate."),
        ("Peru bus driver arrested", "The driver of the bus that crashed was arrested."),
    ]
    outcomes = desk.send_all({"title": title, "text": text} for title, text in articles)
    topics = [outcome["topic_id"] for outcome in outcomes]
    assert [topics.index(topic) for topic in topics] == [0, 1, 0, 1]


def test_ids_do_not_shift_when_one_topic_outgrows_another(desk):
    small, large = desk.send(report("small")), desk.send(report("large"))
    desk.send_all(report("large", number) for number in range(1, 10))
    desk.restart()
    assert desk.send(report("small", 1))["topic_id"] == small["topic_id"]
    assert desk.send(report("large", 10))["topic_id"] == large["topic_id"]


def test_ids_come_from_the_record_and_not_from_its_position(desk):
    desk.fill(3)
    late, early = desk.send(report("dam")), Desk().send(report("dam"))
    assert (late["id"], late["topic_id"]) == (early["id"], early["topic_id"])


def test_streams_and_languages_have_their_own_topics(desk):
    outcomes = desk.send_all(
        [report("dam"), report("dam", stream="other"), report("dam", 1, lang="de")]
    )
    assert [outcome["type"] for outcome in outcomes] == ["topic.new"] * 3
    assert len({outcome["topic_id"] for outcome in outcomes}) == 3


def test_a_stream_past_the_limit_is_rejected():
    pipeline = Pipeline(Settings(detector={"max_streams": 1}))
    pipeline.process(report("dam"))
    with pytest.raises(RejectedError, match="max_streams"):
        pipeline.process(report("dam", stream="other"))
    assert pipeline.process(report("dam", 1))[0].seq == 2


def test_a_known_topic_past_the_limit_is_rejected():
    pipeline = Pipeline(Settings(detector={"max_topics": 1}))
    pipeline.process(report("dam", known_topic="dam"))
    with pytest.raises(RejectedError, match="max_topics"):
        pipeline.process(report("vote", known_topic="vote"))
    assert pipeline.process(report("dam", 1, known_topic="dam"))[0].size == 2


@pytest.mark.parametrize("text", ["", "of the", "。。。", "12 34"])
def test_an_article_without_words_is_skipped(desk, text):
    outcome = desk.send({"id": "empty", "text": text})
    assert (outcome["type"], outcome["reason"]) == ("article.skipped", "no_words")
    assert desk.detector.census().live_topics == 0


def test_a_known_topic_takes_its_articles_unscored_and_then_attracts_others(desk):
    seeds = desk.send_all([report("dam", known_topic="K"), report("vote", known_topic="K")])
    assert [seed["type"] for seed in seeds] == ["topic.new", "topic.tracked"]
    desk.fill(100)
    assert desk.send(report("dam", 1))["topic_id"] == seeds[0]["topic_id"]
    assert desk.topic_of("vote-0") == seeds[0]["topic_id"]


def test_a_dry_run_predicts_the_outcome_and_changes_nothing(desk):
    desk.send_all(SAMPLE[:100])
    for article in SAMPLE[100:140]:
        desk.detector.take_journal()
        candidates = desk.detector.explain(analyse(article))
        assert desk.detector.take_journal() == b""
        outcome = desk.send(article)
        if outcome["type"] in ("topic.new", "topic.tracked"):
            expected = [outcome["topic_id"]] if outcome["type"] == "topic.tracked" else []
            assert [each.topic_id for each in candidates if each.chosen] == expected


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_most_reports_of_each_sample_story_end_up_together(desk, lang):
    articles = [article for article in SAMPLE if article["lang"] == lang]
    desk.send_all(articles)
    pairs = Counter((each["gold_topic"], desk.topic_of(each["id"])) for each in articles)
    for side in (0, 1):
        largest = {pair[side]: size for pair, size in reversed(pairs.most_common())}
        assert sum(largest.values()) > 0.8 * len(articles)


def test_labels_are_a_real_headline_and_distinct_words(desk):
    titles = ["Flood hits Tarnley", "Floods swamp Tarnley", "Tarnley flooding: flood wall fails"]
    for number, title in enumerate(titles):
        text = f"Tarnley floods, flooding and floodwater fill street {number}."
        desk.send({"id": number, "title": title, "text": text, "published_at": day(0)})
    label = desk.of_type("topic.updated")[-1]
    assert label["headline"] in titles
    assert "Tarnley" in label["keywords"]
    assert sum(word.lower().startswith("flood") for word in label["keywords"]) == 1


def test_japanese_keywords_are_words(desk):
    assert {"日銀", "利上げ"} <= set(desk.send({"title": "日銀が利上げを決めた"})["keywords"])


@pytest.mark.parametrize(
    ("title", "text", "phrase"),
    [
        (
            "Fire at Hudson Valley Mall",
            "Shoppers fled Hudson Valley Mall, says J Ortiz.",
            "Hudson Valley Mall",
        ),
        ("県知事選が始まる", "", "県知事選"),
    ],
)
def test_the_parts_of_a_name_are_one_keyword(desk, title, text, phrase):
    keywords = desk.send({"title": title, "text": text})["keywords"]
    assert phrase in keywords
    assert "J" not in keywords


def test_a_quiet_topic_keeps_its_label(desk):
    first = desk.send(report("trial", published_at=day(0)))
    desk.fill(50, published_at=day(2))
    [candidate] = desk.detector.explain(analyse(report("trial", 1)))
    assert candidate.headline == first["headline"]
    assert not [e for e in desk.events[1:] if e.get("topic_id") == first["topic_id"]]


def test_the_api_names_the_cause_of_a_bad_article():
    with pytest.raises(RejectedError, match="title"):
        Pipeline().process({"headline": "Wrong key"})
    with pytest.raises(RejectedError, match="plain data"):
        Pipeline().process({"title": object()})
