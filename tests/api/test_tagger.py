"""`tdtstream.Tagger`."""

import pandas as pd
import pytest

from tdtstream import Pipeline, Tagger, detect
from tests.tagging.support import ARTICLES, MATCH, VOTE


@pytest.fixture(scope="module")
def tagger():
    return Tagger.train(pd.DataFrame(ARTICLES))


def test_it_is_saved_and_loaded_and_tags_each_row(tagger, tmp_path):
    tagger.save(tmp_path / "model")

    with pytest.warns(UserWarning, match="1 of 3 articles"):
        tags = Tagger.load(tmp_path / "model").tag([MATCH, None, VOTE])

    assert [[tag.tag for tag in each] for each in tags] == [["sport"], [], ["politics"]]
    assert 0.8 < tagger.expected["en"].micro_f1 < tagger.evaluate(ARTICLES).micro_f1


def test_detect_and_a_pipeline_take_it(tagger):
    found = detect(pd.DataFrame({"text": [MATCH, VOTE]}), tagger=tagger)
    assert list(found.articles.predicted_tags) == [["sport"], ["politics"]]

    pipeline = Pipeline(tagger=tagger)
    _, tagged = pipeline.process({"id": 1, "text": MATCH})
    [retagged] = pipeline.retag(1, "POLITICS", previous=tagged)
    assert [tag.tag for tag in retagged.tags] == ["politics"]
    assert pipeline.undo(retagged.command_id)[1].tags == tagged.tags
