"""The peer: scikit-learn's TF-IDF with a one-vs-rest LinearSVC, tuned as a careful user would."""

import itertools
import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC
from sudachipy import Dictionary

from benchmarks.tagging.corpora import Article

COSTS = (0.3, 1.0, 3.0)
CLASS_WEIGHTS = (None, "balanced")
THRESHOLDS = np.arange(-0.6, 0.35, 0.1)


class TunedSvm:
    """Its C, class weights and threshold give the best micro-F1 on a fifth of `articles`."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self._vectoriser = _vectoriser(articles[0]["lang"])
        self._binariser = MultiLabelBinarizer()
        x = self._vectoriser.fit_transform(map(_words, articles))
        y = self._binariser.fit_transform([each["tags"] for each in articles])
        x_fit, x_held, y_fit, y_held = train_test_split(x, y, test_size=0.2, random_state=0)
        trials = []
        for setting in itertools.product(COSTS, CLASS_WEIGHTS):
            scores = _fit(x_fit, y_fit, *setting).decision_function(x_held)
            trials += [
                (f1_score(y_held, _decide(scores, threshold), average="micro"), setting, threshold)
                for threshold in THRESHOLDS
            ]
        _, setting, self._threshold = max(trials, key=lambda trial: trial[0])
        self._classifier = _fit(x, y, *setting)

    def tag(self, articles: Sequence[Article]) -> list[list[str]]:
        scores = self._classifier.decision_function(
            self._vectoriser.transform(map(_words, articles))
        )
        return [self._binariser.classes_[row].tolist() for row in _decide(scores, self._threshold)]


def _vectoriser(lang: str) -> TfidfVectorizer:
    if lang != "ja":
        return TfidfVectorizer(sublinear_tf=True, stop_words="english")
    tokeniser = Dictionary().create()
    return TfidfVectorizer(
        sublinear_tf=True,
        token_pattern=None,
        tokenizer=lambda text: [word.normalized_form() for word in tokeniser.tokenize(text)],
    )


def _words(article: Article) -> str:
    return f"{article['title']}\n{article['text']}"


def _fit(x, y, cost, class_weight):
    # It warns of each tag that has no example in the fifth, and of each slow fit.
    with warnings.catch_warnings(action="ignore"):
        svm = LinearSVC(C=cost, class_weight=class_weight, random_state=0)
        return OneVsRestClassifier(svm).fit(x, y)


def _decide(scores, threshold):
    """Always at least one tag. A tag that was never seen scores exactly 0, and is not given."""
    scores = np.where(scores == 0, -np.inf, scores)
    return (scores > threshold) | (scores == scores.max(axis=1, keepdims=True))
