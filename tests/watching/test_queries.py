import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtstream.records.limits import MAX_QUERY_CHARACTERS, MAX_QUERY_NESTING, MAX_QUERY_TERMS
from tdtstream.watching import QueryError, parse_query


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("▸", "empty"),
        ('oil ▸"white house', "quote is never closed"),
        ("▸(oil OR (gas)", "bracket is never closed"),
        ("oil▸) gas", "never opened"),
        ("oil AND▸", "missing"),
        ("oil AND ▸OR gas", "missing"),
        ("(▸)", "missing"),
        ("title:▸", "missing"),
        ("▸author:smith", "unknown field"),
        ("▸*soft", "only end a word"),
        ('"white hou▸*"', "only end a word"),
        ("te▸?t", "not supported"),
        ('"oil spill"▸~3', "not supported"),
        ("wind▸, turbine", "AND or OR"),
        ("oil ▸or gas", "write OR"),
        ("▸NOT oil", "only narrow"),
        ("gas OR ▸-oil", "only narrow"),
        ('oil ▸"..."', "no letter"),
        ("lang:▸klingonese", "such as en"),
        ("tag:econ▸*", "whole name"),
    ],
)
def test_a_bad_query_is_shown_with_its_place(marked, problem):
    with pytest.raises(QueryError, match=problem) as caught:
        parse_query(marked.replace("▸", ""))
    assert str(caught.value).endswith(f"at character {marked.index('▸') + 1}: {marked}")


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        (lambda size: "a" * size, MAX_QUERY_CHARACTERS),
        (lambda size: " OR ".join(["oil"] * size), MAX_QUERY_TERMS),
        (lambda size: "(" * size + "oil" + ")" * size, MAX_QUERY_NESTING),
    ],
)
def test_limits(query, limit):
    assert parse_query(query(limit))
    with pytest.raises(QueryError, match=f"{limit:,}") as caught:
        parse_query(query(limit + 1))
    assert len(str(caught.value)) < 200


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*'a東()"\\*:-+!, \n\ud800', "OR ", "NOT ", "title:"])).map("".join)
)
def test_any_text_is_a_query_or_a_printable_error(text):
    try:
        assert parse_query(text)
    except QueryError as error:
        assert str(error).isprintable()
