"""Figures and mistakes, against values worked out by hand."""

from datetime import UTC, datetime

import pytest
from pytest import approx

from tdtstream.errors import TdtstreamError
from tdtstream.evaluation import Answer, Figures, Grouping, score
from tdtstream.records import events

NOW = datetime.fromtimestamp(0, UTC)
FILLER = {"id": "e", "stream": "s", "seq": 1, "time": NOW, "published_at": NOW, "cause": "split"}


def event(kind, **fields):
    return kind(
        **dict.fromkeys(kind.__struct_fields__)
        | {name: value for name, value in FILLER.items() if name in kind.__struct_fields__}
        | fields
    )


def new(article, topic):
    return event(events.TopicNew, article_id=article, topic_id=topic, parent_id=topic)


def tracked(article, topic):
    return event(events.TopicTracked, article_id=article, topic_id=topic)


def judge(articles, history, known="", parents=None):
    """An article such as `a1` belongs to the gold topic `a`."""
    answers = {
        ("s", name): Answer(name[0], (parents or {}).get(name[0]), name in known.split())
        for name in articles.split()
    }
    return score(answers, Grouping.of(history))


MUDDLED = [new("a1", "X"), tracked("a2", "X"), tracked("b1", "X"), new("a3", "Y"), new("b2", "Z")]


def test_a_muddled_grouping():
    figures = judge("a1 a2 b1 a3 b2", MUDDLED)
    assert figures.b3_precision == approx((2 / 3 + 2 / 3 + 1 / 3 + 1 + 1) / 5)
    assert figures.b3_recall == approx((2 / 3 + 2 / 3 + 1 / 2 + 1 / 3 + 1 / 2) / 5)
    assert figures.b3_f1 == approx(176 / 285)
    assert figures.b3_f1_if_all_alone == approx(4 / 7)
    assert figures.new_topic_f1 == approx(2 / 5)
    # X would cost `a` a false alarm of 1/2, so Y is its cheaper match. Z is that of `b`.
    assert (figures.miss, figures.false_alarm) == approx(((2 / 3 + 1 / 2) / 2, 0))
    assert (figures.known_miss, figures.parent_b3_f1) == (None, None)


def test_moves_and_chains_of_merges_count_at_the_end_but_not_on_arrival():
    repairs = [
        event(events.ArticleReassigned, article_id="b1", topic_id="Z"),
        event(events.TopicSplit, topic_id="W", parent_id="W"),
        event(events.TopicMerged, topic_id="Y", into="X"),
        event(events.TopicMerged, topic_id="X", into="W"),
    ]
    figures = judge("a1 a2 b1 a3 b2", MUDDLED + repairs)
    assert (figures.b3_f1, figures.found_topics, figures.reassigned_share) == (1, 2, 1 / 5)
    assert figures.b3_f1_on_arrival == approx(176 / 285)


def test_skipped_and_removed_articles_are_alone_but_a_resend_stays():
    history = [new("a1", "X"), tracked("a2", "X"), tracked("a3", "X")]
    history += [event(events.ArticleSkipped, article_id=name) for name in ("a4", "a1")]
    figures = judge("a1 a2 a3 a4", [*history, event(events.ArticleRemoved, article_id="a3")])
    assert (figures.b3_recall, figures.b3_recall_on_arrival) == approx((6 / 16, 10 / 16))


def test_a_known_topic_is_judged_by_its_home_which_no_other_may_claim():
    history = [new("a0", "X"), tracked("a1", "X"), new("a2", "Y"), tracked("a3", "Y")]
    history += [tracked("b1", "X"), tracked("b2", "X"), new("c1", "Z")]
    figures = judge("a0 a1 a2 a3 b1 b2 c1", history, known="a0")
    assert (figures.articles, figures.grown_share) == (6, 1 / 2)
    assert (figures.known_miss, figures.unseen_miss) == approx((2 / 3, 1))
    assert figures.detection_cost == approx(5 / 6 + 4.9 * (2 / 3 + 0) / 2)


def test_parents_are_the_last_announced():
    history = [new("a1", "X"), new("b1", "Y"), new("c1", "Z")]
    history += [event(events.TopicUpdated, topic_id="Y", parent_id=parent) for parent in "ZX"]
    figures = judge("a1 b1 c1", history, parents={"b": "a"})
    assert (figures.parent_b3_f1, figures.parent_b3_f1_if_flat) == approx((1, 4 / 5))


def test_a_mean_leaves_out_the_runs_that_lack_a_figure():
    history = [new("a1", "X"), tracked("a2", "X")]
    mean = Figures.mean([judge("a1 a2", history), judge("a1 a2", history, known="a1")])
    assert (mean.articles, mean.known_miss, mean.parent_b3_f1) == (1.5, 0, None)


def test_something_must_be_left_to_score():
    with pytest.raises(TdtstreamError, match="none is left to score"):
        judge("a1", [new("a1", "X")], known="a1")
