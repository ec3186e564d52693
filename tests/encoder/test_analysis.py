"""The meaning that analysers give an article."""

import json

import numpy as np
import pytest

from tdtstream.errors import TdtstreamError
from tdtstream.records import wire
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.pool import AnalyserPool

ENGLISH = {"title": "Fire closes the port", "lang": "en"}
FRENCH = {"title": "Un incendie ferme le port", "lang": "fr"}


def records(*articles):
    return [InputRecord(json.dumps(article).encode()) for article in articles]


def numbers(analysed):
    return np.frombuffer(analysed.meaning.vector, "<f2").astype(float)


def test_workers_give_what_one_analyser_gives(encoder_model):
    settings = Settings(encoder={"model": encoder_model}, input={"workers": 2})
    batch = records(ENGLISH, [], FRENCH, {"id": "a", "deleted": True}, {"title": " "})
    with AnalyserPool(settings) as pool:
        answers = [future.result().results for future in [pool.submit(batch) for _ in range(4)]]
    english, bad, french, removal, blank = Analyser(settings).analyse(batch)
    assert numbers(english) @ numbers(french) > 0.8
    assert (type(bad), removal.meaning, blank.meaning) == (Rejection, None, None)
    assert all(wire.decode(results[2].payload) == french for results in answers)


def test_a_worker_that_cannot_load_the_network_blames_no_record(tiny_model, tmp_path):
    settings = Settings(encoder={"model": str(tiny_model())})
    Analyser(settings)
    next(tmp_path.glob("assets/**/model.bin")).write_bytes(b"")
    with AnalyserPool(settings) as pool, pytest.raises(TdtstreamError, match="Delete"):
        pool.submit(records(ENGLISH)).result()


@pytest.mark.parametrize("vector", [[3, -4], [3e300, -4e300], "[3.0, -4.0]", "[ 3.\n -4.]"])
def test_a_record_brings_its_own_vector(vector):
    [analysed] = Analyser(Settings()).analyse(records(ENGLISH | {"vector": vector}))
    assert analysed.meaning.model == "input:2"
    assert numbers(analysed) == pytest.approx([0.6, -0.8], abs=0.001)


@pytest.mark.parametrize("vector", [[0, 0], "[nan, 1]", "[1 ... 2]", "mosquito", [[1, 2]], {}, 7])
def test_a_bad_vector_costs_only_the_vector(vector, caplog):
    results = Analyser(Settings()).analyse(records(*[ENGLISH | {"vector": vector}] * 2))
    assert [each.meaning for each in results] == [None, None]
    assert caplog.text.count("'vector' is not a list") == 1


def test_the_encoder_is_not_mixed_with_other_vectors(tiny_model, caplog):
    analyser = Analyser(Settings(encoder={"model": str(tiny_model())}))
    plain, brought = analyser.analyse(records(ENGLISH, ENGLISH | {"vector": [1, 2]}))
    assert brought.meaning == plain.meaning
    assert "unset encoder.model" in caplog.text


def test_several_languages_get_one_line_from_all_workers(caplog):
    with AnalyserPool(Settings(input={"workers": 2})) as pool:
        for future in [pool.submit(records(ENGLISH, FRENCH) * 200) for _ in range(8)]:
            future.result()
    assert caplog.text.count("set encoder.model") == 1


@pytest.mark.parametrize(
    "others",
    [[FRENCH], [FRENCH | {"stream": "fr"}] * 9, [FRENCH | {"vector": [1, 2]}] * 9],
    ids=["a stray", "another stream", "vectors"],
)
def test_no_advice_is_given_where_it_would_not_help(others, caplog):
    Analyser(Settings()).analyse(records(*[ENGLISH] * 9, *others))
    assert "encoder.model" not in caplog.text
