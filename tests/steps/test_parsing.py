import base64
import json
from datetime import datetime

import pytest

from tdtstream.errors import RejectedError
from tdtstream.records.articles import Article, InputRecord
from tdtstream.records.limits import MAX_LENGTHS, MAX_NESTING, MAX_RECORD_BYTES
from tdtstream.settings.input import InputSettings
from tdtstream.steps.parsing import Parser, describe_rejection
from tdtstream.steps.rejections import RejectionWindow

FERRY = b'{"id": "a", "title": "Ferry fire"}'
NINE = datetime.fromisoformat("2025-03-04T09:00:00Z").timestamp()
HOUR = 3600


def parse(value, settings=None, **record):
    data = json.dumps(value).encode() if isinstance(value, dict) else value
    return Parser(InputSettings(**settings or {})).parse(InputRecord(data, **record))


def rejection(value, settings=None, **record):
    with pytest.raises(RejectedError) as caught:
        parse(value, settings, **record)
    return caught.value


def date_of(value, zone="UTC", **record):
    return parse({"title": "x", "published_at": value}, {"timezone": zone}, **record).published_at


def test_every_field_is_read():
    fields = {
        **{"id": "a", "title": "T", "text": "B", "lang": "en", "source": "S", "url": "u"},
        **{"stream": "s", "deleted": True, "known_topic": "k", "published_at": NINE},
    }
    assert parse(fields | {"unknown": 1}) == Article(**fields, found_by_key=False)


def test_nulls_and_optional_fields_of_another_shape_count_as_missing():
    nulls = dict.fromkeys(["text", "lang", "url", "stream", "deleted", "published_at"])
    article = parse({"id": "a", "title": "T", "source": {"name": "S"}} | nulls)
    assert article == Article(id="a", title="T")


def test_fields_are_mapped_by_path_and_passed_through():
    article = parse(
        {"meta": {"uid": 7, "n": 2**70}, "h": ["T"], "body": ["One.", "Two."], "by.line": "S"},
        {
            "fields": {"id": "meta.uid", "title": "h.0", "text": "body", "source": "by.line"},
            "pass_through": ["meta.uid", "meta.n", "absent", "h.9"],
        },
    )
    extra = {"meta.uid": 7, "meta.n": str(2**70)}
    assert article == Article(id="7", title="T", text="One.\n\nTwo.", source="S", extra=extra)


def test_a_key_is_gathered_from_a_list_of_objects():
    blocks = [{"text": "One."}, {"image": "x.png"}, "rule", {"text": ["Two.", "Three."]}]
    article = parse({"blocks": blocks}, {"fields": {"text": "blocks.text"}})
    assert article.text == "One.\n\nTwo.\n\nThree."


@pytest.mark.parametrize(
    ("subjects", "tags"),
    [([{"name": "a"}, {"name": "b"}], ["a", "b"]), ([], []), ([{"label": "a"}], None)],
)
def test_gathered_tags_are_empty_only_if_their_list_is(subjects, tags):
    parser = Parser(InputSettings(fields={"tags": "subjects.name"}))
    record = InputRecord(json.dumps({"subjects": subjects}).encode())
    assert parser.read_fields(record).get("tags") == tags


@pytest.mark.parametrize(
    "spelling",
    ["0", "-3", "123456789012345678901234567890", "2403.10", "1e3", '"007"', '" <b>＆ "'],
)
def test_ids_come_out_exactly_as_given(spelling):
    assert parse(f'{{"id": {spelling}, "title": "T"}}'.encode()).id == spelling.strip('"')


def test_the_id_falls_back_to_the_key_then_the_url_then_the_content():
    assert parse({"id": "", "title": "T", "url": "u"}, key=b"k").id == "k"
    assert parse({"title": "T"}, key=b"\xff\x01").id == "ff01"
    assert parse({"title": "T", "url": "u"}).id == "u"
    assert parse({"title": "T"}).id == parse({"title": "T", "fetched": 1}).id
    assert parse({"title": "ab", "text": "c"}).id != parse({"title": "a", "text": "bc"}).id


@pytest.mark.parametrize(
    ("given", "borrowed"),
    [
        *[("a1", False), (1893456789012345678, False), ("1e3", False), (None, True)],
        *[("1.89E+18", True), ("1,89E+18", True), (1.89e18, True), (1893456789012340000, True)],
    ],
)
def test_an_id_that_others_may_share_is_marked(given, borrowed):
    assert parse({"id": given, "title": "T"}, key=b"wire").id_is_borrowed == borrowed


@pytest.mark.parametrize(
    "key",
    [
        *[b"7", b'"7"', b'{"id": 7, "desk": "x"}', b'{"article": "7"}', b'\0\0\0\0\1"7"'],
        *[b"\0\0\0\0\1" + b"7", b'{"schema": {"type": "string"}, "payload": "7"}'],
    ],
)
def test_a_tombstone_finds_the_id_in_its_key(key):
    assert parse(None, key=key).id == "7"


def test_nan_is_a_missing_value():
    article = parse(b'{"id": "a", "title": "NaN \\" NaN", "text": NaN, "score": -Infinity}')
    assert article == Article(id="a", title='NaN " NaN')


def test_the_stream_field_beats_the_header():
    assert parse(FERRY, stream=b"h").stream == "h"
    assert parse({"title": "T", "stream": 4}, stream=b"h").stream == "4"


def test_removals_need_no_content():
    removal = Article(id="a", stream="s", deleted=True, found_by_key=False)
    assert parse(None, key=b"a", stream=b"s") == removal
    assert parse({"id": "a", "stream": "s", "deleted": True}) == removal
    assert not parse({"title": "T", "deleted": "false"}).deleted


@pytest.mark.parametrize(
    "value",
    [
        b"\xef\xbb\xbf" + FERRY,
        b"\x00\x00\x00\x00\x7b" + FERRY,
        b"\x01" + bytes(range(16)) + FERRY,
        {"specversion": "1.0", "id": "event", "data": json.loads(FERRY)},
        {"specversion": "1.0", "id": "event", "data": FERRY.decode()},
        {"specversion": "1.0", "id": "event", "data_base64": base64.b64encode(FERRY).decode()},
    ],
)
def test_prefixes_and_envelopes_are_opened(value):
    assert parse(value) == Article(id="a", title="Ferry fire")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b'{"title":', "bad_json"),
        (b"", "bad_json"),
        (b"[1]", "bad_json"),
        (b"\x00\x00\x00\x00\x01\x14avro", "bad_json"),
        ({"specversion": "1.0", "data_base64": "é"}, "bad_json"),
        ('{"title": "日銀が利上げ"}'.encode("shift_jis"), "bad_encoding"),
        ('{"title": "T"}'.encode("utf-16"), "bad_encoding"),
        ({"headline": "T"}, "no_content"),
        ({"title": {"rendered": "T"}}, "bad_field"),
        ({"title": "T", "id": True}, "bad_field"),
        ({"deleted": True}, "no_id"),
        (None, "no_id"),
        pytest.param(
            {"text": f"<p {' '.join(f'a{n}' for n in range(70_000))}></p>"}, "too_long", id="html"
        ),
        pytest.param(b"[" * 100_000, "too_deep", id="brackets"),
        pytest.param({"text": "x" * MAX_RECORD_BYTES}, "too_large", id="huge"),
    ],
)
def test_bad_records_are_rejected_by_cause(value, cause):
    assert rejection(value).cause == cause


@pytest.mark.parametrize(("name", "limit"), MAX_LENGTHS.items())
def test_a_field_may_reach_its_limit_but_not_pass_it(name, limit):
    assert getattr(parse({"text": "T", name: "x" * limit}), name) == "x" * limit
    assert name in rejection({"text": "T", name: "x" * (limit + 1)}).message


def test_nesting_and_pass_through_have_limits():
    def nested(levels):
        return b'{"title": "T", "x": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"

    assert parse(nested(MAX_NESTING)).title == "T"
    assert rejection(nested(MAX_NESTING + 1)).cause == "too_deep"
    assert rejection({"text": "x" * 200_000}, {"pass_through": ["text"]}).cause == "too_large"


@pytest.mark.parametrize(
    "value",
    [
        *["2025-03-04T09:00:00Z", "2025-03-04t09:00:00z", "2025-03-04T18:00:00+09:00"],
        *[
            "2025-03-04 09:00:00.000000000+0000",
            "2025-03-04 09:00:00 UTC",
            "2025-03-04 18:00:00 +0900 JST",
            "2025-03-04T18:00+09:00[Asia/Tokyo]",
            "20250304T090000Z",
        ],
        *["Tue, 04 Mar 2025 09:00:00 GMT", "Tue, 04 Mar 2025 09:00:00 -0000"],
        *["4 Mar 25 04:00 EST", "Tue, 04 Mar 2025 10:00:00 +0100 (CET)", "2025/03/04 18:00 JST"],
        *["Tue Mar 04 2025 18:00:00 GMT+0900 (Japan Standard Time)", "March 4, 2025 1:00 AM PST"],
        *["Di, 04 Mär 2025 10:00:00 +0100", "mar., 04 mars 2025 10:00:00 +0100"],
        *["martes, 4 de marzo de 2025 10:00 CET", "March 4, 2025 4:00 AM ET"],
        *["Tue Mar 04 09:00:00 +0000 2025", " 1741078800 ", "1741078800000", "1.7410788E+12"],
        *[1741078800, 1741078800.0, 1741078800000, 1741078800000000, 1741078800000000000],
    ],
)
def test_a_date_with_its_own_zone_ignores_the_configured_one(value):
    assert date_of(value, "America/Lima") == NINE


@pytest.mark.parametrize(
    ("value", "hour"),
    [
        *[("2025-03-04T09:00:00", 9), ("2025/3/4 9:00", 9), ("20250304090000", 9)],
        *[
            ("2025年3月4日(火) 9時00分", 9),
            ("２０２５年３月４日 ０９:００", 9),
            ("4 March 2025 9 pm", 21),
        ],
        *[("2025-03-04", 0), ("20250304", 0), (20250304, 0), ("March 4, 2025", 0)],
    ],
)
def test_a_zoneless_date_takes_the_configured_zone(value, hour):
    assert date_of(value) == NINE + (hour - 9) * HOUR
    assert date_of(value, "Asia/Tokyo") == NINE + (hour - 18) * HOUR


def test_spanish_tuesday_is_not_march():
    assert date_of("mar, 18 feb 2025 10:00:00 +0100") == date_of("2025-02-18T09:00Z")


@pytest.mark.parametrize(
    ("order", "value", "date"),
    [
        ("day_first", "04/03/2025 9:00", NINE),
        ("day_first", "Di, 4.3.25 09:00", NINE),
        ("day_first", "2025/03/04 9:00", NINE),
        ("month_first", "3/04/2025 9:00 AM", NINE),
        ("month_first", "25/03/2025", None),
    ],
)
def test_a_setting_gives_the_order_of_day_and_month(order, value, date):
    assert parse({"title": "x", "published_at": value}, {"date_order": order}).published_at == date


def test_a_leap_second_is_read():
    assert date_of("2016-12-31T23:59:60Z") == date_of("2016-12-31T23:59:59Z") == 1483228799


@pytest.mark.parametrize(
    "value",
    [
        None,
        "",
        "soon",
        "09:00",
        "01/02/2025",
        "2025-02-30",
        45719.295,
        "04 marca 2025 10:00",
        "0001-01-01T00:00:00Z",
        True,
        {},
        9**99,
    ],
)
def test_an_unreadable_date_counts_as_missing(value):
    assert date_of(value) is None
    assert date_of(value, timestamp=NINE) == NINE


def test_unreadable_dates_are_logged_once(caplog):
    parser = Parser(InputSettings())
    for _ in range(2):
        parser.parse(InputRecord(b'{"title": "T", "published_at": "01/02/2025"}'))
    assert ["01/02/2025" in message for message in caplog.messages] == [True]


def test_a_body_or_date_under_another_name_is_pointed_out(caplog):
    record = {"title": "T", "content": "B", "pubDate": "2025-03-04"}
    parse(record)
    assert [message.rpartition(" ")[2] for message in caplog.messages] == [
        "input.fields.text",
        "input.fields.published_at",
    ]
    caplog.clear()
    parse(record, {"fields": {"text": "content", "published_at": "pubDate"}})
    assert caplog.messages == []


def test_a_date_over_a_day_past_its_arrival_is_left_to_the_streams_clock():
    assert date_of(NINE + 23 * HOUR, timestamp=NINE) == NINE + 23 * HOUR
    assert date_of(NINE + 25 * HOUR, timestamp=NINE) is None
    assert date_of("2999-01-01") is None


@pytest.mark.parametrize("factor", [1e-3, 1e3, 1e6], ids=["seconds", "micro", "nano"])
def test_a_kafka_timestamp_in_the_wrong_unit_counts_as_missing(factor):
    timestamp = NINE * factor
    assert date_of(NINE, timestamp=timestamp) == NINE
    assert date_of(None, timestamp=timestamp) is None
    assert parse(None, key=b"a", timestamp=timestamp).published_at is None


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p>One\n  two.</p><p>Th<b>ree</b>.<br>Four</p>", "One two.\nThree.\nFour"),
        ("<style>p{}</style>A<script>if (a<b) x('<p>')</script> B<!-- <p>no -->", "A B"),
        ('<a href="/?a=1&b=>2" title=\'<i>\'>Link</a> <img src=x.png alt="no">end', "Link end"),
        ("<!DOCTYPE html><HTML><BODY><UL><LI>One<LI>Two</UL></BODY></HTML>", "One\nTwo"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a\nb"),
        ("First.\nSecond <i>one</i>.", "First.\nSecond one."),
        ("<p>Arvin <ARV> &amp; DuPont <DD>: 1 &lt; 2</p>", "Arvin <ARV> & DuPont <DD>: 1 < 2"),
        ("&lt;p&gt;Escaped&lt;/p&gt;", "Escaped"),
        ("One.<BR>Two.<br/>Three <script src='a.js'></script>", "One.\nTwo.\nThree"),
        ("<![CDATA[Wrapped]]>", "Wrapped"),
        ("<o:p>Word</o:p><x-ad slot='1'/>", "Word"),
        ("AT&amp;T&#8217;s &#x65E5;", "AT&T’s 日"),
        ('Cut off <a href="http://exa', "Cut off"),
    ],
)
def test_html_is_reduced_to_its_words(markup, words):
    article = parse({"title": markup, "text": markup})
    assert (article.text, article.title) == (words, words.replace("\n", " "))


@pytest.mark.parametrize(
    "text",
    [
        "Arvin Industries <ARV> and <Acme Holdings Ltd> buy <P>, <USD/> and <TD>.\n  Reuter",
        "if a < b and c<d and e>f, or x<y z=3, then p<0.05 <3",
        "R&D at AT&T: /?a=1&copy=2",
        "Write to <ann@example.org> or see <https://example.org/a>",
        "The <script> tag blocks rendering",
        "<速報>日銀が利上げ",
    ],
)
def test_plain_text_is_untouched(text):
    assert parse({"text": text}).text == text


def test_deep_and_misnested_html_is_read():
    assert parse({"text": "<div><p><b a=1>w " * 10_000}).text.split() == ["w"] * 10_000


def test_the_window_is_alarmed_while_most_records_are_rejected_and_says_how_to_map_them():
    value = b'{"Headline": "T", "body": "B", "\\u001b[2J": 1}'
    unmapped = describe_rejection(InputRecord(value), rejection(value))
    window = RejectionWindow()
    for outcome in [None, None, unmapped] * 200:
        window.add(outcome)
        assert not window.alarmed
    for _ in range(100):
        window.add(unmapped)
    assert window.alarmed
    assert "input.fields.title: Headline" in window.advice()
    assert "input.fields.text: body" in window.advice()
    assert window.advice().isprintable()
    for _ in range(100):
        window.add(None)
    assert not window.alarmed


@pytest.mark.parametrize(
    ("record", "title", "text"),
    [
        ({"content": {"headline": "T", "bodyHtml": "B"}}, "content.headline", "content.bodyHtml"),
        (
            {"title": {"rendered": "T"}, "content": {"rendered": "B"}},
            "title.rendered",
            "content.rendered",
        ),
        ({"item": {"title": {"text": "T"}, "text": "B"}}, "item.title.text", "item.text"),
        ({"headlines": [{"value": "T"}], "body": [{"text": "B"}]}, "headlines.value", "body.text"),
    ],
)
def test_the_advice_for_nested_fields_is_a_mapping_that_works(record, title, text):
    window = RejectionWindow()
    window.add(describe_rejection(InputRecord(json.dumps(record).encode()), rejection(record)))
    assert f"`input.fields.title: {title}` and `input.fields.text: {text}`" in window.advice()
    article = parse(record, {"fields": {"title": title, "text": text}})
    assert (article.title, article.text) == ("T", "B")


def test_a_fault_in_another_field_brings_no_advice_on_the_title_and_text():
    value = b'{"id": {"oid": "a"}, "title": "T"}'
    window = RejectionWindow()
    window.add(describe_rejection(InputRecord(value), rejection(value)))
    assert window.advice().endswith("such as 'id.oid'.")


def test_a_nested_date_and_a_misspelt_path_are_pointed_out(caplog):
    record = {"story": {"number": 7, "head": "T", "issued": "2025-03-04"}}
    parse(record, {"fields": {"id": "story.numbr", "title": "story.head"}})
    assert caplog.messages == [
        "a record has no 'story.numbr', but has 'story.number': to use it, set input.fields.id",
        "a record has no 'published_at', but has 'story.issued': "
        "to use it, set input.fields.published_at",
    ]
