import json
import re
from collections import Counter
from importlib.resources import files
from itertools import islice

import pytest

from benchmarks.speed.editions import Editions
from benchmarks.speed.figures import Figure


def test_editions_keep_the_word_distribution_and_grow_the_vocabulary():
    lines = (files("tdtstream") / "sample/news.jsonl").read_text("utf-8").splitlines()
    real = [article for article in map(json.loads, lines) if article["title"].isascii()]
    stream = Editions(real).stream(per_day=100)
    first, second = (list(islice(stream, len(real))) for _ in range(2))

    def words(articles):
        text = " ".join(f"{article['title']} {article.get('text', '')}" for article in articles)
        return Counter(re.findall("[a-z]+", text.lower()))

    assert sorted(words(second).values()) == sorted(words(real).values())
    assert words(second)["the"] == words(real)["the"]
    assert len(words(second).keys() - words(first).keys()) > len(words(first)) / 4
    assert len({article["id"] for article in first + second}) == 2 * len(real)
    assert first[100]["published_at"] - first[0]["published_at"] == 86_400


@pytest.mark.parametrize(
    ("target", "verdict"),
    [({"at_least": 2}, "met"), ({"at_least": 3}, "MISSED"), ({"at_most": 1.5}, "MISSED")],
)
def test_a_figure_is_judged_by_its_median(target, verdict):
    row = Figure("speed", [1, 9, 2], **target).row(judged=True)
    assert "| 2 × (1 to 9) |" in row
    assert f"| {verdict} |" in row
