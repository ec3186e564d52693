"""Outlets' names beside short headlines."""

import pytest

from tdtstream import Pipeline

HEADLINES = [
    "Bakery wins sourdough prize",
    "Library roof to be replaced",
    "Boy beats chess grandmaster",
    "Comet visible before dawn",
    "Bus fares rise in May",
]


@pytest.mark.parametrize("separator", ["-", "|", "»"])
@pytest.mark.parametrize(
    "outlet", ["Daily Pellin Courier Online", "The Pellin and Varn Evening Courier"]
)
def test_a_name_as_long_as_the_headline_links_nothing(separator, outlet):
    events = Pipeline().process_all(f"{headline} {separator} {outlet}" for headline in HEADLINES)
    assert [event.type for event in events] == ["topic.new"] * len(HEADLINES)


@pytest.mark.parametrize(
    ("title", "affixes"),
    [
        ("Ferry sinks in gale | Harbour Post", [(0, "|", False), (1, "|", True)]),
        ("[VIDEO] Ferry sinks in gale", [(0, "]", True), (1, "]", False)]),
        ("Ferry sinks in gale (Reuters)", [(0, "(", False), (1, "(", True)]),
        ("Ferry sinks again -- The Harbour Evening Post", [(0, "--", False), (1, "--", True)]),
        # After a colon, the longer part is the headline even if it is written as a name.
        ("Local ferry news: Varn Line Ends Night Sailings", [(0, ":", True), (1, ":", False)]),
        ("Night-time ferry leaves at 10:30", []),
    ],
)
def test_the_parts_of_a_title_that_may_be_names_are_marked(read, title, affixes):
    found = read("", "en", title).text.affixes
    assert [(each.depth, each.separator, each.is_minor) for each in found] == affixes
