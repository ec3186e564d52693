"""What a known id means: a correction, a rewrite, or another article altogether."""

import pytest
from msgspec.structs import replace

from tests.detection.support import analyse, day, report


@pytest.mark.parametrize("field", ["url", "source"])
def test_a_correction_of_one_field_is_an_edit(desk, field):
    article = report("quake", url="https://a.example/1", source="a", published_at=day(0))
    desk.send(article)
    assert desk.send(article | {field: "https://b.example/2"})[field] == "https://b.example/2"
    assert desk.latest[0]["type"] == "article.updated"


def test_tracking_parameters_make_no_edit(desk):
    desk.send(report("quake", url="https://a.example/1"))
    assert (
        desk.send(report("quake", url="https://a.example/1?utm_medium=x"))["reason"] == "unchanged"
    )


def test_an_undated_edit_keeps_the_date(desk):
    desk.send(report("quake", published_at=day(0)))
    desk.fill(5, published_at=day(1))
    assert desk.send(report("quake", title="Changed"))["published_at"] == "2020-01-01T00:00:00Z"


def test_an_edit_about_something_else_leaves_its_topic_but_not_with_its_reprints(desk):
    quake, flood = (desk.send(report(story))["topic_id"] for story in ("quake", "flood"))
    desk.send_all([report("quake", id="copy"), report("quake", 1)])
    desk.send(report("flood", 1, id="quake-0"))
    desk.send(report("fire", id="quake-1"))
    assert (desk.topic_of("quake-0"), desk.topic_of("copy")) == (flood, quake)
    assert desk.consumer.members(desk.topic_of("quake-1")) == {"quake-1"}
    assert desk.send(report("quake", 2))["topic_id"] == quake


def send(desk, article, borrowed):
    return desk.process(replace(analyse(article), id_is_borrowed=borrowed))[0]


@pytest.mark.parametrize(
    ("borrowed", "marks"),
    [
        (False, lambda n: {"url": f"https://a.example/{n}"}),
        (False, lambda n: {"source": f"outlet {n}"}),
        (True, lambda n: {"url": "https://a.example/"}),
        (True, lambda n: {"source": "wire"}),
        (True, lambda n: {}),
    ],
)
def test_articles_that_share_an_id_are_all_kept_and_found_again(desk, borrowed, marks):
    # Once the id is known to be reused, two reports on one story are not versions of each other.
    articles = [report(f"story{(n + 1) // 2}", n, id="same", **marks(n)) for n in range(80)]
    ids = [send(desk, article, borrowed)["article_id"] for article in articles]
    assert len(set(ids)) == len(desk.consumer.topic_of) == 80
    assert desk.detector.census().reused_ids == 79
    desk.restart()
    assert {send(desk, article, borrowed)["reason"] for article in articles} == {"unchanged"}
    for number in (0, 1, 7, 79):
        edit = articles[number] | {"text": articles[number]["text"] + " More follows."}
        outcome = send(desk, edit, borrowed)
        assert (outcome["type"], outcome["article_id"]) == ("article.updated", ids[number])
    assert outcome["given_id"] == "same"


def test_a_removal_finds_the_namesake_with_its_address(desk):
    ids = [
        desk.send(report(story, id="same", url=f"https://a.example/{story}"))["article_id"]
        for story in "abc"
    ]
    removed = desk.send({"id": "same", "url": "https://a.example/b", "deleted": True})
    assert (removed["type"], removed["article_id"]) == ("article.removed", ids[1])
