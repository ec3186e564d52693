"""The experiment of Kitamura and Murata, section 3.1: some topics are known, and others unseen."""

import random
from collections import defaultdict

from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.evaluation.corpus import Corpus, Key, key_of

SPLITS = 3
#: The share of topics that are unseen, and the share of each other topic that is tested.
TEST_SHARE = 1 / 3


def paper_splits(corpus: Corpus, seed: int = 0) -> list[Corpus]:
    """Three random splits. In each, all the known articles come before the first test article.

    The paper does the same: its known topics are complete before any test article is put in.
    """
    topics: dict[str, list[Key]] = defaultdict(list)
    for key, answer in corpus.answers.items():
        topics[answer.topic].append(key)
    if len(topics) < 2:
        raise TdtstreamError("the paper's protocol needs at least two gold topics")
    chance = random.Random(seed)
    return [_teach(corpus, _choose_known(topics, chance)) for _ in range(SPLITS)]


def _choose_known(topics: dict[str, list[Key]], chance: random.Random) -> set[Key]:
    def training_part(count: int) -> int:
        return count - round(count * TEST_SHARE)

    known_topics = chance.sample(list(topics.values()), training_part(len(topics)))
    return {key for keys in known_topics for key in chance.sample(keys, training_part(len(keys)))}


def _teach(corpus: Corpus, known: set[Key]) -> Corpus:
    names = {key: corpus.answers[key].topic for key in known}
    articles = [replace(each, known_topic=names.get(key_of(each))) for each in corpus.articles]
    articles.sort(key=lambda article: article.known_topic is None)
    arrivals = (key for key in map(key_of, articles) if key in corpus.answers)
    return Corpus(
        articles, {key: replace(corpus.answers[key], known=key in known) for key in arrivals}
    )
