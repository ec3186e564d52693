"""How titles and queries become the words of the full-text index.

SQLite splits at spaces, so scripts that are written without them are indexed as overlapping pairs
of characters. A query in such a script is then a phrase of pairs, and needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from tdtstream.web.store.database import Database, to_json

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff\uac00-\ud7a3"  # Han, Hangul
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_QUERY_PART = re.compile(rf"([{_UNSPACED}]+)|([^\s\x00-\x1f{_UNSPACED}]+)")
_SHORTEST_PREFIX = 3
#: The most letters that stemming takes off a word, as "alization" from "nationalization".
_LONGEST_ENDING = 9
#: How many of a stem's latest titles are read for the words that they spell out.
_TITLES_SAMPLED = 100
#: A word in fewer titles than this may be a misprint, or another word that is still being typed.
_RARE_HITS = 20


class Match(NamedTuple):
    expression: str
    #: Whether it holds a prefix. That makes each lookup slow, since FTS5 gathers every match first.
    has_prefix: bool


def respell(text: str) -> str | None:
    """The text as the index takes it, or ``None`` if it can take it as it is."""
    if text.isascii():
        return None
    # A run's last character is also a word by itself, so that a search for one character finds it.
    words = _RUN.sub(
        lambda run: f" {_pairs(run[0])} {run[0][-1]} ", unicodedata.normalize("NFKC", text)
    )
    return None if words == text else words


def match(database: Database, query: str) -> Match:
    """An FTS5 expression for titles with all the query's words. None of it acts as an operator."""
    parts = _QUERY_PART.findall(unicodedata.normalize("NFKC", query))
    phrases = [
        f"{_phrase(run)}*" if len(run) == 1 else _phrase(_pairs(run) or word) for run, word in parts
    ]
    has_prefix = any(len(run) == 1 for run, _ in parts)
    word = parts[-1][1] if parts else ""
    if len(word) < _SHORTEST_PREFIX:
        return Match(" ".join(phrases) or '""', has_prefix)
    *others, last = phrases
    hits = count_hits(database, last, _RARE_HITS)
    # Prefixes are slow to look up, so the last word is one only if it matches nothing.
    choices = [last if hits else f"{last}*"]
    if hits < _RARE_HITS:
        choices += map(_phrase, _completions(database, word))
    # Phrases are joined by spaces. With AND, a wordless one such as a dash would match nothing.
    expression = " OR ".join(" ".join([*others, choice]) for choice in choices)
    return Match(expression, has_prefix or not hits)


def count_hits(database: Database, expression: str, most: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH :expression LIMIT :most)"
    return int(database.value(sql, expression=expression, most=most))


def _completions(database: Database, start: str) -> set[str]:
    """Words that begin with `start`, though their stems are shorter than it.

    The index holds "election" as "elect", so a prefix search for "electio" would miss it.
    """
    words: set[str] = set()
    start = start.lower()
    for length in range(max(len(start) - _LONGEST_ENDING, _SHORTEST_PREFIX - 1), len(start)):
        titles = database.column(
            f"""SELECT coalesce(a.indexed, t.indexed) AS found FROM (
                SELECT rowid AS hit FROM search WHERE search MATCH :stem
                ORDER BY rowid DESC LIMIT {_TITLES_SAMPLED}
            ) LEFT JOIN articles a ON a.key = hit LEFT JOIN topics t ON t.key = hit
            WHERE instr(lower(found), :start)""",
            {"stem": _phrase(start[:length]), "start": start},
        )
        for title in titles:
            # Skip a title with another word that may have this stem, such as "elected".
            alike = re.findall(rf"\b{re.escape(start[:length])}\w*", title.lower())
            if all(word.startswith(start) for word in alike):
                words.update(alike)
    return words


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
