import random

from tests.detection.support import Desk, angle, day, prose, report, words


def test_a_topic_is_confirmed_once_by_three_sources(desk):
    for number, source in enumerate("AABCD"):
        desk.send(report("dam", number, source=source))
        assert len(desk.of_type("topic.confirmed")) == (number >= 3)
    assert desk.of_type("topic.confirmed")[0]["sources"] == ["A", "B", "C"]


def test_a_burst_trends_once_and_lists_its_sources(desk):
    desk.fill(30, published_at=day(0))
    desk.send_all(report("dam", n, source=f"S{n}", published_at=day(1 + n / 100)) for n in range(9))
    [trending] = desk.of_type("topic.trending")
    assert len(trending["sources"]) >= 3
    assert set(trending["sources"]) <= {f"S{n}" for n in range(9)}


def test_one_source_alone_raises_no_alert(desk):
    desk.send_all(report("dam", n, source="blog", published_at=day(n / 100)) for n in range(9))
    assert not desk.of_type("topic.confirmed") + desk.of_type("topic.trending")


def test_an_alert_follows_the_article_that_set_it_off_and_tells_of_it(desk):
    desk.fill(30, published_at=day(0))
    for n in range(9):
        article = report("dam", n, url=f"https://news.example/{n}", published_at=day(1))
        desk.send(article)
        if desk.latest[-1]["type"] == "topic.trending":
            break
    alert = desk.latest[-1]
    assert [alert[key] for key in ("article_id", "title", "url")] == [
        article[key] for key in ("id", "title", "url")
    ]
    assert 0.37 <= alert["importance"] == desk.records[alert["topic_id"]]["importance"] < 0.6


def test_reports_spread_over_a_storylines_topics_add_up_to_one_alert():
    desk = Desk(threshold=0.999)
    desk.fill(100, published_at=day(0))
    desk.send_all(angle("storm", n, published_at=day(1)) for n in range(7))
    [alert] = desk.of_type("topic.trending")
    assert alert["size"] == 1
    assert desk.records[f"storyline:{alert['parent_id']}"]["importance"] > alert["importance"]


def test_a_regular_report_never_alerts(desk):
    for n in range(30):
        desk.fill(5, published_at=day(n))
        wording = random.Random(n).sample(words("weather", 30), 30)
        title, text = prose(words("weather", 4)), prose(wording + words(n, 2))
        desk.send({"title": title, "text": text, "lang": "en", "published_at": day(n)})
    assert desk.of_type("topic.confirmed")
    assert not desk.of_type("topic.trending")


def test_a_run_of_stock_titles_raises_no_alert(desk):
    desk.fill(100, published_at=day(0))
    for n, when in enumerate([0, 0, 1, 1, 1, 1, 1, 1, 1, 1]):
        title = f"Fund {words(n, 1)[0]} sets monthly payout"
        desk.send(report("payout", n, title=title, published_at=day(when)))
    assert desk.of_type("topic.confirmed")
    assert not desk.of_type("topic.trending")


def test_a_flood_of_figures_never_alerts(desk):
    desk.fill(30, published_at=day(0))
    for n in range(20):
        prices = report("prices", n, published_at=day(1))
        desk.send(
            prices | {"text": prices["text"] + " Quotes: 11, 12, 13, 14, 15, 16, 17, 18, 19."}
        )
    assert desk.of_type("topic.confirmed")
    assert not desk.of_type("topic.trending")


def test_a_wire_that_names_itself_on_every_article_has_alerts(desk):
    desk.fill(200, source="wire", published_at=day(0))
    desk.send_all(report("dam", n, source="wire", published_at=day(1)) for n in range(9))
    assert len(desk.of_type("topic.trending")) == 1


def test_a_backfill_is_marked_late_and_raises_no_alert(desk):
    desk.fill(60, published_at=day(2000))
    assert not any("late" in event for event in desk.events)
    desk.send_all(report("dam", n, published_at=day(n / 100)) for n in range(9))
    assert [event["late"] for event in desk.of_type("topic.confirmed")] == [True]
    assert not desk.of_type("topic.trending")


def test_alerts_keep_to_one_in_a_hundred_articles_when_every_story_outdoes_the_last(desk):
    for story in range(55):
        desk.send_all(report(story, n, published_at=day(story / 10)) for n in range(4 + story))
    assert 5 < len(desk.of_type("topic.trending")) < 1705 / 100 + 15


def test_a_burst_is_measured_against_the_streams_usual_rate(desk):
    def cover(story, reports):
        before = len(desk.of_type("topic.trending"))
        desk.send_all(report(story, n, source=f"S{n}", published_at=day(0)) for n in range(reports))
        return len(desk.of_type("topic.trending")) - before

    for story in range(40):
        cover(story, 8)
    assert cover("usual", 8) == 0
    assert cover("huge", 30) == 1
