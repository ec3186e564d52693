"""Watches such as a media monitor would keep, made from the names and phrases in a corpus."""

import random
import re
from collections import Counter
from collections.abc import Iterable

from sudachipy import Dictionary

from benchmarks.speed.bench import Json

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}(?: (?:of |of the |and )?[A-Z][a-z]{2,}){0,3}\b")
_PAIR = re.compile(r"(?<= )[a-z]{4,} [a-z]{4,}(?= )")
_WORD = re.compile(r"(?<= )[a-z]{5,}(?= )")


def _counted(found: Iterable[Iterable[str]], least: int, most: float) -> list[str]:
    counts = Counter(each for article in found for each in set(article))
    return sorted(each for each, count in counts.items() if least <= count <= most)


def _matches(pattern: re.Pattern[str], articles: list[Json], least: int) -> list[str]:
    """What is in at least so many articles, and in at most one in twenty."""
    return _counted((pattern.findall(each["text"]) for each in articles), least, len(articles) / 20)


def names_and_phrases(articles: list[Json], count: int) -> list[str]:
    """A third are names of one word, unquoted. The rest are quoted names and pairs of words."""
    rng = random.Random(1)
    if articles[0]["lang"] == "ja":
        split = Dictionary().tokenizer("C").tokenize
        names = (
            [word.surface() for word in split(each["text"][:2000]) if _is_name(word)]
            for each in articles
        )
        return rng.sample(_counted(names, 10, len(articles)), count)
    names = _matches(_NAME, articles, 10)
    single = rng.sample([name for name in names if " " not in name], count // 3)
    longer = rng.sample([name for name in names if " " in name], count // 3)
    pairs = rng.sample(_matches(_PAIR, articles, 10), count - 2 * (count // 3))
    return single + [f'"{phrase}"' for phrase in longer + pairs]


def _is_name(word) -> bool:
    spelt = word.surface()
    return word.part_of_speech()[1] == "固有名詞" and len(spelt) > 1 and spelt.isalpha()


def mixed(articles: list[Json], count: int) -> list[str]:
    """Names, phrases, prefixes and Boolean queries. All their terms occur in the articles."""
    rng = random.Random(1)
    names, pairs = _matches(_NAME, articles, 1), _matches(_PAIR, articles, 1)
    words = _matches(_WORD, articles, 5)

    def name() -> str:
        chosen = rng.choice(names)
        return f'"{chosen}"' if " " in chosen or chosen.isupper() else chosen

    def word() -> str:
        return rng.choice(words)

    forms = {
        name: 45,
        lambda: f'"{rng.choice(pairs)}"': 15,
        lambda: f"{name()} OR {name()} OR {name()}": 10,
        lambda: f"{name()} AND ({word()} OR {word()})": 10,
        lambda: f"{word()} {word()}": 8,
        lambda: f"{name()} NOT {word()}": 5,
        lambda: f"title:{name()}": 5,
        lambda: f"{word()[:6]}* AND {word()}": 2,
    }
    return [form() for form in rng.choices(list(forms), list(forms.values()), k=count)]


def idle(count: int) -> list[str]:
    """Watches that match nothing, though half of them name a word that most articles have."""
    return [f"said AND zq{n}x" if n % 2 else f'"new zq{n}x"' for n in range(count)]
