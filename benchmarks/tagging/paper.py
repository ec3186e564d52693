"""Sato and Nakagawa's table 1 and figures 2 and 3, on `medline164`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.tagging import corpora
from benchmarks.tagging.corpora import analyse, cpu_seconds, print_table
from tdtstream.settings import Settings
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging import Example, Quality
from tdtstream.tagging.arrays import Selection
from tdtstream.tagging.corpus import Corpus
from tdtstream.tagging.pdmm.bags import count_words
from tdtstream.tagging.pdmm.search import search
from tdtstream.tagging.pdmm.theta import Theta, learn_theta
from tdtstream.text import TextAnalyser

METHODS = {"pdmm": "o-", "pmm": "s-", "nbm": "^--", "ebm": "x:"}
ARTICLES = 5_000
SPLITS = 3
TEST_SHARES = (10, 40, 60, 80)
MULTI_TAG_SHARES = (30, 60, 90)


class Experiment:
    """One random split. It skips the cross-validation that `train` does for its report."""

    def __init__(self, examples: Sequence[Example], test_percent: int, seed: int) -> None:
        self._corpus = Corpus.of(examples)
        self._bags = count_words(self._corpus.batch)
        order = np.random.default_rng(seed).permutation(len(examples))
        self.test: Selection = order[: len(order) * test_percent // 100]
        self._training = order[len(self.test) :]

    def learn(self, method: str) -> Theta:
        corpus, training = self._corpus, self._training
        bags, labels = self._bags.select(training), corpus.labels.select(training)
        return learn_theta(bags, labels, *corpus.shape, TaggerSettings(method=method))

    def predict(self, theta: Theta, method: str, delta: float = 0.05) -> list[list[int]]:
        return search(theta, self._bags.select(self.test), method == "pmm", 1.0, delta).lists()

    def f_measure(self, found: list[list[int]]) -> float:
        truth = self._corpus.labels.select(self.test).lists()
        return Quality.of(zip(truth, found, strict=True)).article_f1

    def compare(self) -> list[float]:
        thetas = {method: self.learn(method) for method in ("pmm", "nbm", "ebm")}
        thetas["pdmm"] = thetas["pmm"]
        return [self.f_measure(self.predict(thetas[method], method)) for method in METHODS]


def reproduce(data: Path, images: Path | None) -> None:
    examples = analyse(corpora.read(data, "medline164"), TextAnalyser(Settings().text))
    random = np.random.default_rng(0)

    def draw(pool: Sequence[Example], count: int) -> list[Example]:
        return [pool[index] for index in random.permutation(len(pool))[:count]]

    sample = draw(examples, ARTICLES)
    _table_1(Experiment(sample, 20, seed=0))
    rows = {share: _mean_of_splits(sample, share) for share in TEST_SHARES}
    _report(rows, "test articles, %", images and images / "pdmm-test-share.svg")

    single = [example for example in examples if len(example.tags) == 1]
    multiple = [example for example in examples if len(example.tags) > 1]
    rows = {}
    for share in MULTI_TAG_SHARES:
        count = ARTICLES * share // 100
        rows[share] = _mean_of_splits(draw(multiple, count) + draw(single, ARTICLES - count), 60)
    _report(rows, "articles with several tags, %", images and images / "pdmm-several-tags.svg")


def _table_1(experiment: Experiment) -> None:
    theta = experiment.learn("pmm")
    jobs = {"PMM": partial(experiment.predict, theta, "pmm")}
    for delta in (0.0, 0.01, 0.05, 0.1):
        jobs[f"PDMM δ={delta:g}"] = partial(experiment.predict, theta, "pdmm", delta)
    scores = [f"{experiment.f_measure(job()):.3f}" for job in jobs.values()]
    times = [f"{1e3 * s / len(experiment.test):.2f}" for s in cpu_seconds(*jobs.values(), rounds=3)]
    print_table(["", *jobs], [["F-measure", *scores], ["ms per article", *times]])


def _mean_of_splits(examples: Sequence[Example], test_percent: int) -> list[float]:
    scores = [Experiment(examples, test_percent, seed).compare() for seed in range(SPLITS)]
    return np.mean(scores, axis=0).tolist()


def _report(rows: dict[int, list[float]], label: str, image: Path | None) -> None:
    print_table(
        [label, *map(str.upper, METHODS)],
        [[str(x), *(f"{score:.3f}" for score in scores)] for x, scores in rows.items()],
    )
    if image:
        figure = Figure(figsize=(4.2, 3), layout="constrained")
        axes = figure.subplots(subplot_kw={"xlabel": label, "ylabel": "F-measure"})
        for (method, style), scores in zip(
            METHODS.items(), np.transpose([*rows.values()]), strict=True
        ):
            axes.plot(list(rows), scores, style, label=method.upper(), markersize=4)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": image.name}):
            figure.savefig(image, metadata={"Date": None})
