"""The default method's parts, put together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtstream.records.analysed import Text
from tdtstream.tagging.arrays import Floats, Selection, TagSets, starts_of
from tdtstream.tagging.batch import Batch
from tdtstream.tagging.corpus import Corpus, Progress
from tdtstream.tagging.linear.calibration import Calibration, calibrate, decide
from tdtstream.tagging.linear.features import Features
from tdtstream.tagging.linear.shortlist import Shortlist, TagFacts, shortlist
from tdtstream.tagging.linear.svm import Weights, fit_weights

#: Editors' habits in giving a tag change faster than the tag's words do, so old articles lose
#: weight faster in the calibration than in the SVMs.
_RECENCY = 4.0


class LinearMethod(NamedTuple):
    features: Features
    weights: Weights
    facts: TagFacts
    calibration: Calibration

    @classmethod
    def learn(
        cls, corpus: Corpus, names: Sequence[Text], progress: Progress
    ) -> tuple["LinearMethod", TagSets]:
        """Also returns the tags given to the articles of `corpus.held_out()`."""
        features = Features.learn(corpus.batch, len(corpus.vocabulary.hashes))
        vectors = features.vectors(corpus.batch)
        facts = TagFacts.of(names, corpus.labels)
        folds = corpus.folds()

        def fit(step: int, articles: Selection) -> Weights:
            def report(done: float) -> None:
                progress((step + done) / (len(folds) + 1))

            return fit_weights(corpus, vectors, len(features.scales), articles, report)

        parts = [
            shortlist(fit(step, rest), facts, corpus.batch, vectors, held)
            for step, (rest, held) in enumerate(folds)
        ]
        held_out = Shortlist(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.tags for part in parts]),
            np.concatenate([part.clues for part in parts]),
        )
        articles = corpus.held_out()
        truth, recency = corpus.labels.select(articles), corpus.recency(_RECENCY)[articles]
        calibration = calibrate(held_out, truth, recency, len(names))
        weights = fit(len(folds), np.arange(len(corpus)))
        return cls(features, weights, facts, calibration), decide(calibration, held_out)[0]

    def choose(self, batch: Batch) -> tuple[TagSets, Floats]:
        """Each article's tags, and the confidence of each."""
        vectors, articles = self.features.vectors(batch), np.arange(len(batch.title_tokens))
        candidates = shortlist(self.weights, self.facts, batch, vectors, articles)
        return decide(self.calibration, candidates)
