"""`tdtstream tagger`."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.errors import TdtstreamError
from tdtstream.records import events
from tdtstream.tagging import Model
from tests.tagging.support import ARTICLES, MATCH, SAMPLE, names

ENGLISH = [each for each in ARTICLES if each.get("lang") == "en"]


def tagger(*arguments, **options):
    return CliRunner().invoke(
        app, ["tagger", *map(str, arguments)], catch_exceptions=False, **options
    )


@pytest.fixture
def write(tmp_path):
    def write(records, name="articles.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write


def test_training_reports_each_language_and_tag(tmp_path):
    result = tagger("train", SAMPLE, "--output", tmp_path / "model", "--method", "pdmm")

    assert result.exit_code == 0
    assert [line[:3] for line in result.stdout.splitlines() if "learnt" in line] == ["en:", "ja:"]
    assert result.stdout.count("  sport\n") == 2
    assert Model.load(tmp_path / "model").taggers["en"].description.method == "pdmm"


def test_only_the_latest_training_records_are_learnt_from(write, tmp_path):
    articles = [each | {"split": "train"} for each in ENGLISH[:40]]
    articles += [{"id": "t", "title": "Cat", "tags": ["leak"], "split": "test"}]
    articles += [{"id": "d", "title": "Dog", "tags": ["gone"]}, {"id": "d", "deleted": True}]
    articles += [{"id": "u", "title": "Never tagged"}, {"id": "e", "title": "Elk", "tags": ["old"]}]
    corrections = [
        {"id": "t", "title": "Cat", "tags": ["leak"]},
        {"id": "e", "title": "Elk", "tags": [" new ", 7]},
    ]

    tagger("train", write(articles), write(corrections, "fixes"), "--output", tmp_path / "model")

    description = Model.load(tmp_path / "model").taggers["en"].description
    assert description.articles == 41
    assert set(description.tags) == {"new", "7"} | {t for a in ENGLISH[:40] for t in a["tags"]}


def test_bad_records_are_reported_and_the_rest_are_used(write, tmp_path):
    bad = [[], {"title": "Cat", "tags": [{"name": "a"}]}, {"title": "Dog", "tags": ["x" * 201]}]

    result = tagger("train", write(ENGLISH + bad), "--output", tmp_path / "model")

    assert result.exit_code == 1
    assert f"articles.jsonl:{len(ENGLISH) + 2}: 'tags' is a list of objects" in result.stderr
    assert result.stderr.count("articles.jsonl:") == 3
    assert names(Model.load(tmp_path / "model"), MATCH) == ["sport"]


@pytest.mark.parametrize(
    ("records", "output", "message"),
    [
        ([], "model", "there are no articles"),
        ([{"title": "Cat", "labels": ["a"]}], "model", "no article has tags under 'tags'"),
        ([{"title": "Cat", "tags": ["a"], "split": "test"}], "model", "has the split 'train'"),
        (ENGLISH, "absent/model", "absent is not a directory"),
        (ENGLISH, "", "not a regular file"),
        (ENGLISH, "articles.jsonl", "one of the inputs"),
    ],
)
def test_training_that_cannot_work_says_why(write, tmp_path, records, output, message):
    with pytest.raises(TdtstreamError, match=message):
        tagger("train", write(records), "--output", tmp_path / output)


def test_the_daemons_settings_can_train_the_model_that_they_name(write, tmp_path):
    config = write([{"tagger": {"model": str(tmp_path / "model")}}], "config.yaml")

    assert (
        tagger("train", SAMPLE, "--output", tmp_path / "model", "--config", config).exit_code == 0
    )


def test_events_are_unique_repeatable_and_gapless_in_each_stream(model, model_file, write):
    first, second = ENGLISH[:2]
    removal = {"id": first["id"], "deleted": True}
    file = write([second, first, first | {"stream": "other"}, removal, first, {"title": ""}])

    output = tagger("tag", model_file, file).stdout

    assert tagger("tag", model_file, file).stdout == output
    found = [events.decode(line) for line in output.splitlines()]
    assert [(event.stream[0], event.seq) for event in found] == [
        *[("d", 1), ("d", 2), ("o", 1), ("d", 3), ("d", 4)]
    ]
    assert len({event.id for event in found}) == 5
    assert found[1].time == datetime.fromisoformat(second["published_at"]).astimezone(UTC)
    assert (found[1].type, found[1].article_id) == ("article.tagged", first["id"])
    assert {tag.tag for tag in found[1].tags} == set(first["tags"])
    assert found[1].model == model.name


def test_eval_agrees_with_scikit_learn_on_the_events(write, tmp_path):
    model, test = tmp_path / "model", ENGLISH[50:]
    file = write(
        [a | {"split": "train"} for a in ENGLISH[:50]] + [a | {"split": "test"} for a in test]
    )
    tagger("train", file, "--output", model)

    figures = json.loads(tagger("eval", model, file, "--json").stdout)

    lines = tagger("tag", model, file).stdout.splitlines()[50:]
    binariser = MultiLabelBinarizer()
    true = binariser.fit_transform([article["tags"] for article in test])
    given = binariser.transform([[t.tag for t in events.decode(line).tags] for line in lines])
    for name, average in [("article", "samples"), ("micro", "micro"), ("macro", "macro")]:
        assert figures[f"{name}_f1"] == pytest.approx(f1_score(true, given, average=average))
    assert 0.3 < figures["micro_f1"] < 1
    assert f"micro-F1 {figures['micro_f1']:.4f}" in tagger("eval", model, file).stdout


def test_a_tag_cannot_drive_the_terminal(model_file, write):
    result = tagger("eval", model_file, write([{"title": MATCH, "tags": ["\x1b[2J[red]"]}]))

    assert "\\u001b[2J[red]" in result.stdout


def test_tagging_reads_standard_input_and_needs_no_scikit_learn(model_file):
    command = [sys.executable, "-X", "importtime", "-m", "tdtstream", "tagger", "tag"]
    article = json.dumps({"text": MATCH}).encode()

    result = subprocess.run([*command, model_file, "-"], input=article, capture_output=True)

    assert [tag.tag for tag in events.decode(result.stdout).tags] == ["sport"]
    assert b"numba" in result.stderr
    assert b"sklearn" not in result.stderr


@pytest.fixture
async def filled_topic(kafka_servers, deployment):
    admin = AIOKafkaAdminClient(bootstrap_servers=kafka_servers)
    await admin.start()
    await admin.create_topics([NewTopic(deployment, 1, 1)])
    await admin.close()
    async with AIOKafkaProducer(bootstrap_servers=kafka_servers) as producer:
        for article in ENGLISH:
            await producer.send(deployment, json.dumps(article).encode())
    return deployment


def test_training_from_a_kafka_topic(kafka_servers, filled_topic, tmp_path):
    environment = {"TDTSTREAM_KAFKA__BOOTSTRAP_SERVERS": kafka_servers}

    tagger("train", f"kafka:{filled_topic}", "--output", tmp_path / "model", env=environment)

    assert Model.load(tmp_path / "model").taggers["en"].description.articles == len(ENGLISH)
