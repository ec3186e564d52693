import json
import random

import pytest
from msgspec.structs import replace

from tdtstream.records.analysed import Tag, Tagging
from tdtstream.records.articles import InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.watching.matcher import Matcher


@pytest.fixture(scope="module")
def article():
    analyser = Analyser(Settings())

    def analyse(text, title="", **fields):
        record = json.dumps({"id": "a", "title": title, "text": text, **fields})
        return analyser.analyse([InputRecord(record.encode())])[0]

    return analyse


def matches(query, article):
    matcher = Matcher()
    matcher.add("w", query)
    return matcher.match(article) == ["w"]


@pytest.mark.parametrize(
    ("query", "found", "not_found"),
    [
        ("flood", "Floods hit the coast", "A floodlight fell"),
        ("flooding", "The river flooded", "The river rose"),
        ('"flood"', "The FLOOD rose", "Floods hit the coast"),
        ('"Toyota"', "Ｔｏｙｏｔａ’s plant", "Two Toyotas"),
        ('"White House"', "The white\nhouse said", "White smoke rose from the house"),
        ('"White House"', "A White-House aide", "It was white. House prices rose"),
        ('"Bank of America"', "Bank of America's loss", "A bank in America"),
        ('"St. Louis"', "in st. louis today", "St Paul and Louis"),
        ('"St Louis"', "In St. Louis today", "The first. Louis came"),
        ('"Yahoo! Japan"', "Yahoo Japan said", "Yahoo in Japan"),
        ('"U.S. Steel"', "US Steel said", "U.K. Steel said"),
        ("AT&T", "AT&T's network", "Jobs at T-Mobile"),
        ("Procter & Gamble", "Procter and Gamble", "Procter alone"),
        ("C++", "Written in C++.", "Vitamin C helps"),
        ("F-35", "The F35 flew", "The F-16 flew"),
        ("747", "A Boeing 747.", "It cost 1,747 dollars"),
        ("12,000", "Some 12000 left", "Some 12 left"),
        ("Nestle", "Nestlé said", "Nest said"),
        ("WHO", "The WHO warned", "The man who warned"),
        ('"WHO"', "The WHO's chief", "Who warned them?"),
        ("US", "The U.S. said", "They told us"),
        ('"US"', "US-led talks", "They told us"),
        ("May", "Theresa May said", "It may rain"),
        ("NATO", "Nato met", "Senator Smith met"),
        ('"IBM"', "the ibm-3090", "the ibmx"),
        ("who", "The man who warned", "The man warned"),
        ("wind turbine", "Turbines need wind", "Wind shut the bridge"),
        ("oil OR gas AND price", "Oil spilt", "Gas leaked"),
        ("(oil OR gas) AND price", "Gas prices rose", "Oil spilt"),
        ("oil NOT olive", "Oil spilt", "Olive oil spilt"),
        ("+oil -olive", "Oil spilt", "Olive oil spilt"),
        ("oil && !(olive || palm)", "Oil spilt", "Palm oil spilt"),
        ("oil (spill OR NOT olive)", "Oil rose", "Olive oil rose"),
        ("micro*", "Microsoft said", "A comicro said"),
        ("Wal-Mar*", "Wal-Mart said", "Walter Martin said"),
        ("“White House”", "The White House said", "The house is white"),
        ("Tesla", "米Teslaは新型車を発表した。", "米社は新型車を発表した。"),
        ("Tesla", "米Ｔｅｓｌａ社は新型車を発表した。", "米Teslamotors社は発表した。"),
        ("京都", "京都府で地震があった。", "東京都で地震があった。"),
        ("東京", "東京都で地震があった。", "京都府で地震があった。"),
        ("タイ", "タイで洪水が起きた。", "タイトルを獲得した。"),
        ("自民党", "自民党内で反発が出た。", "民主党内で反発が出た。"),
        ("決める", "日銀が利上げを決めた。", "日銀が利上げを見送った。"),
        ("「日本銀行」", "日本銀行が決めた。", "日本、銀行を支援する。"),
        ("ｶﾞｿﾘﾝ　値上げ", "ガソリンの値上げが続く。", "ガソリンが安い。"),
        ("インド*", "インドネシアで地震があった。", "ウインドウを開いた。"),
        ("北京", "他们在北京市举行会议", "他们在南京市举行会议"),
        ("삼성", "삼성전자가 발표했다", "현대가 발표했다"),
        ("Москва", "Он живёт в Москве", "Он живёт в Минске"),
    ],
)
def test_what_a_query_finds(article, query, found, not_found):
    assert matches(query, article(found))
    assert not matches(query, article(not_found))


def test_each_language_has_its_own_inflections_and_small_words(article):
    matcher = Matcher()
    for query in ("UN", "élection", "Wahl"):
        matcher.add(query, query)
    assert matcher.match(article("Un jour d'élections", lang="fr")) == ["élection"]
    assert matcher.match(article("Die UN prüft die Wahlen", lang="de")) == ["UN", "Wahl"]
    matcher.add("later", "grève")
    assert matcher.match(article("Les grèves continuent", lang="fr")) == ["later"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("title:floods", True),
        ("title:river", False),
        ('title:("big flood" OR storm) river', True),
        ('"flood the"', False),
        ("source:bbc", True),
        ('source:"BBC World"', False),
        ("bbc", False),
        ("lang:EN-us flood", True),
        ("lang:ja flood", False),
        ("stream:uk", True),
        ("flood NOT stream:uk", False),
        ('tag:"disasters and accidents"', True),
        ("tag:disasters", False),
    ],
)
def test_fields(article, query, expected):
    flood = article("The river rose.", "Big flood", source="BBC News", stream="uk")
    tagging = Tagging([Tag("Disasters and accidents", 1, 1)], [], "model")
    assert matches(query, replace(flood, tagging=tagging)) == expected


@pytest.mark.parametrize(
    ("text", "found", "not_found"),
    [
        (
            "The White House said that floods hit. The WHO met.",
            ['"White House"', "flood", "WHO", '"Bank of America"', "hou*"],
            ['"hit WHO"', "title:flood"],
        ),
        ("東京都の日本銀行で会見した。", ["東京", "日本銀行"], ["京都"]),
    ],
)
def test_a_record_without_its_wording_still_matches(article, text, found, not_found):
    old = replace(article(text, "Bank of America"), wording=None)
    assert [query for query in found + not_found if matches(query, old)] == found


def test_any_mix_of_queries_agrees_with_their_logic_as_watches_come_and_go(article):
    rng = random.Random(1)
    words = [f"w{letter}x" for letter in "bcdfghjklmnp"]

    def query(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(words)
        operator = rng.choice(["AND", "OR", "AND NOT"])
        return f"({query(depth - 1)} {operator} {query(depth - 1)})"

    matcher, logic = Matcher(), {}
    for _ in range(150):
        for _ in range(30):
            name, text = f"n{rng.randrange(200)}", query(3)
            if rng.random() < 0.2:
                matcher.remove(name)
                logic.pop(name, None)
            else:
                matcher.add(name, text)
                logic[name] = compile(text.lower(), name, "eval")
        present = rng.sample(words, rng.randint(1, 6))
        truth = {word: word in present for word in words}
        expected = sorted(name for name, code in logic.items() if eval(code, truth))
        assert matcher.match(article(" ".join(present))) == expected
        assert len(matcher) == len(logic)
