import csv
import gzip
import io
import json
import os
import tracemalloc
import zlib
from datetime import datetime

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.records.articles import Article
from tdtstream.records.limits import MAX_RECORD_BYTES
from tdtstream.settings.input import InputSettings
from tdtstream.sources.csv_rows import split_rows
from tdtstream.sources.files import locate, read_file
from tdtstream.sources.json_values import split_lines, split_values
from tdtstream.steps.parsing import Parser

ARTICLES = [
    {"id": "007", "title": 'A "fire", at sea]', "text": "One; two.\nThree \\"},
    {"id": "b", "title": "日銀が利上げ", "text": "{\u2028"},
]
LINES = "".join(json.dumps(article, ensure_ascii=False) + "\n" for article in ARTICLES)


def table(articles, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "title", "text"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(articles)
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def records_in(path):
    return locate(read_file(path))


def line_of(located):
    return int(located.where.rpartition(":")[2])


def outcomes(path):
    """Each record's line, with its title or the cause of its rejection."""
    found = []
    for each in records_in(path):
        try:
            found.append((line_of(each), Parser(InputSettings()).parse(each.record).title))
        except RejectedError as error:
            found.append((line_of(each), error.cause))
    return found


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.jsonl", LINES, [1, 2]),
        ("a.jsonl", "\r\n" + LINES.replace("\n", "\r\n \r\n").rstrip(), [2, 4]),
        ("a.json", json.dumps(ARTICLES), [1, 1]),
        ("a.json", json.dumps(ARTICLES, indent=2), [2, 7]),
        ("a.json", "\n".join(json.dumps(each, indent=2) for each in ARTICLES), [1, 6]),
        ("a.csv", table(ARTICLES), [2, 4]),
        ("a.CSV.gz", "\n" + table(ARTICLES, ";") + ";;\r\n", [3, 5]),
        ("a.csv", "sep=;\n" + table(ARTICLES, ";"), [3, 5]),
        ("a.tsv", table(ARTICLES, "\t"), [2, 4]),
        ("a.jsonl", LINES.replace("\n", "\r"), [1, 2]),
        ("a.csv", table(ARTICLES).replace("\r\n", "\r"), [2, 4]),
        ("a", table(ARTICLES), [2, 4]),
        ("a.csv", 'News\n"May, 2025";;\n\n' + table(ARTICLES, ";"), [5, 7]),
    ],
    ids=[
        *["lines", "crlf", "array", "indented", "objects", "csv", "semicolons", "excel", "tabs"],
        *["cr", "csv with cr", "unnamed csv", "title rows"],
    ],
)
def test_every_shape_gives_the_same_records(write, name, content, lines, mark, compress):
    found = list(records_in(write(name, compress((mark + content).encode()))))
    assert [json.loads(each.record.value) for each in found] == ARTICLES
    assert [line_of(each) for each in found] == lines


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(ARTICLES[0], st.text('a"\\,[}\n日', min_size=1)))),
    st.integers(1, 7),
)
def test_records_do_not_depend_on_where_chunks_end(articles, size):
    articles = [article | {"id": "x"} for article in articles]
    for split, content in [
        (split_lines, "\n".join(map(json.dumps, articles))),
        (split_values, json.dumps(articles, indent=1, ensure_ascii=False)),
        (split_rows, table(articles)),
    ]:
        data = content.encode()
        found = list(locate(split("f", (data[i : i + size] for i in range(0, len(data), size)))))
        assert [json.loads(each.record.value) for each in found] == articles
        assert found == list(locate(split("f", iter([data]))))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text('a"\\,[]{}\n ', max_size=8).map(str.encode), max_size=6))
def test_broken_json_is_split_alike_however_it_arrives(chunks):
    whole = list(locate(split_values("f", [b"".join(chunks)])))
    assert list(locate(split_values("f", chunks))) == whole


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
@pytest.mark.parametrize("content", ["", "\n\n", "\ufeff", "[]"])
def test_an_empty_file_has_no_records(write, name, content):
    assert outcomes(write(name, content)) == []


@pytest.mark.parametrize(
    ("pieces", "lines"),
    [
        ([b'{"title": "A"}\r', b'\n{"title": "B"}\r\n'], [1, 2]),
        ([b"id,title\n1,A\n\n", b"2,B\n"], [2, 4]),
    ],
    ids=["json", "csv"],
)
def test_a_pipe_gives_each_record_as_it_arrives(pieces, lines):
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "wb", buffering=0) as pipe:
        records = records_in(f"/dev/fd/{reading}")
        for piece, line in zip(pieces, lines, strict=True):
            pipe.write(piece)
            assert line_of(next(records)) == line


def test_a_stray_first_line_does_not_make_json_a_table(write):
    assert outcomes(write("a", 'Well, then\n{"title": "B"}')) == [(1, "bad_json"), (2, "B")]


def test_a_cell_that_says_text_does_not_make_its_row_the_header(write):
    [row] = records_in(write("a.csv", "headline,kind\nFire,text\n"))
    assert json.loads(row.record.value) == {"headline": "Fire", "kind": "text"}


def test_columns_may_be_headed_as_people_write(write):
    [row] = records_in(write("a.csv", "ID, Title, Published At\n7, Fire, 1970-01-02"))
    article = Parser(InputSettings(pass_through=["ID"])).parse(row.record)
    assert article == Article(id="7", title="Fire", published_at=86_400, extra={"ID": "7"})


def test_a_bad_record_spoils_only_itself(write):
    lines = '[1]\n{"title":\n{"title": "B"}'
    assert outcomes(write("a.jsonl", lines)) == [(1, "bad_json"), (2, "bad_json"), (3, "B")]
    array = '[{"title": "A"},\nnull,\n{"title": oops},\n{"title": "B"},'
    expected = [(1, "A"), (2, "bad_json"), (3, "bad_json"), (4, "B"), (4, "bad_row")]
    assert outcomes(write("a.json", array)) == expected
    rows = b'id,title\n1,A,extra\n2,\x93\xfa\n3,"x"y\n4,B,\n5,"open\n'
    expected = [(2, "bad_row"), (3, "bad_encoding"), (4, "bad_row"), (5, "B"), (6, "bad_row")]
    assert outcomes(write("a.csv", rows)) == expected


@pytest.mark.parametrize(
    "layout", ['{"text": "%s"}\n{"title": "B"}', '[{"text": "%s"},\n{"title": "B"}]']
)
def test_an_enormous_record_is_refused_in_bounded_memory(write, layout):
    path = write("a.json", layout % ("x" * 10 * MAX_RECORD_BYTES))
    tracemalloc.start()
    found = outcomes(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [(1, "too_large"), (2, "B")]
    assert peak < 5 * MAX_RECORD_BYTES


def test_an_endless_csv_row_ends_the_file_after_the_rows_before_it(write):
    records = records_in(write("a.csv", 'title\nA\n"' + ("x" * 999 + "\n") * 5000))
    assert line_of(next(records)) == 2
    with pytest.raises(TdtstreamError, match=r"a\.csv:3: the row is over"):
        next(records)


@pytest.mark.parametrize(("name", "header"), [("a.jsonl.gz", ""), ("a.csv.gz", "title\n")])
def test_a_truncated_gzip_file_loses_nothing_before_the_cut(write, name, header):
    content = header + "".join(f'{{"title": "{number}"}}\n' for number in range(20_000))
    cut = gzip.compress(content.encode())[:30_000]
    last_line = zlib.decompressobj(wbits=31).decompress(cut).count(b"\n")
    found = []
    with pytest.raises(TdtstreamError, match=f"truncated after line {last_line}$"):
        found.extend(line_of(each) for each in records_in(write(name, cut)))
    assert found == list(range(1 + bool(header), last_line + 1))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", table(ARTICLES).encode("utf-16"), "UTF-16"),
        ("a.csv", "title,title\nA,B", "two columns named 'title'"),
        ("a.gz", gzip.compress(b"\n")[:-8] + bytes(8), "damaged"),
        ("a.xlsx", b"PK\x03\x04\x14\x00", "an Excel workbook"),
        ("a.jsonl", b"\x28\xb5\x2f\xfd\x00", "Zstandard"),
        ("a.xml", "<!DOCTYPE html><p>Log in", "an HTML page"),
        ("a.xml", "<?xml version='1.0'?><nitf/>", "not RSS or Atom"),
        ("a.parquet", b"PAR1\x15\x00", "cannot read Parquet"),
    ],
    ids=["utf-16", "repeated column", "checksum", "excel", "zstd", "html", "xml", "parquet"],
)
def test_an_unreadable_file_is_named_with_the_cause(write, name, content, message):
    with pytest.raises(TdtstreamError, match=f"{name}.*{message}"):
        list(records_in(write(name, content)))


@pytest.mark.parametrize(
    ("label", "codec", "title"),
    [
        ("latin1", "cp1252", "Café’s €2m"),
        ("Shift_JIS", "cp932", "髙島屋が①位"),
        ("cp932", "cp932", "日銀"),
        ("utf-16", "utf-16", "日銀"),
    ],
)
def test_a_setting_names_the_encoding(write, label, codec, title):
    path = write("a.txt", table([{"id": "1", "title": title, "text": ""}], "\t").encode(codec))
    [row] = locate(read_file(path, settings=InputSettings(encoding=label)))
    assert json.loads(row.record.value)["title"] == title


RESPONSE = {"status": "ok", "articles": [{"title": "A"}, {"title": "B"}]}


@pytest.mark.parametrize(
    ("content", "titles"),
    [
        (json.dumps(RESPONSE), "AB"),
        (json.dumps(RESPONSE, indent=1), "AB"),
        (json.dumps(RESPONSE).replace("}, ", "},\n"), "AB"),
        ("\n".join([json.dumps(RESPONSE), '{"articles": []}'] * 15), "AB" * 15),
        (json.dumps(RESPONSE | {"title": "C"}), "C"),
    ],
    ids=["one line", "indented", "an article to a line", "pages", "related articles"],
)
def test_a_response_gives_its_articles(write, content, titles):
    assert "".join(title for _, title in outcomes(write("a.json", content))) == titles


def test_parquet_rows_are_articles(tmp_path):
    dates = pyarrow.array([datetime(1970, 1, 2), None], pyarrow.timestamp("ns"))
    rows = pyarrow.table({"id": [7, 8], "title": ["A", "B"], "published_at": dates})
    pyarrow.parquet.write_table(rows, path := tmp_path / "a")
    assert [Parser(InputSettings()).parse(each.record) for each in records_in(path)] == [
        Article(id="7", title="A", published_at=86_400),
        Article(id="8", title="B"),
    ]
