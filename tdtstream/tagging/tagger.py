"""The tagger for one language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from tdtstream.records.analysed import Tag, Tagging, Text
from tdtstream.settings.tagger import MethodName
from tdtstream.tagging.arrays import Floats, TagSets, starts_of
from tdtstream.tagging.bags import Bags, Vocabulary
from tdtstream.tagging.explaining import explain
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.search import search
from tdtstream.tagging.theta import Theta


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


class Precisions(NamedTuple):
    """The paper's methods have no confidence of their own, so they give each tag's precision."""

    by_tag: Floats


@dataclass(frozen=True)
class Tagger:
    description: Description
    vocabulary: Vocabulary
    theta: Theta
    chooser: Precisions

    def tag(self, texts: Sequence[Text], model_name: str) -> list[Tagging]:
        bags = self.vocabulary.bags(texts)
        chosen, confidences = self._choose(bags)
        shares, keywords = explain(
            self.theta,
            bags,
            chosen,
            np.frombuffer(b"".join([text.kinds for text in texts]), np.uint8),
            starts_of([len(text.kinds) for text in texts]),
            self.description.alpha,
        )
        names = [self.description.tags[tag] for tag in chosen.tags.tolist()]
        tags = list(map(Tag, names, _rounded(shares), _rounded(confidences)))
        starts = chosen.starts.tolist()
        return [
            Tagging(tags[start:end], _spell(text, places), model_name)
            for text, places, start, end in zip(
                texts, keywords.tolist(), starts, starts[1:], strict=False
            )
        ]

    def _choose(self, bags: Bags) -> tuple[TagSets, Floats]:
        about = self.description
        chosen = search(self.theta, bags, about.method == "pmm", about.alpha, about.delta)
        return chosen, self.chooser.by_tag[chosen.tags]


def _rounded(values: Floats) -> list[float]:
    return [round(value * 10_000) / 10_000 for value in values.tolist()]


def _spell(text: Text, places: list[int]) -> list[str]:
    words = text.words()
    return [words[place] for place in places if place >= 0]
