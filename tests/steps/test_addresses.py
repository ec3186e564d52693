import pytest

from tdtstream.records.addresses import address_of

PAGE = "https://news.example/2025/café?id=7&page=2"


@pytest.mark.parametrize(
    "url",
    [
        "http://news.example/2025/café?id=7&page=2",
        "https://WWW.News.example:443/2025/caf%C3%A9/?page=2&id=7",
        "news.example/2025/café?id=7&page=2#comments",
        " https://news.example/2025/café?utm_source=rss&id=7&fbclid=x&page=2&UTM_Medium=a\n",
    ],
)
def test_spellings_of_one_page_have_one_address(url):
    assert address_of(url) == address_of(PAGE)


def test_different_pages_have_different_addresses():
    urls = [
        PAGE,
        PAGE.replace("7", "8"),
        PAGE.replace("café", "Café"),
        f"{PAGE}#/story/1",
        f"{PAGE}#/story/2",
        "https://news.example/%82%A0",
        "https://news.example/%82%A2",
        "urn:news:1",
        "not a url",
    ]
    assert len(set(map(address_of, urls))) == len(urls)
