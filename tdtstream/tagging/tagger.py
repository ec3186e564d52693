"""The tagger for one language."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from msgspec import Struct

from tdtstream.records.analysed import Tag, Tagging, Text
from tdtstream.settings.tagger import MethodName
from tdtstream.tagging.arrays import Floats, TagSets
from tdtstream.tagging.batch import Batch, Vocabulary
from tdtstream.tagging.linear.method import LinearMethod
from tdtstream.tagging.pdmm.bags import Bags, count_words
from tdtstream.tagging.pdmm.explaining import explain
from tdtstream.tagging.pdmm.method import PaperMethod
from tdtstream.tagging.pdmm.search import search
from tdtstream.tagging.pdmm.theta import Theta
from tdtstream.tagging.quality import Quality

_CONFIDENCE = attrgetter("confidence")


class Description(Struct, frozen=True, kw_only=True):
    lang: str
    method: MethodName
    alpha: float
    delta: float
    #: The name of each tag, by its number.
    tags: list[str]
    articles: int
    #: Measured on training articles, each while it was held out.
    expected: Quality
    #: How many of the articles had only guessed tags. If any did, `expected` is no true measure.
    guessed: int = 0
    #: For the tags that have one, the id in a public vocabulary.
    codes: dict[str, str] = {}


@dataclass(frozen=True)
class Tagger:
    description: Description
    vocabulary: Vocabulary
    theta: Theta
    method: LinearMethod | PaperMethod

    def tag(self, texts: Sequence[Text], model_name: str) -> list[Tagging]:
        batch = Batch.of(texts, self.vocabulary)
        bags = count_words(batch)
        chosen, confidences = self._choose(batch, bags)
        shares, keywords = explain(self.theta, batch, bags, chosen, self.description.alpha)
        names = [self.description.tags[tag] for tag in chosen.tags.tolist()]
        codes = map(self.description.codes.get, names)
        tags = list(map(Tag, names, _rounded(shares), _rounded(confidences), codes))
        starts = chosen.starts.tolist()
        return [
            Tagging(
                sorted(tags[start:end], key=_CONFIDENCE, reverse=True),
                _spell(text, places),
                model_name,
            )
            for text, places, start, end in zip(
                texts, keywords.tolist(), starts, starts[1:], strict=False
            )
        ]

    def _choose(self, batch: Batch, bags: Bags) -> tuple[TagSets, Floats]:
        if isinstance(self.method, LinearMethod):
            return self.method.choose(batch)
        about = self.description
        chosen = search(self.theta, bags, about.method == "pmm", about.alpha, about.delta)
        return chosen, self.method.precisions[chosen.tags]


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = (np.rint(values.astype(np.float64) * 1e4) / 1e4).tolist()
    return rounded


def _spell(text: Text, places: list[int]) -> list[str]:
    words = text.words()
    return [words[place] for place in places if place >= 0]
