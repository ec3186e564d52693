from tests.detection.support import day, report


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


def test_a_report_a_day_is_no_burst(desk):
    desk.send_all(report("dam", n, source=f"S{n}", published_at=day(n)) for n in range(12))
    assert not desk.of_type("topic.trending")


def test_a_burst_is_measured_against_the_streams_usual_rate(desk):
    def cover(story, reports):
        before = len(desk.of_type("topic.trending"))
        desk.send_all(report(story, n, source=f"S{n}", published_at=day(0)) for n in range(reports))
        return len(desk.of_type("topic.trending")) - before

    for story in range(40):
        cover(story, 8)
    assert cover("usual", 8) == 0
    assert cover("huge", 30) == 1
