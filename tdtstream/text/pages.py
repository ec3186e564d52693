"""Joins articles into pages, each of which is then read as one text.

Calling a kernel takes longer than reading a headline, so one call reads many short articles.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from tdtstream.text.affixes import Part, longest_part, parts_of
from tdtstream.text.characters import normalise
from tdtstream.text.identification import identify
from tdtstream.text.language_tags import language_of_tag
from tdtstream.text.limits import check_characters
from tdtstream.text.notices import without_notices

#: An article's title, its text, and its language tag if it has one.
Written = tuple[str, str, str | None]

#: Well under `MAX_WORDS`, which is checked for a whole page, and small enough to stay in cache.
_PAGE_CHARACTERS = 16_000


class Page(Struct, frozen=True, gc=False):
    """Consecutive articles in one language. A long article has a page to itself."""

    language: str
    #: Each is normalised, has its title as its first line, and ends with a line break.
    articles: list[str]
    #: Where each article starts in the page, and then where the last one ends.
    offsets: list[int]
    #: For each article, the parts of its title.
    parts: list[list[Part]]


def paginate(articles: Iterable[Written]) -> Iterator[Page]:
    """Raises `RejectedError` for an article past `MAX_CHARACTERS`."""
    page, length = None, 0
    for title, text, lang in articles:
        check_characters(len(title) + len(text))
        title, text = without_notices(title, text)
        first_line = title.replace("\n", " ")
        article = normalise(f"{first_line}\n{text}\n")
        check_characters(len(article) - 2)  # Normalising can make it longer.
        title_end = article.index("\n")
        parts = parts_of(article[:title_end])
        language = lang and language_of_tag(lang)
        if not language and parts and not text:
            # An outlet's name may be in another language than its headline.
            language = identify(longest_part(article, parts) + article[title_end:])
        elif not language:
            language = identify(article)
        if page is None or language != page.language or length + len(article) > _PAGE_CHARACTERS:
            if page:
                yield page
            page, length = Page(language, [], [0], []), 0
        length += len(article)
        page.articles.append(article)
        page.offsets.append(length)
        page.parts.append(parts)
    if page:
        yield page
