"""How titles and queries become the words of the full-text index.

SQLite splits at spaces, so scripts that are written without them are indexed as overlapping pairs
of characters. A query in such a script is then a phrase of pairs, and needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Collection

from tdtstream.web.store.database import Database, to_json

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff\uac00-\ud7a3"  # Han, Hangul
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_QUERY_PART = re.compile(rf"([{_UNSPACED}]+)|([^\s\x00-\x1f{_UNSPACED}]+)")
_SHORTEST_PREFIX = 3


def respell(text: str) -> str | None:
    """The text as the index takes it, or ``None`` if it can take it as it is."""
    if text.isascii():
        return None
    # A run ends with its last character alone, so that every character begins some word.
    words = _RUN.sub(
        lambda run: f" {_pairs(run[0])} {run[0][-1]} ", unicodedata.normalize("NFKC", text)
    )
    return None if words == text else words


def match_expression(database: Database, query: str) -> str:
    """An FTS5 expression for titles with all the query's words. None of it acts as an operator."""
    phrases = []
    word = ""
    for run, word in _QUERY_PART.findall(unicodedata.normalize("NFKC", query)):
        phrases.append(f"{_phrase(run)}*" if len(run) == 1 else _phrase(_pairs(run) or word))
    # Prefixes are slow to look up, so the last word is one only if it is still being typed.
    if len(word) >= _SHORTEST_PREFIX and not database.value(
        "SELECT 1 FROM search WHERE search MATCH :phrase LIMIT 1", phrase=phrases[-1]
    ):
        phrases[-1] += "*"
    return " ".join(phrases) or '""'


def headed_by(database: Database, headlines: Collection[str]) -> list[int]:
    """The keys of the topics with these headlines, found by their words."""
    phrases = {headline: _phrase(respell(headline) or headline) for headline in headlines}
    return database.column(
        """SELECT t.key AS found FROM json_each(:phrases) wanted
        CROSS JOIN search ON search MATCH '^' || wanted.value
        CROSS JOIN topics t ON t.key = search.rowid AND t.headline = wanted.key""",
        {"phrases": to_json(phrases)},
    )


def _phrase(words: str) -> str:
    return '"{}"'.format(words.replace('"', " "))


def _pairs(run: str) -> str:
    return " ".join(map(str.__add__, run, run[1:]))
