"""Training from the names of tags alone."""

import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from tdtstream import Tagger, TdtstreamError
from tdtstream.cli import app
from tdtstream.tagging import TagName, read_names
from tests.tagging.support import ARTICLES, SAMPLE

NAMES = sorted({tag for each in ARTICLES for tag in each["tags"]})
#: Headlines alone, which are quick to encode.
UNTAGGED = [
    {"id": each["id"], "title": each["title"], "lang": each.get("lang")} for each in ARTICLES
]


def test_english_names_tag_both_languages_and_no_figure_is_claimed(encoder_model, tmp_path):
    news, model = tmp_path / "news.jsonl", tmp_path / "model"
    news.write_text("\n".join(json.dumps(each | {"tags": []}) for each in UNTAGGED))
    command = ["tagger", "train", str(news), "--names", "iptc", "--output", str(model)]

    environment = {"TDTSTREAM_ENCODER__MODEL": encoder_model, "TDTSTREAM_ENCODER__THREADS": "1"}

    result = CliRunner().invoke(app, command, env=environment)

    assert result.stdout.count("No figure has been checked against true tags") == 2
    assert "F1" not in result.stdout
    given = Counter(
        (each.get("lang"), *each["tags"], tags[0].tag, tags[0].code)
        for each, tags in zip(ARTICLES, Tagger.load(model).tag(UNTAGGED), strict=True)
        if tags
    )
    for lang in ("en", "ja"):
        commonest = next(key for key, _ in given.most_common() if key[:2] == (lang, "sport"))
        assert commonest[2:] == ("sport", "medtop:15000000")


def test_tagged_articles_overrule_the_names(encoder_model):
    settings = {"encoder.model": encoder_model, "encoder.threads": 1}
    sport = [row for row, each in zip(UNTAGGED, ARTICLES, strict=True) if each["tags"] == ["sport"]]
    told = [row | {"tags": ["Business", "unlisted"]} for row in sport[::2]]

    plain = Tagger.train(UNTAGGED, settings, names=NAMES, progress=False)
    steered = Tagger.train(UNTAGGED + told, settings, names=NAMES, progress=False)

    def share(tagger, name):
        return sum(name in [tag.tag for tag in tags] for tags in tagger.tag(sport[1::2])) / len(
            told
        )

    assert share(plain, "sport") > 0.6 > 0.2 > share(plain, "business")
    assert share(steered, "business") > 0.6 > 0.3 > share(steered, "sport")
    assert set(steered.tags) <= set(NAMES)
    assert {"politics", "disaster", "crime"} <= set(steered.tags)
    assert steered.expected == {"en": None, "ja": None}


def test_without_an_encoder_the_setting_is_named():
    with pytest.raises(TdtstreamError, match=r"set encoder\.model"):
        Tagger.train(SAMPLE, names=NAMES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_names_is_read_as_it_is_saved(tmp_path, encoding):
    text = 'Sport \r\n\r\n"Food, drink"\t"Wine, beer"\t\r\nSPORT\r\n天気\t雨\r\n'
    (tmp_path / "names.txt").write_bytes(text.encode(encoding))

    assert read_names(str(tmp_path / "names.txt")) == (
        TagName("Sport"),
        TagName("Food, drink", "Wine, beer"),
        TagName("天気", "雨"),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"sport, politics", "has 1"),
        (b"sport\n\tvotes", "names.txt:2: there is a description"),
        (b"sport\n" + b"x" * 201, "names.txt:2: the name is over"),
        (b"sport\ncaf\xe9", "not UTF-8"),
        (b'[\n"sport",\n"politics"\n]', "is JSON"),
    ],
)
def test_a_bad_file_of_names_says_why(tmp_path, content, message):
    (tmp_path / "names.txt").write_bytes(content)
    with pytest.raises(TdtstreamError, match=message):
        read_names(str(tmp_path / "names.txt"))
