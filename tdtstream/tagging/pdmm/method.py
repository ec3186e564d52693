"""The paper's four methods. They differ in how θ is learnt, and in whether shares are even."""

from typing import NamedTuple

import numpy as np

from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging.arrays import Floats, TagSets
from tdtstream.tagging.corpus import Corpus, Progress
from tdtstream.tagging.pdmm.bags import count_words
from tdtstream.tagging.pdmm.search import search
from tdtstream.tagging.pdmm.theta import learn_theta


class PaperMethod(NamedTuple):
    #: The paper has no confidence, so each tag is given with its precision on held-out articles.
    precisions: Floats

    @classmethod
    def learn(
        cls, corpus: Corpus, settings: TaggerSettings, progress: Progress
    ) -> tuple["PaperMethod", TagSets]:
        """Also returns the tags given to the articles of `corpus.held_out()`."""
        bags, folds, even = count_words(corpus.batch), corpus.folds(), settings.method == "pmm"
        found = []
        for step, (rest, held) in enumerate(folds, 1):
            theta = learn_theta(
                bags.select(rest), corpus.labels.select(rest), *corpus.shape, settings
            )
            found += search(theta, bags.select(held), even, settings.alpha, settings.delta).lists()
            progress(step / len(folds))
        given = TagSets.of(found)
        truth = corpus.labels.select(corpus.held_out())
        hits = np.bincount(given.tags[given.within(truth)], minlength=len(corpus.names))
        attempts = np.bincount(given.tags, minlength=len(corpus.names))
        return cls(((hits + 1) / (attempts + 2)).astype(np.float32)), given
