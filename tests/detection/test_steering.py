import pytest

from tdtstream.records.commands import Close, Follow, Merge, Move, Rename, Retag, Split, TakeDown
from tests.detection.support import Desk, analyse, day, report


def text(**article):
    return analyse(article).text


@pytest.fixture
def desk():
    desk = Desk()
    desk.fill(10)
    desk.send_all(report(story, number) for number in range(3) for story in ("dam", "vote"))
    return desk


def settle(desk):
    """Give re-estimation every chance to undo a correction."""
    desk.restart()
    desk.fill(150)


def test_a_followed_topic_never_expires():
    desk = Desk(max_topics=3, max_articles=10)
    [followed] = desk.command(Follow, name="Strikes", examples=(text(**report("strike")),))
    desk.fill(20, published_at=day(0))
    desk.restart()
    desk.fill(20, published_at=day(90))
    joined = desk.send(report("strike", 1))
    assert (joined["topic_id"], joined["headline"]) == (followed["topic_id"], "Strikes")


def test_a_topic_followed_by_example_takes_similar_articles(desk):
    [followed] = desk.command(Follow, name="Fire", examples=(text(**report("fire")),))
    settle(desk)
    assert desk.send(report("fire", 1))["topic_id"] == followed["topic_id"]


def test_a_move_teaches_its_topic_and_closes_one_that_it_empties(desk):
    desk.send(report("fire"))
    vote = desk.topic_of("vote-0")
    moved, closed, *_ = desk.command(Move, article_id="fire-0", topic_id=vote)
    assert (moved["type"], moved["cause"], moved["size"]) == ("article.reassigned", "command", 4)
    assert closed["cause"] == "emptied"
    assert desk.detector.explain(analyse(report("fire", 1)))[0].topic_id == vote


def test_moved_articles_are_not_split_off_again(desk):
    vote = desk.topic_of("vote-0")
    for number in range(3):
        desk.command(Move, article_id=f"dam-{number}", topic_id=vote)
    desk.send_all(report("vote", number) for number in range(3, 9))
    assert len(desk.consumer.members(vote)) == 12


def test_a_moved_article_is_not_scored_again_under_a_measure_of_the_paper():
    desk = Desk(measure="wp")
    desk.fill(30)
    desk.send_all(report(story, number) for number in range(3) for story in ("dam", "vote"))
    assert desk.topic_of("dam-2") == desk.topic_of("dam-0")
    desk.command(Move, article_id="dam-2", topic_id=desk.topic_of("vote-0"))
    desk.fill(50)
    assert desk.topic_of("dam-2") == desk.topic_of("vote-0")


def test_a_moved_article_stays_where_it_is_however_it_is_rewritten(desk):
    vote = desk.topic_of("vote-0")
    desk.command(Move, article_id="dam-2", topic_id=vote)
    desk.send(report("fire", id="dam-2"))
    assert desk.topic_of("dam-2") == vote


def test_reprints_move_with_their_original(desk):
    desk.send(report("dam", 2, id="copy"))
    desk.command(Move, article_id="dam-2", topic_id=desk.topic_of("vote-0"))
    assert desk.topic_of("copy") == desk.topic_of("vote-0")


def test_a_merge_sticks_and_draws_both_stories(desk):
    vote = desk.topic_of("vote-0")
    desk.command(Merge, topic_id=desk.topic_of("dam-0"), into=vote)
    settle(desk)
    desk.send_all([report("dam", 3), report("vote", 3)])
    settle(desk)
    assert len(desk.consumer.members(vote)) == 8


def test_a_split_sticks(desk):
    dam = desk.topic_of("dam-0")
    split, moved, *_ = desk.command(Split, topic_id=dam, article_ids=("dam-2",))
    assert (split["from_topic_id"], moved["topic_id"]) == (dam, split["topic_id"])
    desk.send_all(report("dam", number) for number in range(3, 12))
    assert (desk.topic_of("dam-0"), desk.topic_of("dam-2")) == (dam, split["topic_id"])


def test_a_name_outlasts_new_articles(desk):
    desk.command(Rename, topic_id=desk.topic_of("dam-0"), headline="The dam")
    desk.restart()
    assert desk.send_all(report("dam", n) for n in range(3, 12))[-1]["headline"] == "The dam"


def test_a_closed_topic_takes_no_more(desk):
    desk.command(Close, topic_id=desk.topic_of("dam-0"))
    assert desk.send(report("dam", 3))["type"] == "topic.new"


def test_a_retag_is_announced(desk):
    [tagged] = desk.command(Retag, article_id="dam-0", tags=("disaster", "water"))
    assert [tag["tag"] for tag in tagged["tags"]] == ["disaster", "water"]


@pytest.mark.parametrize("name", [{"article_id": "fire-0"}, {"url": "https://news.example/f"}])
@pytest.mark.parametrize("closed", [False, True])
def test_a_taken_down_article_stays_down(desk, name, closed):
    article = report("fire", url="https://news.example/f")
    topic = desk.send(article)["topic_id"]
    desk.send(report("fire", 1))
    if closed:
        desk.command(Close, topic_id=topic)
    before = len(desk.events)
    assert desk.command(TakeDown, **name)[0]["article_id"] == "fire-0"
    desk.restart()
    for resend in (article, {**article, "id": "another"}, {**article, "url": None}):
        assert desk.send(resend)["reason"] == "taken_down"
    desk.send(report("fire", 2, id="fire-1"))
    assert article["title"] not in str(desk.events[before:])


def test_a_url_can_be_taken_down_before_it_arrives(desk):
    assert desk.command(TakeDown, url="https://news.example/f")[0]["type"] == "article.blocked"
    assert desk.send(report("fire", url="https://news.example/f"))["reason"] == "taken_down"


def test_impossible_commands_are_refused_with_the_reason(desk):
    dam = desk.topic_of("dam-0")
    followed = desk.command(Follow, name="F", examples=(text(title="ferry"),))[0]["topic_id"]
    for kind, fields, reason in [
        (Close, {"topic_id": "nothing"}, "not live"),
        (Move, {"article_id": "nothing", "topic_id": dam}, "no topic"),
        (Merge, {"topic_id": dam, "into": dam}, "both"),
        (Merge, {"topic_id": followed, "into": dam}, "never absorbed"),
        (Split, {"topic_id": dam, "article_ids": ("vote-0",)}, "not in topic"),
        (Split, {"topic_id": dam, "article_ids": ("dam-0", "dam-1", "dam-2")}, "leave some"),
        (Follow, {"name": "F", "keywords": text(title="of the")}, "usable words"),
        (TakeDown, {}, "id or URL"),
    ]:
        [refusal] = desk.command(kind, **fields)
        assert refusal["type"] == "command.rejected"
        assert reason in refusal["reason"]


def test_an_article_cannot_be_moved_out_of_a_closed_topic(desk):
    desk.command(Close, topic_id=desk.topic_of("dam-0"))
    [refusal] = desk.command(Move, article_id="dam-0", topic_id=desk.topic_of("vote-0"))
    assert refusal["reason"] == "article dam-0 is in a topic that has closed"


def test_an_empty_id_takes_nothing_down(desk):
    assert desk.command(TakeDown, article_id="")[0]["type"] == "command.rejected"
    desk.command(TakeDown, article_id="", url="https://news.example/f")
    assert desk.send(report("fire"))["type"] == "topic.new"


def test_a_takedown_reaches_a_headline_whose_article_is_forgotten():
    desk = Desk(max_articles=10)
    desk.send(report("fire", known_topic="fires"))
    desk.fill(10)
    before = len(desk.events)
    removed, updated = desk.command(TakeDown, article_id="fire-0")
    assert (removed["type"], updated["headline"]) == ("article.removed", "")
    desk.send(report("fire", 1, known_topic="fires"))
    assert report("fire")["title"] not in str(desk.events[before:])


@pytest.mark.parametrize("name", [{"article_id": "fire-0"}, {"url": "https://news.example/f"}])
def test_an_article_taken_down_after_its_deletion_stays_down(desk, name):
    article = report("fire", url="https://news.example/f")
    desk.send_all([article, {"id": "fire-0", "deleted": True}])
    desk.command(TakeDown, **name)
    for resend in ({**article, "id": "another"}, {**article, "url": None}):
        assert desk.send(resend).get("reason") == "taken_down"


def test_a_skipped_article_is_taken_down_by_its_url(desk):
    url = "https://news.example/f"
    assert desk.send({"id": "n", "title": "555 0100", "url": url})["reason"] == "no_words"
    [removed] = desk.command(TakeDown, url=url)
    assert (removed["type"], removed["article_id"]) == ("article.removed", "n")


def test_a_large_topic_left_without_a_headline_takes_the_next_articles():
    desk = Desk(max_articles=10)
    desk.send_all(report("fire", number, known_topic="fires") for number in range(6))
    desk.fill(10)
    for number in range(6):
        desk.command(TakeDown, article_id=f"fire-{number}")
    article = report("fire", 6, known_topic="fires")
    assert desk.send(article)["headline"] == article["title"]


def test_an_article_can_be_deleted_though_its_url_was_taken_down_with_another(desk):
    url = "https://news.example/f"
    desk.send_all([report("fire", url=url), report("flood", url=url)])
    desk.command(TakeDown, article_id="fire-0")
    assert desk.send(report("flood", url=url, deleted=True))["type"] == "article.removed"


def test_a_command_sent_twice_repeats_no_event_id_and_follows_no_second_topic(desk):
    common = {"id": "twice", "stream": "default", "actor": "editor"}
    rename = Rename(**common, topic_id=desk.topic_of("dam-0"), headline="The dam")
    first, second = (desk.detector.process(rename)[0] for _ in range(2))
    assert first.id != second.id

    follow = Follow(**common | {"id": "again"}, name="Ferries", examples=(text(title="ferry"),))
    kinds = [desk.detector.process(follow)[0].type for _ in range(2)]
    assert kinds == ["topic.followed", "command.rejected"]
