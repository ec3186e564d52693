"""Which of a story's articles tell it best. The viewer has only their titles to go by."""

import re
from collections import Counter
from collections.abc import Sequence
from math import sqrt

from tdtstream.web.digest.shapes import Link
from tdtstream.web.store.search import respell

MOST_DEVELOPMENTS = 4
#: A title adds nothing if this share of its words is in those already chosen.
_REPEATS = 0.6
#: The period's first article is worth this much of its last, as news of where things stand.
_STALEST = 0.5
#: Words count as one if they begin alike this far, which stands in for stemming in any language.
_STEM = 5


def tell(articles: Sequence[Link], languages: Sequence[str]) -> tuple[Link, list[Link]]:
    """The lead article and the developments, from a story's articles in order of time."""
    readable = next(
        (found for lang in languages if (found := [a for a in articles if a.lang == lang])),
        articles,
    )
    words = [_words(article.title) for article in readable]
    merits = _merits(words)
    sizes = Counter(article.topic_id for article in articles)
    ranked = sorted(
        range(len(readable)),
        key=lambda n: (sizes[readable[n].topic_id], merits[n], n),
        reverse=True,
    )
    # Each topic has its turn before any has a second.
    turns: Counter[str] = Counter()
    turn_of = {}
    for n in ranked:
        turn_of[n] = turns[readable[n].topic_id]
        turns[readable[n].topic_id] += 1
    lead, *others = sorted(ranked, key=turn_of.__getitem__)
    said, chosen = set(words[lead]), []
    for n in others:
        if len(chosen) < MOST_DEVELOPMENTS and len(words[n] & said) < _REPEATS * len(words[n]):
            chosen.append(n)
            said |= words[n]
    return readable[lead], [readable[n] for n in sorted(chosen)]


def _merits(titles: Sequence[set[str]]) -> list[float]:
    """A title is good if it has the words that the others have, and if it is late."""
    counts = Counter(word for words in titles for word in words)
    return [
        sqrt(1 + sum(counts[word] - 1 for word in words) / sqrt(len(words) or 1))
        * (_STALEST + (1 - _STALEST) * (n + 1) / len(titles))
        for n, words in enumerate(titles)
    ]


def _words(title: str) -> set[str]:
    """Short words of an alphabet are mostly grammar. Other scripts come as pairs of characters."""
    words = re.findall(r"\w+", (respell(title) or title).casefold())
    return {word[:_STEM] for word in words if len(word) > (3 if word.isascii() else 1)}
