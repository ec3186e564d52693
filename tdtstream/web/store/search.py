"""How titles and queries become the words of the full-text index.

SQLite splits at spaces, so scripts that are written without them are indexed as overlapping pairs
of characters. A query in such a script is then a phrase of pairs, and needs no dictionary.
"""

import re
import unicodedata

from tdtstream.web.store.database import Database

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff\uac00-\ud7a3"  # Han, Hangul
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_QUERY_PART = re.compile(rf"([{_UNSPACED}]+)|([^\s\x00-\x1f{_UNSPACED}]+)")
_SHORTEST_PREFIX = 3


def index_words(text: str) -> str:
    if text.isascii():
        return text
    # A run ends with its last character alone, so that every character begins some word.
    return _RUN.sub(
        lambda run: f" {_pairs(run[0])} {run[0][-1]} ", unicodedata.normalize("NFKC", text)
    )


def match_expression(database: Database, query: str) -> str:
    """An FTS5 expression for titles with all the query's words. None of it acts as an operator."""
    phrases = []
    word = ""
    for run, word in _QUERY_PART.findall(unicodedata.normalize("NFKC", query)):
        if len(run) == 1:
            phrases.append(f'"{run}"*')
        else:
            phrases.append('"{}"'.format(_pairs(run) or word.replace('"', " ")))
    # Prefixes are slow to look up, so the last word is one only if it is still being typed.
    if len(word) >= _SHORTEST_PREFIX and not database.value(
        "SELECT 1 FROM search WHERE search MATCH :phrase LIMIT 1", phrase=phrases[-1]
    ):
        phrases[-1] += "*"
    return " ".join(phrases) or '""'


def _pairs(run: str) -> str:
    return " ".join(map(str.__add__, run, run[1:]))
