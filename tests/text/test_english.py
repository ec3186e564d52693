import pytest


@pytest.mark.parametrize("text", ["", " \n", "of the", "。。。", "--- !!!", "\0\ud800"])
def test_text_without_words_has_no_terms(read, text):
    assert read(text, title=text).terms == []


def test_tokens_are_in_reading_order_with_the_title_first(read):
    reading = read("The ferry sank. Crews searched.", title="A ferry\nfire")
    assert reading.words == ["ferry", "fire", "ferry", "sank", "Crews", "searched"]
    assert reading.text.title_tokens == 2
    assert reading.sentence_ends == [4, 6]


@pytest.mark.parametrize(
    "variants",
    [
        "flood floods flooding FLOODED Flood",
        "Obama Obama's Obama’s OBAMA'S",
        "US U.S. U.S",
        "F-35 F35 Ｆ－３５ F−35 F–35 F‑35 Fー35 f-35",
        "1200 1,200 1,200.00 １２００ ١٢٠٠",
        "3.5 3.50",
        "1234567 1,234,567 12,34,567",
        "Erdoğan Erdogan Erdog\u0306an",
        "minister mini\u00adster \u200eminister\u200e",
        "Apple Apple™",
    ],
)
def test_variants_are_one_term(read, variants):
    reading = read(variants, "en")
    assert len(reading.terms) == 1
    assert len(reading.tokens) == len(variants.split())


def test_different_numbers_are_different_terms(read):
    reading = read("1.5 15 150 1,500 0.15 0 10")
    assert len(reading.numbers) == len(reading.terms) == 7


@pytest.mark.parametrize(
    "word", ["fire", "US", "UK", "bill", "May", "won", "WHO", "IT", "X", "ES6", "IgG", "AT&T"]
)
def test_news_words_are_not_stop_words(read, word):
    assert read(f"it was the {word} of it").words == [word]


def test_function_words_that_look_like_names_are_dropped(read):
    assert read("Who may tell us? It's what they've said, and I won't.").words == ["tell"]
    assert read("", title="WHO IS TO BLAME").words == ["blame"]


def test_names_are_capitalised_away_from_the_start_of_a_sentence(read):
    reading = read('Police met Merkel\'s aide. NASA sold an iPhone: Crews said "Floods came".')
    assert reading.names == {"Merkel", "NASA", "iPhone"}


def test_a_word_more_often_in_lower_case_is_no_name(read):
    reading = read("The World Bank lent to a bank and another bank.")
    assert reading.names == {"World"}
    assert "Bank" not in reading.words


@pytest.mark.parametrize("title", ["Storm Closes the Port of Dover", "STORM CLOSES PORT OF DOVER"])
def test_the_body_and_not_a_headline_s_style_decides_names_and_spellings(read, title):
    assert read("", title=title).names == set()
    reading = read("A storm closed the port at Dover.", title=title)
    assert reading.words[:4] == ["storm", "closed", "port", "Dover"]
    assert reading.names == {"Dover"}


def test_a_headline_in_sentence_case_shows_its_names(read):
    assert read("", title="Storm hits Dover").names == {"Dover"}


def test_urls_and_very_long_words_are_not_terms(read):
    reading = read(f"Read https://example.com/a-b?c=1. Ferry {'x' * 5000} sank.")
    assert reading.words == ["Read", "Ferry", "sank"]
    assert reading.sentence_ends == [1, 3]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Mr. Li left the U.S. on Jan. 5 with J. Doe of Acme Inc. and $1.5 million.", 1),
        ("It rose to 5. It fell! Did it? Yes", 4),
        ('"It sank." Crews came... They left… Done.', 4),
        ("Subscribe now\nPhoto by Reuters\r\n\r\nMore", 3),
        ("It is Ann's. See example.com today.", 2),
    ],
)
def test_sentences_do_not_depend_on_case_or_spacing(read, text, sentences):
    hashes = read(text).sentence_hashes
    assert len(hashes) == sentences
    for copy in (text.upper(), text.lower(), text.replace(" ", " \t\u00a0")):
        assert read(copy).sentence_hashes == hashes


def test_a_sentence_s_hash_covers_every_word_and_no_punctuation(read):
    def hashes(*sentences):
        return {read(sentence, title="Any title").sentence_hashes[0] for sentence in sentences}

    assert len(hashes("Well, it's co-owned.", "“well” – it’s co owned", "Well its coowned!")) == 1
    assert len(hashes("Up 1.5", "Up 15", "Down 15", "Not up 15", "15 up")) == 5
