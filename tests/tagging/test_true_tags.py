"""How the tags of training articles are read."""

import csv

import pytest

from tdtstream import Tagger, TdtstreamError
from tests.tagging.support import ARTICLES

ENGLISH = [each for each in ARTICLES if each.get("lang") == "en"][:24]


def articles(*tags):
    return [each | {"tags": tags[n % len(tags)]} for n, each in enumerate(ENGLISH)]


def learnt(data, settings=None):
    return Tagger.train(data, settings, progress=False).tags


@pytest.mark.parametrize(
    "cell",
    [
        ["a b", "c"],
        "a b|c",
        "a b; c",
        "a b, c",
        "a b、c",
        '["a b", "c"]',
        "['a b' 'c']",
        {"a b": 1, "c": True, "d": 0},
    ],
)
def test_tags_are_mapped_and_read_from_a_cell(cell):
    rows = [each | {"subjects": cell} for each in ENGLISH]
    assert learnt(rows, {"input.fields.tags": "subjects"}) == ["a b", "c"]


def test_spellings_of_one_tag_become_the_commonest():
    rows = articles(["Sport"], ["Sport", "sport "], ["ＳＰＯＲＴ"], ["café"], ["cafe\u0301\u200b"])
    tagger = Tagger.train(rows, progress=False)

    assert tagger.tags == ["Sport", "café"]
    judged = tagger.evaluate(articles(["SPORT"], ["SPORT"], ["SPORT"], ["CAFÉ"], ["Café"]))
    assert [(tag.tag, tag.true) for tag in judged.tags] == [("Sport", 15), ("café", 9)]


def test_a_file_has_one_separator(tmp_path):
    with (tmp_path / "articles.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", "title", "text", "tags"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(articles("food, drink|wine", "food, drink", "wine"))

    assert learnt(tmp_path / "articles.csv") == ["food, drink", "wine"]


def test_a_stray_mark_within_a_name_is_no_separator():
    rows = articles("a, b", "b, c", "a, c", "c, a", "R|D, a")
    assert learnt(rows) == ["R|D", "a", "b", "c"]


def test_iptc_names_keep_their_commas():
    assert learnt(articles("crime, law and justice", "sport")) == [
        "crime, law and justice",
        "sport",
    ]


@pytest.mark.parametrize(
    "rows",
    [
        articles([1, 0, 0], [0, 1, 0]),
        articles([1.0, 0.0], [0.0, 1.0]),
        articles([True, False], [False, True]),
        articles("[1 0 0]", "[0 1 0]"),
        articles("1;0", "0;1"),
        [{"title": each["title"], "sport": 1, "crime": 0} for each in ENGLISH],
    ],
)
def test_one_hot_labels_are_refused(rows):
    with pytest.raises(TdtstreamError, match="one-hot"):
        learnt(rows)


def test_numbers_that_name_classes_are_tags():
    assert learnt(articles([0], [1], [0, 1], 1)) == ["0", "1"]
