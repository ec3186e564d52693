import json
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtstream.detection import Detector
from tdtstream.records import events, wire
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Article, InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.settings.input import FieldPaths
from tdtstream.steps.analyser import Analyser
from tdtstream.text import MAX_WORDS

SETTINGS = Settings(input={"pass_through": ["tags", "title.0"]})
OUTCOMES = {"topic.new", "topic.tracked", "article.skipped", "article.updated", "article.removed"}

fragments = [
    *["<p>", "</p>", "<script>", "</script>", "<a b='", "<!--", "&#", "&#xD800;", "&lt;", ">"],
    *["2025", "-03-04", "T09:00", "+99:99", " GMT", "1e9", "/", ":", " ", "\n", "\0", "年"],
    *["ferry ", "fire ", "en", "ja", "日銀", "a"],
]
texts = st.text(max_size=20) | st.lists(st.sampled_from(fragments), max_size=8).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
keys = st.sampled_from([*FieldPaths.model_fields, "specversion", "data", "data_base64"])
plausible = st.fixed_dictionaries(
    {"id": st.sampled_from("abc"), "title": texts},
    optional={"text": texts, "published_at": values, "deleted": st.booleans(), "tags": values},
)
documents = (values | st.dictionaries(keys, values) | plausible).map(json.dumps).map(str.encode)
records = st.builds(
    InputRecord,
    value=st.none() | st.binary() | documents | documents.map(lambda data: data[:-2]),
    key=st.none() | st.binary(),
    stream=st.none() | st.binary(max_size=2),
    timestamp=st.none() | st.floats(0, 2e9),
    partition=st.integers(0, 2),
    defect=st.none(),
)


@pytest.fixture(scope="module")
def analyser():
    return Analyser(SETTINGS)


def one_outcome_each(analyser, batch):
    results = analyser.analyse(batch)
    assert len(results) == len(batch)
    detector = Detector(SETTINGS.detector)
    for result in results:
        if isinstance(result, Rejection):
            assert result.message.isprintable()
            assert msgspec.msgpack.decode(msgspec.msgpack.encode(result), type=Rejection) == result
        else:
            caused = detector.process(wire.decode(wire.encode(result)))
            printed = map(json.loads, events.encode_lines(caused).splitlines())
            assert [e["article_id"] for e in printed if e["type"] in OUTCOMES] == [result.id]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(batch=st.lists(records, max_size=5))
def test_arbitrary_records_each_get_exactly_one_outcome(analyser, batch):
    one_outcome_each(analyser, batch)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(articles=st.lists(plausible, max_size=8))
def test_odd_articles_that_share_ids_each_get_exactly_one_outcome(analyser, articles):
    one_outcome_each(analyser, [InputRecord(json.dumps(each).encode()) for each in articles])


def test_results_keep_their_order_and_partition(analyser):
    values = [b'{"id": "a", "title": "Fire"}', b'{"head": "Fire"}', None]
    first, second, third = analyser.analyse([InputRecord(v, b"k", partition=3) for v in values])
    assert isinstance(first, Analysed)
    assert (first.id, first.partition) == ("a", 3)
    assert (second.cause, second.keys) == ("no_content", ("head",))
    assert (third.id, third.deleted) == ("k", True)


def test_a_text_that_is_too_long_is_the_only_one_rejected(analyser):
    texts = ["Fire", "x " * (MAX_WORDS + 1), None, "Flood"]
    results = analyser.analyse([InputRecord(json.dumps({"text": t}).encode()) for t in texts])
    outcomes = [each.cause if isinstance(each, Rejection) else each.headline for each in results]
    assert outcomes == ["Fire", "too_long", "no_content", "Flood"]


def test_the_fingerprint_follows_the_words_and_not_the_markup(analyser):
    texts = ["3 hurt", "<p>3 <b>hurt</b></p>", "5 hurt"]
    plain, marked, edited = analyser.analyse(
        [InputRecord(json.dumps({"text": text}).encode()) for text in texts]
    )
    assert plain.fingerprint == marked.fingerprint != edited.fingerprint


def test_an_article_with_no_title_is_headed_by_its_opening_words(analyser):
    texts = ["Ferry\nfire.", "ferries " * 50, "火" * 200]
    analysed = analyser.analyse_articles([Article(id="a", text=text) for text in texts])
    headlines = ["Ferry fire.", " ".join(["ferries"] * 15) + "…", "火" * 119 + "…"]
    assert [each.headline for each in analysed] == headlines


def test_plain_english_articles_load_no_library_that_they_do_not_need():
    program = """if True:
        import sys
        from tdtstream.records.articles import InputRecord
        from tdtstream.settings import Settings
        from tdtstream.steps.analyser import Analyser
        Analyser(Settings()).analyse([InputRecord(sys.argv[1].encode())])
        print(*sys.modules)
    """
    article = json.dumps({"title": "Café ferry sinks", "lang": "en", "published_at": "2025-03-04"})
    # Compiling imports SciPy, so the kernels must be in the cache first.
    Analyser(Settings()).analyse([InputRecord(article.encode())])
    loaded = subprocess.check_output([sys.executable, "-c", program, article], text=True).split()
    needless = {"dateutil", "fasttext", "langcodes", "scipy.linalg", "selectolax", "sudachipy"}
    assert needless & set(loaded) == set()
