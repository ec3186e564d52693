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
