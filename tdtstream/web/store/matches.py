"""Which watches each article matches.

They are kept in a full-text index, with a hash of each watch's name as a word. An article may
match thousands of watches, and that index stores many at once far more cheaply than a B-tree does.
"""

from collections.abc import Sequence
from functools import lru_cache

from xxhash import xxh3_64_hexdigest

from tdtstream.records.events import AnyEvent, ArticleMatched, ArticleUpdated
from tdtstream.records.limits import MAX_WATCHES
from tdtstream.web.store.database import Database


def matched(watch: str) -> str:
    """SQL for the keys of a watch's articles."""
    return f"""SELECT rowid AS key FROM matches WHERE matches MATCH '"{_word_for(watch)}"'"""


def store_matches(database: Database, events: Sequence[AnyEvent]) -> None:
    """Call it once the events' articles are stored."""
    rows: dict[tuple[str, str], tuple[str, bool]] = {}
    for event in events:
        if type(event) is ArticleMatched:
            article = event.stream, event.article_id
            earlier, continues = rows.get(article, ("", True)) if event.continued else ("", False)
            rows[article] = " ".join([earlier, *map(_word_for, event.watches)]), continues
        elif type(event) is ArticleUpdated:
            rows[event.stream, event.article_id] = "", False
    database.run_on(
        ("stream", "id", "words", "continues"),
        [(*article, *row) for article, row in rows.items()],
        """INSERT OR REPLACE INTO matches (rowid, watches)
        SELECT key, words || iif(
            continues, coalesce((SELECT ' ' || watches FROM matches WHERE rowid = key), ''), ''
        ) FROM given CROSS JOIN names USING (stream, id) ORDER BY key""",
    )


@lru_cache(maxsize=MAX_WATCHES)
def _word_for(watch: str) -> str:
    return xxh3_64_hexdigest(watch.encode(errors="replace"))
