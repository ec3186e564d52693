"""`tdtstream eval`, and the corpora that it hands to the detector."""

import json
from collections import Counter
from importlib.resources import files
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.errors import TdtstreamError
from tdtstream.evaluation import paper_splits, read_corpus
from tdtstream.settings import Settings
from tdtstream.sources.files import read_file

SAMPLE = files("tdtstream") / "sample" / "news.jsonl"
FERRY = "Ferry catches fire off Skerry harbour as crew evacuate passengers"


@pytest.fixture
def file_of(tmp_path):
    def write(articles):
        path = tmp_path / "articles.jsonl"
        path.write_text("".join(json.dumps(article) + "\n" for article in articles))
        return path

    return write


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False)


def test_the_worst_mistakes_are_shown_with_harmless_headlines(file_of):
    labels = [(FERRY, "a"), (FERRY, "a"), (FERRY, "b"), ("Chess \x1b[2J prodigy wins title", "b")]
    path = file_of({"id": i, "title": t, "gold_topic": g} for i, (t, g) in enumerate(labels))
    figures = json.loads(run(path, "--json", "--threshold", 0).stdout)
    [merge], [split] = figures["merges"], figures["splits"]
    assert (merge["loss"], split["loss"]) == pytest.approx((1 / 3, 1 / 4))
    assert [(part["article_id"], part["articles"]) for part in merge["parts"]] == [
        ("0", 2),
        ("2", 1),
    ]
    table = run(path, "--threshold", 0).stdout
    assert "final          0.6667  0.7500  0.7059" in table
    assert "prodigy wins title" in table
    assert "\x1b" not in table


def test_a_sweep_trades_false_alarms_for_misses_and_draws_them(tmp_path):
    image = tmp_path / "det.svg"
    output = run(SAMPLE, "--json", "--threshold", 0.99, "--threshold", 0.01, "--det", image).stdout
    lax, strict = map(json.loads, output.splitlines())
    assert lax["false_alarm"] > strict["false_alarm"]
    assert lax["found_topics"] < strict["found_topics"]
    dots = ElementTree.parse(image).findall(".//{*}circle")
    assert len(dots) == 2
    assert float(dots[0].get("cx")) > float(dots[1].get("cx"))


def test_no_false_alarms_are_drawn_at_0_and_not_on_the_scale(tmp_path):
    image = tmp_path / "det.svg"
    output = run(SAMPLE, "--json", "--threshold", 0.01, "--threshold", 1, "--det", image).stdout
    assert json.loads(output.splitlines()[1])["false_alarm"] == 0
    page = ElementTree.parse(image)
    strict = page.findall(".//{*}circle")[1]
    assert [t.text for t in page.findall(".//{*}text") if t.get("x") == strict.get("cx")] == ["0"]


def test_the_papers_protocol_tells_tracking_from_detection():
    table = run(SAMPLE, "--paper", "--measure", "wp", "--threshold", 2, "--threshold", 4).stdout
    for words in ("over 3 splits", "measure wp", "lowest", "on known topics", "on unseen topics"):
        assert words in table


def test_splits_teach_two_thirds_of_two_thirds_first_and_reveal_nothing_else(file_of):
    path = file_of({"id": i, "title": FERRY, "gold_topic": f"gold-{i % 9}"} for i in range(54))
    settings = Settings(input={"pass_through": ["gold_topic"]})
    corpus = read_corpus(read_file(path), settings, pytest.fail)
    assert "gold-" not in repr(corpus.articles)
    splits = paper_splits(corpus, seed=1)
    assert splits == paper_splits(corpus, seed=1) != paper_splits(corpus, seed=2)
    assert len({repr(split.answers) for split in splits}) == 3
    for split in splits:
        known, tested = split.articles[:24], split.articles[24:]
        assert list(Counter(article.known_topic for article in known).values()) == [4] * 6
        assert [answer.known for answer in split.answers.values()] == [True] * 24 + [False] * 30
        assert "gold-" not in repr(tested)
        assert tested == sorted(tested, key=lambda article: int(article.id))


def test_a_bad_label_is_reported_and_the_rest_are_scored(file_of):
    path = file_of([{"title": FERRY, "gold_topic": 7}, {"title": "Chess", "gold_topic": ["a"]}])
    result = run(path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["articles"]) == (1, 1)
    assert f"{path}:2: 'gold_topic' is not a string" in result.stderr


@pytest.mark.parametrize(
    ("articles", "options", "message"),
    [
        ([], [], "there are no articles"),
        ([{"headline": FERRY}], [], "input.fields.title: headline"),
        ([{"title": FERRY}], [], "has a 'gold_topic'"),
        ([{"title": FERRY, "gold_topic": "a"}], ["--paper"], "at least two gold topics"),
        ([], ["--threshold", 3], "from 0 to 1"),
        ([], ["--measure", "ts", "--threshold", "nan"], "finite"),
        ([], ["--det", "."], "not a regular file"),
    ],
)
def test_what_cannot_be_evaluated_is_named(file_of, articles, options, message):
    with pytest.raises(TdtstreamError, match=message):
        run(file_of(articles), *options)
