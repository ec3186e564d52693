"""Which of a story's articles tell it best."""

from collections import Counter
from collections.abc import Container, Sequence

from tdtstream.web.digest.shapes import Link
from tdtstream.web.digest.titles import Background, dot, total

MOST_DEVELOPMENTS = 4
#: A title adds nothing if this share of its words' weight is in those already chosen.
_REPEATS = 0.5
#: An article of another topic is off the subject if it is this much less typical than the best.
_STRAYS = 0.3
#: Later articles say better where things stand. The first has this share of the last one's merit.
_STALEST = 0.7
#: A title gains this much if the detector, which has read the whole text, made it a headline.
_HEADLINE = 1.5
#: An article's merit is multiplied by its topic's size in the period, to this power.
_BUSINESS = 0.25
#: A later title with this cosine is the same news brought up to date, as when a toll rises.
_UPDATES = 0.6


def tell(
    articles: Sequence[Link],
    headlines: Container[str],
    languages: Sequence[str],
    background: Background,
) -> tuple[Link, list[Link]]:
    """The lead article and the developments, from a story's articles in order of time."""
    sizes = Counter(article.topic_id for article in articles)
    in_each = ([article for article in articles if article.lang == lang] for lang in languages)
    articles = next(filter(None, in_each), articles)
    vectors = [background.read(article.title) for article in articles]
    whole = total(vectors)
    # How much each title has in common with the others.
    typicality = [max(dot(vector, whole) - 1, 0.0) for vector in vectors]

    def merit(n: int) -> float:
        article = articles[n]
        freshness = _STALEST + (1 - _STALEST) * (n + 1) / len(articles)
        standing = _HEADLINE if article.title in headlines and sizes[article.topic_id] > 2 else 1
        return float(
            (1 + typicality[n]) * freshness * standing * sizes[article.topic_id] ** _BUSINESS
        )

    ranked = sorted(range(len(articles)), key=merit, reverse=True)
    best = ranked[0]
    lead = max(n for n in ranked if n == best or dot(vectors[n], vectors[best]) >= _UPDATES)
    others = [n for n in ranked if n != lead]
    said, chosen = set(vectors[lead]), list[int]()
    floor = _STRAYS * max(typicality)
    for n in _taking_turns(others, articles):
        belongs = articles[n].topic_id == articles[lead].topic_id or typicality[n] >= floor
        repeated = sum(weight**2 for word, weight in vectors[n].items() if word in said)
        if belongs and vectors[n] and repeated < _REPEATS and len(chosen) < MOST_DEVELOPMENTS:
            chosen.append(n)
            said.update(vectors[n])
    return articles[lead], [articles[n] for n in sorted(chosen)]


def _taking_turns(ranked: list[int], articles: Sequence[Link]) -> list[int]:
    """Each topic has two turns before any has a third."""
    turns: Counter[str] = Counter()
    round_of = {}
    for n in ranked:
        round_of[n] = turns[articles[n].topic_id] // 2
        turns[articles[n].topic_id] += 1
    return sorted(ranked, key=round_of.__getitem__)
