from concurrent.futures import ThreadPoolExecutor

import pytest

from tdtstream.errors import SettingsError


def test_keywords_are_words_without_particles(read):
    reading = read("日銀が利上げを決めた")
    assert reading.words == ["日銀", "利上げ", "決める"]
    assert reading.names == {"日銀"}


def test_grammar_is_dropped(read):
    assert read("しかし、そのことについては、とてもそうしているためだという。").words == []


@pytest.mark.parametrize(
    "variants",
    [
        ["Ｆ－３５", "F−35", "F-35", "Fー35", "f35"],
        ["ｶﾞｿﾘﾝ", "ガソリン", "カ\u3099ソリン"],
        ["サーバ", "サーバー"],
        ["1万2000", "12,000", "１２０００", "一万二千"],
        ["1.5万", "15,000", "一万五千"],
        ["三", "3"],
        ["葛飾", "葛\U000e0100飾"],
        ["iPhone", "ＩＰＨＯＮＥ"],
    ],
)
def test_variants_are_one_term(read, variants):
    tokens = {tuple(read(f"その{variant}が", "ja").tokens) for variant in variants}
    assert [len(each) for each in tokens] == [1]


def test_numbers_are_marked(read):
    assert read("死者は三千人、被害は1万2000戸で3.5%だ").numbers == {"三千", "1万2000", "3.5"}


def test_a_numeral_inside_a_word_is_no_number(read):
    assert read("千葉と九州で統一").numbers == set()


def test_a_reading_in_brackets_is_no_part_of_a_spelling(read):
    assert read("台風が那覇（なは）に").words == ["台風", "那覇"]


def test_latin_words_are_read_as_in_english(read):
    headline = "Tokyo stocks rise on the U.S. deal"
    reading = read("", "ja", title=headline)
    assert reading.lang == "ja"
    assert reading.tokens == read(headline).tokens


def test_sentences_end_at_full_stops_and_line_breaks(read):
    reading = read("地震が起きた。津波は？\n写真", title="速報")
    assert reading.sentence_ends == [3, 4, 5]
    assert read("地震が、起きた！").sentence_hashes == reading.sentence_hashes[:1]


def test_twenty_thousand_kanji_with_no_full_stop(read):
    reading = read("と" + "首相訪米延期決定" * 2500)
    assert reading.lang == "ja"
    assert reading.words == ["首相", "訪米", "延期", "決定"] * 2500


def test_a_long_text_is_cut_between_sentences(read):
    sentence = "ガソリンの価格が上がった。"
    assert read(sentence * 2000).tokens == read(sentence).tokens * 2000


@pytest.mark.parametrize("run", ["𠮷" * 20_000, "㍿" * 12_000, "ア" * 20_000, "一" * 20_000])
def test_text_that_swells_past_sudachi_s_limit_is_read_to_its_end(read, run):
    assert read(run + "の地震", "ja").words[-1] == "地震"


def test_threads_analyse_at_once(read, new_reader):
    text = "日銀が利上げを決めた。" * 100

    def work(_):
        own = new_reader()
        return {own(text).text for _ in range(10)}

    with ThreadPoolExecutor(3) as pool:
        assert set().union(*pool.map(work, range(3))) == {read(text).text}


@pytest.fixture
def with_words(new_reader, tmp_path):
    def make(content):
        path = tmp_path / "words.txt"
        path.write_bytes(content)
        return new_reader(user_dictionary=path)

    return make


def test_a_user_s_word_is_added_and_costs_no_other_term(read, with_words):
    text = "ちいかわが線状降水帯を見た。Ｊアラートが鳴った。"
    listed = "\ufeff# weather\r\n線状降水帯\r\n\r\n ちいかわ \r\njｱﾗｰﾄ\r\n"
    before, after = read(text), with_words(listed.encode())(text)
    assert after.names - before.names == {"ちいかわ", "線状降水帯", "Jアラート"}
    assert [term for term in after.tokens if term in before.terms] == before.tokens
    assert after.sentence_hashes == before.sentence_hashes
    assert after.sentence_ends == [before.sentence_ends[0] + 2, before.sentence_ends[1] + 3]


@pytest.mark.parametrize("text", ["東京都の天気", "Metalの新曲", "京都の天気"])
def test_a_user_s_word_is_not_found_by_chance_or_counted_twice(read, with_words, text):
    assert with_words("京都\nMeta".encode())(text).tokens == read(text).tokens


@pytest.mark.parametrize(
    ("content", "cause"),
    [("線状降水帯".encode("shift_jis"), "utf-8"), (b"ok\n" + b"x" * 65, "line 2")],
)
def test_a_bad_dictionary_is_refused_at_the_start(with_words, content, cause):
    with pytest.raises(SettingsError, match=rf"words\.txt.*{cause}"):
        with_words(content)
