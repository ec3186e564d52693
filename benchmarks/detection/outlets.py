"""What outlets' names in headlines cost, and whether notices from one form stay apart."""

import random
from itertools import product

from benchmarks.detection.corpora import (
    SETTINGS,
    SUITE_ARTICLES,
    Article,
    Options,
    analyse,
    judge,
    print_table,
    read,
)
from tdtstream.detection import Detector
from tdtstream.evaluation import Grouping
from tdtstream.records.events import TopicConfirmed

CORPORA = ("wikinews_en_2005", "uci_news_aggregator", "localnews_sg_2025")
OUTLETS = (1, 9, 3000)
SHAPES = ("{0} - {1}", "{0} | {1}", "{0} — {1}", "{0} :: {1}", "{0} ({1})", "{1}: {0}", "[{1}] {0}")
#: The shapes that outlets choose from, and whether articles have a `source`.
STYLES = {
    "suffix, with `source`": (SHAPES[:1], True),
    "suffix": (SHAPES[:1], False),
    "prefix": (SHAPES[5:6], False),
    "seven shapes": (SHAPES, False),
}
FORMS = {
    "dividends": (
        "{name} Corp declares quarterly dividend",
        "{name} Corp said its board declared a regular quarterly dividend of {n} cents a share, "
        "payable April {day} to shareholders of record on March {day}.",
    ),
    "in capitals, with no name in the body": (
        "{capitals} INC SETS QUARTERLY PAYOUT",
        "Qtly div {n} cts vs {n} cts prior. Pay April {day}. Record March {day}.",
    ),
    "headlines alone": ("{name} Holdings Announces Quarterly Cash Dividend of {n} Cents", ""),
    "long": (
        "Deadline alert: law firm reminds {name} Inc. investors of class action",
        "The firm reminds purchasers of the securities of {name} Inc. of the important April {day} "
        "lead plaintiff deadline. If you bought shares you may be entitled to compensation without "
        "payment of any fees or costs. According to the lawsuit, {name} made false and misleading "
        "statements and failed to disclose material weaknesses, and its stock fell {n} percent. "
        "No class has been certified. Until then you are not represented by counsel unless you "
        "retain one. Attorney advertising: prior results do not guarantee a similar outcome.",
    ),
}
NOTICES, MIXED_IN = 5000, 250

_SYLLABLES = "bar cor del fen gal hol kir lan mor nor pel quin ros sel tor ul ven wex yar zan"
_PAPERS = ("Times", "Daily News", "Herald", "Evening Post", "World Report", "Business Journal")


def made_up_names(count: int, chance: random.Random) -> list[str]:
    names = ["".join(each).capitalize() for each in product(_SYLLABLES.split(), repeat=3)]
    return chance.sample(names, count)


def sign(articles: list[Article], count: int, style: str) -> list[Article]:
    chance = random.Random(count)
    shapes, has_source = STYLES[style]
    outlets = [
        (f"{town} {chance.choice(_PAPERS)}", chance.choice(shapes))
        for town in made_up_names(count, chance)
    ]
    signed = []
    for article in articles:
        outlet, shape = chance.choice(outlets)
        title = shape.format(article["title"], outlet)
        signed.append(article | {"title": title, "source": outlet if has_source else None})
    return signed


def measure_outlets(options: Options) -> None:
    rows = []
    for name in CORPORA:
        headlines = [
            article | {"text": "", "source": None, "url": None}
            for article in read(options, f"topics/{name}", SUITE_ARTICLES)
        ]
        clean = judge(analyse(headlines)).b3_f1
        for style in STYLES:
            figures = (judge(analyse(sign(headlines, count, style))).b3_f1 for count in OUTLETS)
            rows.append([f"`{name}`", style, clean, *figures])
    header = ["corpus", "names", "clean", *(f"{count:,}" for count in OUTLETS)]
    print_table("B-cubed F1 of headlines alone, with so many outlets' names added", header, rows)


def measure_forms(options: Options) -> None:
    news = read(options, f"topics/{CORPORA[0]}")
    rows = []
    for label, form in FORMS.items():
        alone = _notices(form, ["2005-03-01"] * min(NOTICES, options.articles or NOTICES))
        places = sorted(random.Random(1).choices(range(len(news)), k=MIXED_IN))
        mixed = list(news)
        notices = _notices(form, [news[place]["published_at"] for place in places])
        for place, notice in reversed(list(zip(places, notices, strict=True))):
            mixed.insert(place, notice)
        rows.append([label, *_count_topics(alone), *_count_topics(mixed)])
    header = ["form", "topics", "confirmed", f"topics of {MIXED_IN} among news", "confirmed"]
    print_table(f"{NOTICES:,} notices from one form, each for another company", header, rows)


def _notices(form: tuple[str, str], dates: list[str]) -> list[Article]:
    chance, notices = random.Random(2), []
    for name, date in zip(made_up_names(len(dates), chance), dates, strict=True):
        blanks = {"n": chance.randint(2, 99), "day": chance.randint(1, 28)}
        title, text = (each.format(name=name, capitals=name.upper(), **blanks) for each in form)
        notices.append({"id": f"notice {name}", "title": title, "text": text, "published_at": date})
    return notices


def _count_topics(articles: list[Article]) -> tuple[int, int]:
    """How many topics the notices end in, and how many of those are confirmed."""
    detector = Detector(SETTINGS.detector)
    events = [event for each in analyse(articles).articles for event in detector.process(each)]
    final = Grouping.of(events).final
    topics = {topic for (_, article), topic in final.items() if article.startswith("notice")}
    confirmed = {event.topic_id for event in events if isinstance(event, TopicConfirmed)}
    return len(topics), len(topics & confirmed)
