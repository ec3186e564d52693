import json
from importlib.resources import files

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh64_hexdigest

from tdtstream.errors import RejectedError
from tdtstream.settings.text import TextSettings
from tdtstream.text import ANALYSIS_VERSION, MAX_CHARACTERS, MAX_WORDS, TextAnalyser

AWKWARD = [
    *"\n\r\0 .,'-&:/(。ー々\u0301\u3099\ud800\udfff\u200d\ufdfaİßǅ㍿ﾞ𠮷กั한1一万",
    *["U.S.", "Mr.", "'s", "l'", "http://", "The", "NASA", "東京", "(とう)", "決めた", "a" * 70],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=40).map("".join)
langs = st.sampled_from([None, "en", "ja", "ja", "fr", "tr", "zh", "el", "junk"])


@pytest.fixture(scope="module")
def readers(read, new_reader, tmp_path_factory):
    words = tmp_path_factory.mktemp("dictionary") / "words.txt"
    words.write_text("東京決め\n一万\nNASA\n1.", "utf-8")
    return [read, new_reader(user_dictionary=words)]


@pytest.fixture(scope="module")
def analyser():
    return TextAnalyser(TextSettings())


@settings(max_examples=500, derandomize=True, deadline=None)
@given(title=texts, body=texts, lang=langs)
def test_any_text_gives_a_well_formed_record(readers, title, body, lang):
    for read in readers:
        reading = read(body, lang, title)
        text = reading.text
        assert reading.terms == sorted(set(reading.terms))
        assert len(text.kinds) == len(text.words()) == len(reading.terms)
        assert all(0 < len(word) <= 65 for word in text.words())
        assert set(reading.indices) == set(range(len(reading.terms)))
        ends = [text.title_tokens, *reading.sentence_ends]
        assert ends == sorted(ends)
        assert ends[-1] == len(reading.tokens)
        assert len(reading.sentence_hashes) == len(reading.sentence_ends)
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(text), type=type(text)) == text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(articles=st.lists(st.tuples(texts, texts), max_size=5), lang=langs)
def test_articles_read_together_get_what_each_gets_alone(analyser, articles, lang):
    written = [(title, body, lang) for title, body in articles]
    assert analyser.analyse_all(written) == [analyser.analyse(*each) for each in written]


def test_the_word_limit_is_for_one_article_and_not_for_many_together(analyser):
    articles = [("", "ferry " * 1000, "en")] * (MAX_WORDS // 1000 + 1)
    assert set(analyser.analyse_all(articles)) == {analyser.analyse(*articles[0])}


def test_results_do_not_depend_on_what_was_read_before(new_reader):
    lines = (files("tdtstream") / "sample/news.jsonl").read_text("utf-8").splitlines()
    articles = [(a.get("text", ""), a.get("lang"), a["title"]) for a in map(json.loads, lines)]
    articles += [("die chat 1,200", lang, "") for lang in ("en", "de", "fr")]
    forwards, backwards = new_reader(), new_reader()
    expected = [forwards(*article).text for article in articles]
    assert [backwards(*article).text for article in reversed(articles)] == expected[::-1]

    # More distinct words than the cache holds.
    for first in range(0, 300_000, 60_000):
        forwards(" ".join(map(str, range(first, first + 60_000))))
    assert [forwards(*article).text for article in articles] == expected


def test_other_terms_need_another_version(read):
    english = read("Mr. Li's floods cost the U.S. $1,200. F-35 jets flew.").text
    japanese = read("日銀が利上げを決めた。").text
    digest = xxh64_hexdigest(
        b"".join(text.terms + text.sentence_hashes for text in (english, japanese))
    )
    assert (ANALYSIS_VERSION, digest) == (2, "a20a5ceb6a55b3ff")


def test_an_article_at_the_limit_is_whole(read):
    reading = read("ferry. " * MAX_WORDS)
    assert len(reading.tokens) == reading.sentence_ends[-1] == MAX_WORDS


@pytest.mark.parametrize(
    ("lang", "unit", "count"),
    [
        ("en", "ferry ", MAX_WORDS + 1),
        ("ja", "地震", MAX_WORDS + 1),
        ("zh", "地震", MAX_WORDS),
        ("en", "x", MAX_CHARACTERS + 1),
        ("ar", "\ufdfa", MAX_CHARACTERS // 10),
    ],
)
def test_an_article_past_a_limit_is_rejected(read, lang, unit, count):
    with pytest.raises(RejectedError, match=r"more than [\d,]+ (words|characters)") as raised:
        read(unit * count, lang)
    assert raised.value.cause == "too_long"


def test_a_long_run_of_marks_is_cut_short(read):
    reading = read("ferry" + "\u0301\u0316" * 200_000 + " sank")
    assert reading.tokens == read("ferry sank").tokens
