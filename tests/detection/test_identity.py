"""Resends, edits, removals, reprints and boilerplate."""

import pytest

from tdtstream.detection.state import CommonState
from tdtstream.detection.storage import snapshot
from tests.detection.support import Desk, analyse, day, prose, report, words

PLUG = (
    "Sign up for our free morning newsletter and receive the biggest stories, exclusive offers, "
    "puzzles and recipes straight to your inbox. Download our mobile app for breaking alerts."
)
COOKIES = (
    "We use cookies and similar technologies to improve browsing, personalise adverts and analyse "
    "traffic. By clicking accept you consent to storing identifiers on your device, as our "
    "privacy policy describes. Manage preferences or withdraw consent in the settings panel."
)


def test_a_resend_is_skipped_every_time(desk):
    outcomes = desk.send_all([report("dam")] * 3)
    assert [outcome.get("reason") for outcome in outcomes] == [None, "unchanged", "unchanged"]


def test_an_edit_replaces_the_article_and_counts_once(desk):
    article = {"url": "https://news.example/ferry", "text": "A ferry caught fire near Skerry."}
    first = desk.send({**article, "title": "Ferry fire: 3 hurt"})
    edit = desk.send({**article, "title": "Ferry fire: 5 hurt"})
    assert (edit["type"], edit["topic_id"], edit["size"]) == (
        "article.updated",
        first["topic_id"],
        1,
    )
    assert edit["headline"] == "Ferry fire: 5 hurt"


def test_after_an_edit_only_the_new_words_attract(desk):
    desk.fill(10)
    edited = desk.send(report("dam"))["topic_id"]
    desk.send(report("vote", id="dam-0"))
    assert desk.send(report("dam", 1))["type"] == "topic.new"
    assert desk.send(report("vote", 1))["topic_id"] == edited


def test_an_edited_article_weighs_as_if_it_had_always_read_so():
    edited, direct = Desk(), Desk()
    edited.send_all([report("dam", 0), report("dam", 1), report("dam", 2, id="dam-1")])
    direct.send_all([report("dam", 0), report("dam", 2, id="dam-1")])
    probe = analyse(report("dam", 3))
    [after_edit], [expected] = edited.detector.explain(probe), direct.detector.explain(probe)
    assert after_edit.z == pytest.approx(expected.z, rel=0.05)


def test_a_removal_takes_the_article_out_of_the_label(desk):
    desk.send_all([report("dam", 0), report("dam", 1)])
    topic = desk.topic_of("dam-0")
    named = 0 if desk.consumer.headlines[topic] == report("dam", 0)["title"] else 1
    assert desk.send({"id": f"dam-{named}", "deleted": True})["type"] == "article.removed"
    label, left = desk.latest[-1], report("dam", 1 - named)
    assert (label["type"], label["size"], label["headline"]) == ("topic.updated", 1, left["title"])
    assert all(word.lower() in left["text"].lower() for word in label["keywords"])


def test_removing_the_last_article_closes_the_topic_without_its_words(desk):
    desk.send(report("dam"))
    desk.send({"id": "dam-0", "deleted": True})
    closed = desk.latest[-1]
    assert (closed["type"], closed["cause"], closed["headline"]) == ("topic.closed", "emptied", "")
    assert desk.send({"id": "dam-0", "deleted": True})["reason"] == "nothing_to_remove"
    assert desk.send(report("dam"))["type"] == "topic.new"


def test_ids_are_remembered_for_the_window_and_never_reused_after_it():
    desk = Desk(max_articles=5, max_ids=0)
    first = desk.send(report("dam"))
    desk.fill(4)
    assert desk.send(report("dam"))["type"] == "article.skipped"
    desk.fill(1)
    again = desk.send(report("dam"))
    assert again["type"] == "topic.new"
    assert again["topic_id"] != first["topic_id"]
    assert desk.detector.census().forgotten_articles == 2


def test_wire_copy_is_one_original_with_reprints_and_no_burst(desk):
    wire = report("dam", published_at=day(0))
    outcomes = desk.send_all({**wire, "id": n, "source": f"outlet {n}"} for n in range(30))
    assert [outcome.get("duplicate_of") for outcome in outcomes] == [None] + ["0"] * 29
    assert not desk.of_type("topic.confirmed") + desk.of_type("topic.trending")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.rsplit(". ", 1)[0],
        lambda text: text.split(". ", 1)[1],
        lambda text: text[:-30],
        lambda text: text.upper(),
        lambda text: f"{text}\nCopyright Meridel Wire. Follow us for more.",
    ],
)
def test_a_reprint_is_found_under_a_new_headline(desk, change):
    original = report("dam")
    desk.send(original)
    copy = {"id": "copy", "title": "Engineers face questions", "text": change(original["text"])}
    assert desk.send(copy)["duplicate_of"] == "dam-0"


def test_a_reprint_takes_over_when_its_original_is_removed(desk):
    desk.send_all([report("dam"), report("dam", id="copy"), {"id": "dam-0", "deleted": True}])
    assert desk.send(report("dam", id="third"))["duplicate_of"] == "copy"
    assert desk.send(report("dam", 1))["topic_id"] == desk.topic_of("copy")


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        (
            "{} sets quarterly dividend|Qtly div five cts vs five cts prior.\nPay April 15.",
            "Arvale Corp",
            "Bexmoor Inc",
        ),
        (
            "Man shot, police say|Police in {} said a man was shot on Monday night. He was taken "
            "to hospital in a stable condition. No arrests have been made, and detectives are "
            "examining camera footage. Anyone with information should call the tip line.",
            "central Tarnley",
            "central Oxmere",
        ),
        (
            "Lottery results|Here are the winning numbers from the evening draw. Winners have a "
            "year to claim their prizes. The numbers were {}.",
            "4, 8, 15 and 16",
            "23, 42, 7 and 9",
        ),
    ],
)
def test_reports_written_to_one_template_are_not_copies(desk, template, first, second):
    for blank in (first, second):
        title, text = template.format(blank).split("|")
        assert "duplicate_of" not in desk.send({"title": title, "text": text})


@pytest.mark.parametrize("source", [None, "Herald"])
def test_a_shared_plug_links_nothing(desk, source):
    for number in range(50):
        own = words(number, 8)
        article = {"title": " ".join(own[:4]), "text": f"{prose(own)} {PLUG}", "source": source}
        assert desk.send(article)["type"] == "topic.new"
    assert len(desk.consumer.live) == 50


def test_articles_whose_body_is_a_cookie_notice_go_by_their_titles(desk):
    titles = [
        "Tarnley dam bursts after record rain",
        "Oxmere mayor resigns over stadium contract",
        "Astronomers spot twin comets near Jupiter",
        "Mayor of Oxmere resigns amid stadium row",
        "Record rain bursts dam at Tarnley",
    ]
    outcomes = desk.send_all({"title": title, "text": COOKIES} for title in titles)
    assert not any("duplicate_of" in outcome for outcome in outcomes)
    topics = [outcome["topic_id"] for outcome in outcomes]
    assert [topics.index(topic) for topic in topics] == [0, 1, 2, 1, 0]


def test_a_forgotten_article_gets_new_ids_though_an_edit_had_put_its_date_back():
    desk = Desk(max_articles=5, max_ids=0)
    article = report("dam", published_at=day(9))
    first = desk.send(article)
    desk.send(report("dam", 1, id=article["id"], published_at=day(1)))
    desk.fill(5, published_at=day(2))
    assert desk.send(article)["topic_id"] != first["topic_id"]


def test_a_forgotten_article_gets_new_ids_when_it_is_resent_under_a_later_date():
    desk = Desk(max_articles=5, max_ids=0)
    first = desk.send(report("dam", published_at=day(0)))
    desk.fill(5, published_at=day(0))
    assert desk.send(report("dam", published_at=day(1)))["topic_id"] != first["topic_id"]


def test_a_small_edit_does_not_let_the_plug_back_in(desk):
    def plugged(story):
        article = report(story)
        return {**article, "text": f"{article['text']} {PLUG}"}

    desk.send_all(map(plugged, range(5)))
    article = plugged("dam")
    topic = desk.send(article)["topic_id"]
    desk.send({**article, "title": f"{article['title']} now"})
    probe = analyse({"title": "Morning newsletter puzzles recipes inbox", "lang": "en"})
    assert topic not in [candidate.topic_id for candidate in desk.detector.explain(probe)]


def test_a_feed_of_nothing_but_edits_does_not_grow_without_end():
    desk = Desk(max_articles=5)
    desk.send(report("dam"))
    for number in range(1500):
        outcome = desk.send(report("live", text=f"The count stands at {number % 2} tonight."))
    assert outcome["type"] == "article.updated"
    assert [event["cause"] for event in desk.of_type("topic.closed")] == ["evicted"]
    [stream] = snapshot.read(desk.detector.freeze().encode(), CommonState(), lambda _: True)
    assert stream.words.languages["en"].engine.overhang() <= 20
