"""Learning a model from tagged articles."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.analysed import Text
from tdtstream.settings import Settings
from tdtstream.tagging.arrays import TagSets
from tdtstream.tagging.bags import Vocabulary
from tdtstream.tagging.model import Model
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.search import search
from tdtstream.tagging.tagger import Description, Precisions, Tagger
from tdtstream.tagging.theta import Estimator, learn_theta

MIN_ARTICLES = 10


class Example(Struct, frozen=True, gc=False):
    id: str
    text: Text
    tags: tuple[str, ...]
    published_at: float | None = None


def train(examples: Iterable[Example], settings: Settings) -> Model:
    """Learn a tagger for each language that has enough examples."""
    by_language = defaultdict(list)
    for example in {example.id: example for example in examples}.values():
        by_language[example.text.lang].append(example)
    enough = [group for group in by_language.values() if len(group) >= MIN_ARTICLES]
    if not enough:
        raise TdtstreamError(f"training needs at least {MIN_ARTICLES} tagged articles")
    return Model([_train_language(group, settings) for group in enough])


def _train_language(examples: list[Example], settings: Settings) -> Tagger:
    method, alpha, delta = settings.tagger.method, settings.tagger.alpha, settings.tagger.delta
    estimator: Estimator = "nbm" if method == "nbm" else "ebm" if method == "ebm" else "pmm"
    names = sorted({tag for example in examples for tag in example.tags})
    numbers = {name: number for number, name in enumerate(names)}
    labels = TagSets.of([sorted({numbers[tag] for tag in example.tags}) for example in examples])
    texts = [example.text for example in examples]
    vocabulary = Vocabulary.of(texts)
    bags, shape = vocabulary.bags(texts), (len(vocabulary.terms), len(names))
    held, rest = (np.flatnonzero((np.arange(len(texts)) % 5 == 0) == x) for x in (True, False))
    theta = learn_theta(bags.select(rest), labels.select(rest), *shape, estimator, alpha)
    given = search(theta, bags.select(held), method == "pmm", alpha, delta).lists()
    expected = Quality.of(
        (set(examples[i].tags), [names[tag] for tag in tags])
        for i, tags in zip(held, given, strict=True)
    )
    precisions = np.full(len(names), 0.5, np.float32)
    for tag in expected.tags:
        precisions[numbers[tag.tag]] = (tag.hits + 1) / (tag.given + 2)
    description = Description(
        lang=texts[0].lang,
        method=method,
        alpha=alpha,
        delta=delta,
        tags=names,
        articles=len(texts),
        expected=expected,
    )
    theta = learn_theta(bags, labels, *shape, estimator, alpha)
    return Tagger(description, vocabulary, theta, Precisions(precisions))
