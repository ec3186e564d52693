"""Outlets' names in titles, columns with a fixed title, and notices written to one form."""

import pytest

from tdtstream.detection import Detector
from tests.detection.support import analyse, day, prose, words

SHAPES = [
    "{0} - {1}",
    "{0} | {1}",
    "{0} — {1}",
    "{0} :: {1}",
    "{0} · {1}",
    "{0}｜{1}",
    "{0} ({1})",
    "{0} | Local News | {1}",
    "{1}: {0}",
    "{1} » {0}",
    "[{1}] {0}",
]
OUTLET = "Harwick Evening Chronicle"


def headline(seed):
    return " ".join(words(seed, 5)).capitalize()


def titled(title, **fields):
    return {"title": title, "lang": "en", **fields}


def topics_of(outcomes):
    return {outcome["topic_id"] for outcome in outcomes}


def keywords_of(outcomes):
    return " ".join(word for outcome in outcomes for word in outcome["keywords"])


@pytest.mark.parametrize("source", [None, "feed-7", OUTLET.upper()])
@pytest.mark.parametrize("shape", SHAPES)
def test_an_outlets_name_links_nothing_and_is_no_keyword(desk, shape, source):
    titles = [shape.format(headline(n), OUTLET) for n in range(8)]
    outcomes = desk.send_all(titled(title, source=source) for title in titles)
    assert len(topics_of(outcomes)) == 8
    assert "Harwick" not in keywords_of(outcomes[1:])
    assert [outcome["title"] for outcome in outcomes] == titles


@pytest.mark.parametrize("shape", ["{0} - {1}", "{1}: {0}"])
def test_one_outlet_is_learnt_among_titles_that_name_none(desk, shape):
    outcomes = []
    for n in range(6):
        desk.fill(5)
        outcomes.append(desk.send(titled(shape.format(headline(n), OUTLET))))
    assert len(topics_of(outcomes)) == 6
    assert "Harwick" not in keywords_of(outcomes[1:])


@pytest.mark.parametrize("shapes", [SHAPES[:1], SHAPES[8:9], SHAPES[:7] + SHAPES[8:]])
def test_copies_are_reprints_though_each_has_an_outlet_never_seen_before(desk, shapes):
    def signed(story, n):
        outlet = f"{words(('town', n), 1)[0].capitalize()} Daily Herald"
        return titled(shapes[n % len(shapes)].format(headline(story), outlet), id=str(n))

    assert len(topics_of(desk.send_all(signed(n, n) for n in range(20)))) == 20
    copies = desk.send_all(signed(19, n) for n in range(20, 30))
    assert {copy["duplicate_of"] for copy in copies} == {"19"}
    assert not desk.of_type("topic.confirmed")


def test_a_subject_that_opens_titles_is_not_taken_for_an_outlet(desk):
    desk.fill(30)
    desk.send_all(titled(f"{headline(n)} in Ostrava") for n in range(4))
    for n in range(3):
        outcome = desk.send(titled(f"Ostrava: {headline(('later', n))}", source=f"paper {n}"))
        explained = desk.detector.explain(analyse(titled(f"Ostrava: {headline('probe')}")))
        assert explained[0].shared_words == ["Ostrava"], outcome


@pytest.mark.parametrize("title", ["Acme to cut jobs", "Acme-backed fund closes"])
def test_a_source_that_is_the_subject_stays(desk, title):
    assert "Acme" in keywords_of([desk.send(titled(title, source="Acme"))])


def test_an_outlet_does_not_decide_a_headlines_language(desk):
    outcome = desk.send({"title": "Storm shuts northern airports for a day - 朝日新聞デジタル"})
    assert outcome["lang"] == "en"


def test_what_is_learnt_survives_a_restart_and_reaches_a_standby(desk):
    desk.fill(20)
    desk.send(titled(f"{OUTLET}: {headline(0)}"))
    standby = Detector(desk.settings)
    standby.apply_journal(desk.detector.take_journal())
    desk.restart()
    for detector in (desk.detector, standby):
        [event] = detector.process(analyse(titled(f"{OUTLET}: {headline(1)}")))
        assert "Harwick" not in " ".join(event.keywords)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "title", ["Five things worth knowing before breakfast", "Your {} briefing from the newsroom"]
)
def test_a_columns_fixed_title_links_nothing(desk, title, dated):
    desk.fill(60, published_at=day(0) if dated else None)
    weekdays = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
    outcomes = desk.send_all(
        titled(
            title.format(name), text=prose(words(name, 14)), published_at=day(n) if dated else None
        )
        for n, name in enumerate(weekdays)
    )
    assert len(topics_of(outcomes)) == 5


def test_one_headline_over_two_teasers_is_one_story(desk):
    desk.fill(60, published_at=day(0))
    outcomes = desk.send_all(
        titled(headline(0), text=prose(words(("teaser", n), 12)), published_at=day(0))
        for n in range(2)
    )
    assert len(topics_of(outcomes)) == 1


FORMS = [
    (
        "{name} Ltd names new finance chief",
        "{name} Ltd said its directors had appointed a chief financial officer, who takes up the "
        "post on June {n} and succeeds the acting holder.",
    ),
    ("Planning consent sought in {name}", "An application for {n} homes in {name} awaits review."),
    ("{name} Group Schedules Annual Shareholder Meeting", ""),
    ("{name} PLC RAISES PAYOUT", "Interim div {n} pence vs prior. Payable June {n}."),
]


def notice(form, company, **fields):
    name = words(company, 1)[0].capitalize()
    title, text = (each.format(name=name, n=company % 28 + 1) for each in form)
    return titled(title, text=text, **fields)


@pytest.mark.parametrize("warm", [0, 100])
@pytest.mark.parametrize("form", FORMS)
def test_notices_from_one_form_are_separate_topics(desk, form, warm):
    desk.fill(warm)
    outcomes = desk.send_all(notice(form, company) for company in range(60))
    assert len(topics_of(outcomes)) == 60
    assert max(outcome["score"] for outcome in outcomes) < 0.5
    assert not desk.of_type("topic.merged")


def test_a_notice_still_draws_the_reports_about_its_subject(desk):
    desk.fill(100)
    outcomes = desk.send_all(notice(FORMS[0], company) for company in range(10))
    name = words(9, 1)[0].capitalize()
    text = f"Shares in {name} rose after {name} appointed a financial officer."
    follow_up = desk.send(titled(f"Investors welcome {name} finance chief", text=text))
    assert follow_up["topic_id"] == outcomes[9]["topic_id"]


@pytest.mark.parametrize(
    "titles",
    [
        [
            "Le gouvernement a annoncé lundi un pont sur la Loire",
            "Le gouvernement a annoncé lundi une taxe sur le sucre",
        ],
        [
            "El gobierno anunció el lunes un puente sobre el Ebro",
            "El gobierno anunció el lunes una tasa sobre el azúcar",
        ],
    ],
)
def test_each_language_knows_its_everyday_words_from_the_start(desk, titles):
    desk.send({"title": titles[0]})
    desk.restart()
    assert desk.send({"title": titles[1]})["type"] == "topic.new"
