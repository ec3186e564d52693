import pytest
import Stemmer

from tdtstream.text.everyday_words import everyday_terms

SNOWBALL = {
    "ar": "arabic", "hy": "armenian", "eu": "basque", "ca": "catalan", "cs": "czech",
    "da": "danish", "nl": "dutch", "en": "english", "eo": "esperanto", "et": "estonian",
    "fi": "finnish", "fr": "french", "de": "german", "el": "greek", "hi": "hindi",
    "hu": "hungarian", "id": "indonesian", "ga": "irish", "it": "italian", "lt": "lithuanian",
    "ne": "nepali", "no": "norwegian", "fa": "persian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "es": "spanish",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

INFLECTIONS = {
    "ar": "الحكومة حكومة", "hy": "քաղաքները քաղաքների", "eu": "gobernuak gobernuek",
    "ca": "incendi incendis", "cs": "požár požáru", "da": "regering regeringen",
    "nl": "regering regeringen", "en": "flood flooding", "eo": "incendio incendioj",
    "et": "raamatud raamatutele", "fi": "talossa talosta", "fr": "incendie incendies",
    "de": "Regierung Regierungen", "el": "σεισμός ΣΕΙΣΜΟΥ", "hi": "सरकार सरकारों",
    "hu": "kormány kormányok", "id": "banjir banjirnya", "ga": "bád mbád",
    "it": "governo governi", "lt": "gaisras gaisrai", "ne": "सरकार सरकारले",
    "no": "regjering regjeringen", "fa": "کتاب کتابها", "pl": "pożar pożaru",
    "pt": "governo governos", "ro": "guvern guvernul", "ru": "пожар Пожары",
    "sr": "пожар požara", "st": "moruti baruti", "es": "incendio incendios",
    "sv": "regering regeringen", "ta": "நாடு நாடுகள்", "tr": "kitap kitaplar",
    "yi": "רעגירונג רעגירונגען",
}  # fmt: skip


@pytest.mark.parametrize(
    "lang", [code for code in SNOWBALL if SNOWBALL[code] in Stemmer.algorithms()]
)
def test_every_snowball_language_is_stemmed(read, lang):
    reading = read(INFLECTIONS[lang], lang)
    assert (reading.lang, len(reading.tokens), len(reading.terms)) == (lang, 2, 1)


@pytest.mark.parametrize(
    ("lang", "tags"),
    [
        ("en", ["en", "EN", "en-US", "en_GB.UTF-8", "eng", " en ", "English (US)"]),
        ("fr", ["French", "FRENCH", "fr-CA"]),
        ("el", ["Greek"]),
        ("ja", ["ja", "jpn", "ja-JP", "JP"]),
        ("de", ["ger", "deu", "de-CH-1996"]),
        ("zh", ["zh-Hant-TW", "cmn", "yue"]),
        ("no", ["nb", "nn-NO", "nob"]),
        ("sw", ["sw", "swa"]),
        ("mis", ["haw", "ceb", "qaa"]),
    ],
)
def test_a_tag_is_normalised_and_wins_over_the_script(read, lang, tags):
    assert {read("서울 화재", tag).lang for tag in tags} == {lang}


@pytest.mark.parametrize("tag", ["", "und", "mul", "xx", "n/a", "unknown", "42", "\0", "e" * 9999])
def test_a_tag_that_names_no_language_is_ignored(read, tag):
    assert read("서울 화재", tag).lang == "ko"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ja", "首相訪米延期"),
        ("ja", "ｶﾞｿﾘﾝ"),
        ("ja", "Apple、iPhone 15 Pro Maxを発表"),
        ("zh", "国务院总理推迟访问美国"),
        ("ko", "삼성 Galaxy 공장에서 화재"),
        ("th", "ไฟไหม้ที่กรุงเทพ"),
        ("ru", "Пожар на заводе Ford"),
        ("ar", "حريق في القاهرة"),
        ("en", "The café in Tokyo (東京) closed on Monday"),
        ("en", "2024 €"),
        ("en", "Rio de Janeiro Mayor Opens Los Angeles Expo"),
        ("en", "LENN MARINE <LMR> SETS QTLY PAYOUT"),
        ("fr", "Le port ferme après la tempête"),
        ("fr", "Le groupe Rage Against the Machine annule sa tournée en Europe"),
        ("es", "El gobierno aprueba una subida del salario mínimo"),
        ("de", "Streik legt den Hafen lahm"),
        ("it", "Sciopero dei treni, disagi in tutta la regione"),
        ("pt", "Chuva forte deixa cidades sem energia no sul do país"),
        ("nl", "Brand in haven van Rotterdam is onder controle"),
        ("id", "Banjir merendam ratusan rumah dan warga harus mengungsi"),
        ("uk", "Пожежа на заводі: рятувальники евакуювали працівників"),
        ("fa", "آتش‌سوزی بزرگ در بازار تهران مهار شد"),
    ],
)
def test_without_a_tag_the_language_is_identified(read, lang, text):
    assert read(text).lang == lang


@pytest.mark.parametrize(
    ("lang", "everyday", "news"),
    [
        ("fr", "plusieurs lundi ministre", "incendie grève"),
        ("es", "actualmente policía", "incendio huelga"),
        ("sv", "eller kommer", "brand strejk"),
        ("en", "police Monday", "dans pour"),
    ],
)
def test_each_language_has_its_own_everyday_words(read, lang, everyday, news):
    terms = set(everyday_terms(lang))
    assert [term in terms for term in read(everyday, lang).terms] == [True] * len(everyday.split())
    assert terms.isdisjoint(read(news, lang).terms)


def test_kanji_tagged_as_chinese_are_pairs_of_characters(read):
    reading = read("首相訪米，火", "zh")
    assert (reading.lang, reading.words) == ("zh", ["首相", "相訪", "訪米", "火"])


@pytest.mark.parametrize(
    ("lang", "report", "same_story", "other_story"),
    [
        ("zh", "四川发生强烈地震", "强烈地震袭击四川省", "央行宣布下调利率"),
        ("ko", "부산에서 지진이 발생했다", "부산 지진 발생", "은행이 금리를 내렸다"),
        ("th", "เกิดแผ่นดินไหวที่เชียงใหม่", "เชียงใหม่แผ่นดินไหว", "ธนาคารลดดอกเบี้ย"),
    ],
)
def test_unspaced_scripts_share_terms_within_a_story(read, lang, report, same_story, other_story):
    terms = set(read(report, lang).terms)
    assert len(terms & set(read(same_story, lang).terms)) >= 3
    assert len(terms & set(read(other_story, lang).terms)) <= 1


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("fr", "L'armée et l’État d'Israël qu'il a vus", ["armée", "État", "Israël", "vus"]),
        ("fr", "Elle sera dans la rue pour protester", ["rue", "protester"]),
        ("it", "il governo dell'Italia", ["governo", "Italia"]),
        ("tr", "İzmir'de deprem", ["İzmir", "deprem"]),
        ("es", "el trabajo y el empleo", ["trabajo", "empleo"]),
    ],
)
def test_stop_words_and_clitics_follow_the_language(read, lang, text, words):
    assert read(text, lang).words == words


def test_separators_in_numbers_follow_the_language(read):
    assert read("1.200,5 und 3,5", "de").tokens == read("1,200.5 and 3.5", "en").tokens


def test_german_nouns_are_not_names(read):
    assert read("Heute streikt die Gewerkschaft bei BMW", "de").names == {"BMW"}
