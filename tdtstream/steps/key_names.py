"""What other people call an article's fields. These names feed advice, and are never assumed."""

from collections.abc import Iterable

USUAL_NAMES = {
    "title": ("title", "headline", "heading", "subject"),
    "text": ("text", "body", "content", "articlebody", "description", "summary", "abstract"),
    "published_at": ("publishedat", "published", "datepublished", "pubdate", "date", "timestamp"),
}


def guess_key(field: str, keys: Iterable[str]) -> str | None:
    """The key that most likely holds `field`, other than its standard name."""
    by_letters = {"".join(filter(str.isalpha, key.lower())): key for key in keys if key != field}
    found = (by_letters[name] for name in USUAL_NAMES[field] if name in by_letters)
    return next(filter(str.isprintable, found), None)
