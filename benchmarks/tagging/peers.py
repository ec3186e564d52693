"""The peers: a linear SVM, Omikuji and fastText, each tuned on a fifth of its articles."""

import itertools
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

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
CHANCES = np.array([0.01, 0.02, *np.arange(0.05, 0.95, 0.05)])
#: The most tags that Omikuji and fastText are asked for.
TOP = 20
FASTTEXT = "-loss ova -lr 0.5 -epoch 25 -dim 50 -minCount 2 -thread 1 -seed 0 -verbose 0"


class TunedSvm:
    """scikit-learn's TF-IDF and LinearSVC, with the best C, class weights and threshold."""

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


class Ranker:
    """A peer that gives each tag a chance. It gets the threshold with the best micro-F1."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._vectoriser = _vectoriser(articles[0]["lang"]).fit(map(_words, articles))
        self._binariser = MultiLabelBinarizer().fit([each["tags"] for each in articles])
        rest, held = train_test_split(articles, test_size=0.2, random_state=0)
        self._learn(rest)
        true, scores = self._labels(held), self._scores(held)
        self._threshold = max(
            CHANCES, key=lambda each: f1_score(true, _decide(scores, each), average="micro")
        )
        self._learn(articles)

    def tag(self, articles: Sequence[Article]) -> list[list[str]]:
        given = _decide(self._scores(articles), self._threshold)
        return [self._binariser.classes_[row].tolist() for row in given]

    def _labels(self, articles):
        return self._binariser.transform([each["tags"] for each in articles])

    def _scores(self, articles):
        scores = np.zeros((len(articles), len(self._binariser.classes_)))
        for row, ranking in zip(scores, self._rank(articles), strict=True):
            for tag, chance in ranking:
                row[tag] = chance
        return scores

    def _write(self, lines) -> str:
        path = Path(self._folder.name) / "articles.txt"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return str(path)


class Omikuji(Ranker):
    """With its defaults, which are Parabel's, on the SVM's features."""

    def _learn(self, articles):
        import omikuji

        tagged = [each for each in articles if each["tags"]]
        labels, rows = self._labels(tagged), self._features(tagged)
        lines = [f"{len(tagged)} {len(self._vectoriser.vocabulary_)} {labels.shape[1]}"]
        lines += [
            " ".join([",".join(map(str, np.flatnonzero(tags))), *(f"{k}:{v:.5f}" for k, v in row)])
            for tags, row in zip(labels, rows, strict=True)
        ]
        self._model = omikuji.Model.train_on_data(self._write(lines), n_threads=1)

    def _rank(self, articles):
        return [self._model.predict(row, top_k=TOP) for row in self._features(articles)]

    def _features(self, articles):
        matrix = self._vectoriser.transform(map(_words, articles))
        return [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in matrix]


class FastText(Ranker):
    """The `fasttext` program. Its Python package has the module name of one that we depend on."""

    def _learn(self, articles):
        labels = [
            " ".join(f"__label__{i}" for i in np.flatnonzero(row)) for row in self._labels(articles)
        ]
        file = self._write(map(" ".join, zip(labels, self._lines(articles), strict=True)))
        self._run("supervised", "-input", file, "-output", "model", *FASTTEXT.split())

    def _rank(self, articles):
        output = self._run(
            "predict-prob", "model.bin", self._write(self._lines(articles)), str(TOP)
        )
        rows = [line.replace("__label__", "").split() for line in output.splitlines()]
        return [zip(map(int, row[::2]), map(float, row[1::2]), strict=True) for row in rows]

    def _lines(self, articles):
        split = self._vectoriser.build_analyzer()
        return [" ".join(" ".join(split(_words(each))).split()) for each in articles]

    def _run(self, *arguments):
        command = ["fasttext", *arguments]
        return subprocess.check_output(command, cwd=self._folder.name, text=True)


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
