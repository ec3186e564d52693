import json

import pytest

from tdtstream.errors import RejectedError
from tdtstream.records.articles import InputRecord
from tdtstream.settings.input import InputSettings
from tdtstream.sources.files import read_file
from tdtstream.steps.parsing import Parser, describe_rejection

DATE, SECONDS = "2025-03-04T09:00:00Z", 1741078800


def parse(record, **settings):
    return Parser(InputSettings(**settings)).parse(InputRecord(json.dumps(record).encode()))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        pytest.param(
            {"source": {"id": None, "name": "Post"}, "title": "T", "url": "u"}
            | {"publishedAt": DATE, "content": None, "description": "B"},
            ("u", "B", "Post", None),
            id="NewsAPI",
        ),
        pytest.param(
            {"title": "T", "url": "u", "description": "Short", "maintext": "B", "text": None}
            | {"date_publish": "2025-03-04 09:00:00", "language": "fr", "source_domain": "p.fr"},
            ("u", "B", "p.fr", "fr"),
            id="news-please",
        ),
        pytest.param(
            {"title": "T", "url": "u", "seendate": "20250304T090000Z"}
            | {"domain": "p.fr", "language": "French"},
            ("u", "", "p.fr", "French"),
            id="GDELT",
        ),
        pytest.param(
            {"uri": "urn:1", "headline": "T", "body_html": "<p>B</p>", "versioncreated": DATE},
            ("urn:1", "B", None, None),
            id="ninjs 1",
        ),
        pytest.param(
            {"uri": "urn:1", "headlines": [{"value": "T"}], "bodies": [{"value": "B"}]}
            | {"versionCreated": DATE, "pubStatus": "usable", "language": "en"},
            ("urn:1", "B", None, "en"),
            id="ninjs 3",
        ),
    ],
)
def test_a_known_shape_needs_no_settings(caplog, fields, expected):
    article = parse(fields)
    assert (article.id, article.text, article.source, article.lang) == expected
    assert (article.title, article.published_at, article.deleted) == ("T", SECONDS, False)
    assert caplog.messages == []


def test_standard_keys_and_settings_win_over_a_shape():
    fields = {"title": "T", "publishedAt": DATE, "content": "Cut", "full": "Whole"}
    assert parse(fields | {"text": "Own"}).text == "Own"
    assert parse(fields, fields={"text": "full"}).text == "Whole"


@pytest.mark.parametrize("status", ["canceled", "withheld"])
def test_a_withdrawn_ninjs_item_is_a_removal(status):
    article = parse({"uri": "urn:1", "pubstatus": status})
    assert (article.id, article.deleted) == ("urn:1", True)


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"response": {"results": [{"headline": "A"}, {"headline": "B"}]}}, ".response.results[]"),
        ({"articles": [{"title": "A"}]}, ".articles[]"),
        ({"a1": {"title": "A"}, "a2": {"title": "B"}}, "'.[]'"),
        ({"title": {"0": "A", "1": "B"}, "text": {"0": "C", "1": "D"}}, 'orient="records"'),
        ({"title": ["A", "B"], "text": ["C", "D"]}, 'orient="records"'),
        ({"columns": ["title"], "index": [0], "data": [["A"]]}, 'orient="records"'),
    ],
)
def test_a_record_of_many_articles_is_to_be_split_and_never_mapped(fields, advice):
    with pytest.raises(RejectedError) as caught:
        parse(fields)
    rejection = describe_rejection(InputRecord(json.dumps(fields).encode()), caught.value)
    assert advice in rejection.message
    assert rejection.keys == ()


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Fire \ud83d…", "Fire \ufffd…"),
        ("\ude00 Fire 😀 \\ud83d", "\ufffd Fire 😀 \\ud83d"),
    ],
)
def test_half_an_emoji_spoils_one_character(tmp_path, written, read):
    response = {"status": "ok", "articles": [{"title": written}, {"title": "Comet"}]}
    (file := tmp_path / "response.json").write_text(json.dumps(response))
    [batch] = read_file(file)

    assert parse({"title": written}).title == read
    assert [Parser(InputSettings()).parse(each).title for each in batch.records] == [read, "Comet"]
