"""Chooses a storyline's name, such as "Hurricane Katrina", from words that its headlines share."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain, islice, product
from math import sqrt

from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.signals.words.signal import to_words

#: Fewer headlines than this show no phrase that is more than chance.
ENOUGH_HEADLINES = 6
#: The name comes from this many of the largest topics, and about this many of their articles.
TOPICS, ARTICLES = 8, 24
#: Words that agree in this many letters count as one, as "bombers" and "bombings" do.
STEM = 4
#: A neighbour is part of a name if it stands there in this share of the headlines with the name.
TOGETHER = 0.5
MAX_WORDS = 4

#: What befell a place or a person says more than a second name does.
COMMON_NOUN_BONUS = 1.3

_WORD = re.compile(r"(?:\w\.){2,}|\w+(?:[-./&]\w+)*")
#: Possessives and ticker symbols.
_ASIDE = re.compile(r"['’][sS]\b|<[^>]*>")
#: Scripts from here on are written without spaces.
_UNSPACED = "\u0e00"


def name_for(ledger: Ledger, topics: list[Topic]) -> str:
    """It reads only what the ledger still holds, so a removed article has no say."""
    topics = sorted(topics, key=lambda topic: -topic.size)[:TOPICS]
    size = sum([topic.size for topic in topics])
    if size < ENOUGH_HEADLINES:
        headlines, parts = [topic.headline for topic in topics], _from_keywords(topics)
    else:
        headlines, keywords = _sample(ledger, topics)
        parts = _from_headlines(headlines, keywords)
    name = _join(parts, headlines)
    if not name and 2 * topics[0].size < size:
        # No topic's headline could speak for the rest.
        name = _join(parts[:1], headlines)
    return name or next((each.headline for each in topics if each.headline), "")


def _from_keywords(topics: list[Topic]) -> list[list[str]]:
    """The largest topic's two best keywords, with those first that the others have too."""
    others = " ".join([f"{each.headline} {each.keywords}" for each in topics[1:]]).casefold()
    keywords = sorted(topics[0].keywords, key=lambda keyword: keyword.casefold() not in others)
    return [[keyword] for keyword in keywords[:2]]


def _from_headlines(headlines: list[str], keywords: Counter[str]) -> list[list[str]]:
    """The one or two phrases that most of the headlines have."""
    spelling = {word.casefold(): word for word, _ in reversed(keywords.most_common())}
    lines = [_split(headline, spelling) for headline in headlines]
    in_headlines = Counter(chain.from_iterable([set(map(_stem, line)) for line in lines]))
    merit: Counter[str] = Counter()
    for word, count in keywords.items():
        merit[_stem(word)] += count
    common = {_stem(word) for line in lines for word in line if word.islower()}

    def rank(stem: str) -> float:
        return (in_headlines[stem] + merit[stem] / 4) * COMMON_NOUN_BONUS ** (stem in common)

    parts: list[list[str]] = []
    for stem in sorted(filter(in_headlines.get, merit), key=rank, reverse=True):
        taken = [_stem(word) for part in parts for word in part]
        if len(parts) == 2 or (len(taken) > 1 and in_headlines[stem] < max(2, len(lines) / 4)):
            break
        # "Earthquake" says all that "quake" would.
        if not any(stem in word.casefold() for part in parts for word in part):
            parts.append(_phrase_around(stem, lines, taken, merit))
    return parts


def _sample(ledger: Ledger, topics: list[Topic]) -> tuple[list[str], Counter[str]]:
    """Headlines and keywords from each topic's first and latest articles, and more if it is big."""
    headlines: list[str] = []
    keywords: Counter[str] = Counter()
    share = ARTICLES / 2 / sum([sqrt(topic.size) for topic in topics])
    for topic in topics:
        count = max(1, round(share * sqrt(topic.size)))
        ends = chain(islice(reversed(topic.articles), count), islice(topic.articles, count))
        articles = map(ledger.articles.__getitem__, dict.fromkeys(ends))
        in_language = [article for article in articles if article.lang == topics[0].lang]
        headlines += dict.fromkeys(article.headline for article in in_language)
        if in_language:
            own = [word for article in in_language for word in to_words(article.key_words)]
            keywords.update(own or " ".join(topic.keywords).split())
    return headlines, keywords


def _split(headline: str, spelling: dict[str, str]) -> list[str]:
    """In a script without spaces, only the keywords can be told apart."""
    if headline.isascii() or max(headline) < _UNSPACED or headline.count(" ") > len(headline) / 12:
        return _respell(_WORD.findall(_ASIDE.sub("", headline)), spelling, headline.isupper())
    longest_first = sorted(spelling.values(), key=len, reverse=True)
    words, rest = [], headline
    while rest:
        words.append(next(filter(rest.startswith, longest_first), rest[0]))
        rest = rest.removeprefix(words[-1])
    return words


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return word.casefold().removesuffix("s")[:STEM]


def _phrase_around(
    stem: str, lines: list[list[str]], taken: list[str], keywords: Counter[str]
) -> list[str]:
    """The longest run of words around this one that most of its headlines have."""
    runs: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    room = max(MAX_WORDS - len(taken), 1)
    for line in lines:
        stems = tuple(map(_stem, line))
        if stem not in stems:
            continue
        at = stems.index(stem)
        # Other words may stand inside a name, as in "News of the World", but at neither end.
        around = range(max(at - room + 1, 0), min(at + room, len(line)))
        ends = [i for i in around if stems[i] in keywords or line[i][0].isupper()]
        for first, last in product(ends[: ends.index(at) + 1], ends[ends.index(at) :]):
            if last - first < room:
                runs.setdefault(stems[first : last + 1], []).append(tuple(line[first : last + 1]))
    enough = max(2, TOGETHER * len(runs[stem,]))
    phrases = [run for run in runs if len(runs[run]) >= enough and set(run).isdisjoint(taken)]
    written = runs[max(phrases, key=len, default=(stem,))]
    usual = Counter(written).most_common(1)[0][0]
    if len(usual) == 1 and usual[0][0].isupper():
        # "Egypt", and not "Egyptian".
        roots = (word for (word,) in written if usual[0].startswith(word) and usual[0][:-3] <= word)
        return [min(roots, key=len)]
    return list(usual)


def _respell(words: list[str], spelling: dict[str, str], shouted: bool) -> list[str]:
    """A headline's capitals say little, but keywords are spelt as in the text."""
    if shouted:
        words = [word.lower() if word.isalpha() else word for word in words]
    return list(map(spelling.get, map(str.casefold, words), words))


def _join(parts: list[list[str]], headlines: list[str]) -> str:
    """A name and then what befell it: "Haiti earthquake". Two names have a comma between.

    Two ordinary words must stand together in a headline, or they would make "Volume bus".
    """
    texts = [("" if max("".join(part)) >= _UNSPACED else " ").join(part) for part in parts]
    texts.sort(key=str.islower)
    if len(parts) == 2 and texts[0].islower() and " " not in "".join(texts):
        written = "\n".join(headlines).lower()
        texts = next((order for order in (texts, texts[::-1]) if " ".join(order) in written), [])
    are_names = all(text[0].isupper() for text in texts)
    name = (", " if are_names else " ").join(texts)
    return name[:1].upper() + name[1:] if name.split(" ")[0].islower() else name
