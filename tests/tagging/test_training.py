"""What a trained model does, and what training makes of awkward corpora."""

import pytest
from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.records.analysed import Tagging
from tdtstream.settings import Settings
from tdtstream.tagging import Example, Model, Quality, train
from tests.tagging.support import (
    MATCH,
    METHODS,
    QUAKE,
    RECIPE,
    VOTE,
    examples,
    names,
    text,
    trained,
)


def only(*tags):
    return [
        replace(example, tags=kept)
        for example in examples("en")
        if (kept := tuple(tag for tag in example.tags if tag in tags))
    ]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_tags_unseen_articles_and_survives_its_file(method, tmp_path):
    known, unseen = examples()[::2], examples()[1::2]
    model = trained(known, method=method)
    model.save(tmp_path / "model")

    taggings = Model.load(tmp_path / "model").tag([example.text for example in unseen])

    assert taggings == model.tag([example.text for example in unseen])
    given = [[tag.tag for tag in tagging.tags] for tagging in taggings]
    assert Quality.of(zip([each.tags for each in unseen], given, strict=True)).micro_f1 > 0.65
    for tagging in filter(lambda tagging: tagging.tags, taggings):
        assert sum(tag.share for tag in tagging.tags) == pytest.approx(1, abs=1e-3)
        confidences = [tag.confidence for tag in tagging.tags]
        assert [1, *confidences, 0] == sorted([1, *confidences, 0], reverse=True)
    for nothing in ("", "of the", "zxqv wqpt"):
        assert model.tag([text(nothing)]) == [Tagging([], [], model.name)]
    assert model.tag([]) == []


def test_an_article_is_tagged_the_same_alone_and_among_others(model):
    texts = [example.text for example in examples()] * 4

    assert model.tag(texts) == [model.tag([each])[0] for each in texts]


def test_each_language_has_its_own_tagger_or_none(model):
    assert names(model, QUAKE, "ja") == ["disaster"]
    assert model.tag([text(MATCH, lang="fr")]) == [Tagging([], [], None)]


def test_keywords_are_the_articles_own_words(model):
    (tagging,) = model.tag([text(VOTE)])

    assert len(tagging.keywords) == 5
    assert set(tagging.keywords) <= set(VOTE.replace(",", "").replace(".", "").split())


def test_an_article_may_have_no_subject_or_two():
    model = trained([each for each in only("sport", "politics") if len(each.tags) == 1])

    assert names(model, MATCH) == ["sport"]
    assert names(model, RECIPE) == []
    (both,) = model.tag([text(f"{VOTE} {MATCH}")])
    assert {tag.tag for tag in both.tags if tag.confidence > 0.55} == {"sport", "politics"}


@pytest.mark.parametrize("method", METHODS)
def test_a_single_tag(method):
    assert names(trained(only("sport"), method=method), MATCH) == ["sport"]


def test_a_single_tag_is_not_given_to_everything():
    assert names(trained(only("sport")), RECIPE) == []


def test_a_new_tag_leaves_the_others_their_meaning():
    baking = [Example(f"cake{n}", text(f"{RECIPE} {n}"), ("arts",)) for n in range(5)]

    model = trained(examples("en") + baking)

    assert [names(model, each) for each in (RECIPE, MATCH, VOTE)] == [
        ["arts"],
        ["sport"],
        ["politics"],
    ]


def test_more_tags_than_are_fitted_at_once():
    given = [
        Example(f"{tag}/{n}", text(f"news w{tag}x y{tag}z n{n}q"), (f"t{tag}",))
        for tag in range(40)
        for n in range(6)
    ]

    model = trained(given)

    assert [names(model, f"w{tag}x y{tag}z") for tag in range(40)] == [[f"t{t}"] for t in range(40)]


def test_a_later_example_replaces_an_earlier_one():
    corrected = [replace(each, tags=("games",)) for each in only("sport")]

    model = trained(examples("en") + corrected)

    assert names(model, MATCH) == ["games"]
    assert model.taggers["en"].description.articles == len(examples("en"))


def test_recent_articles_outweigh_old_ones():
    def era(tag, first_day):
        return [
            Example(f"{tag}{n}", text(f"striker cup n{n}q"), (tag,), 86400.0 * (first_day + n))
            for n in range(2000)
        ]

    (tagging,) = trained(era("old", 0) + era("new", 2000)).tag([text("striker cup")])

    assert tagging.tags[0].tag == "new"
    assert tagging.tags[0].confidence > 0.7


def test_the_model_does_not_depend_on_the_order_of_examples(model):
    assert trained(examples()[::-1]).name == model.name


def test_stray_articles_get_no_tagger(caplog):
    model = trained(examples("en") + examples("ja")[:3])

    assert list(model.taggers) == ["en"]
    assert "no tagger for ja: it has 3 of" in caplog.text


@pytest.mark.parametrize("method", METHODS)
def test_the_smallest_and_oddest_corpora_train(method):
    same_text = [Example(str(n), text("cat"), ("a",)) for n in range(10)]
    nothing_shared = [Example(str(n), text(f"w{n}x"), (f"t{n}",)) for n in range(10)]

    assert names(trained(same_text, method=method), "cat") == ["a"]
    assert names(trained(nothing_shared, method=method), "w3x") in ([], ["t3"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: [], "at least 10 articles .* found 0"),
        (lambda: examples("en")[:9], "found 9"),
        (lambda: [replace(each, tags=()) for each in examples()], "found 0"),
        (lambda: [replace(each, text=text("")) for each in examples()], "found 0"),
        (
            lambda: [*examples("en"), Example("x", text("cat"), tuple(map(str, range(10_000))))],
            "10,009 different tags",
        ),
    ],
)
def test_an_unusable_corpus_is_refused(given, message):
    with pytest.raises(TdtstreamError, match=message):
        trained(given())


def test_progress_runs_from_start_to_end():
    steps = []

    train(examples("en"), Settings(), lambda lang, done: steps.append(done))

    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (0, 1)
