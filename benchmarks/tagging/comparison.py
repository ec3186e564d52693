"""Quality, calibration and speed on each corpus's test split, beside the peers."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.tagging import corpora
from benchmarks.tagging.corpora import CORPORA, Article, analyse, cpu_seconds, judge, print_table
from benchmarks.tagging.peers import FastText, Omikuji, TunedSvm
from tdtstream.records.analysed import Tagging
from tdtstream.settings import Settings
from tdtstream.tagging import Example, Quality, train
from tdtstream.text import TextAnalyser

SINGLES = 100
PEERS = {"tuned SVM": TunedSvm, "Omikuji": Omikuji, "fastText": FastText}
METHODS = {"default": "default", "PDMM": "pdmm", "PMM": "pmm"}
FIGURES = {"micro-F1": "micro_f1", "macro-F1": "macro_f1", "per-article F1": "article_f1"}


def compare(data: Path) -> None:
    results = {name: _qualities(*corpora.split(corpora.read(data, name))) for name in CORPORA}
    for heading, field in FIGURES.items():
        rows = {
            f"`{name}`": [getattr(quality, field) for quality in qualities.values()]
            for name, (qualities, _) in results.items()
        }
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        cells = [[name, *(f"{f1:.3f}" for f1 in row)] for name, row in rows.items()]
        print_table([heading, *METHODS, *PEERS], cells)
    errors = [[f"`{name}`", f"{error:.3f}"] for name, (_, error) in results.items()]
    print_table(["corpus", "calibration error"], errors)


def compare_speed(data: Path) -> None:
    rows = [[f"`{name}`", *_speeds(*corpora.split(corpora.read(data, name)))] for name in CORPORA]
    heading = [
        "corpus",
        "batch, µs",
        "times the SVM's speed",
        "singly, µs",
        "times the SVM's speed",
    ]
    print_table([*heading, "training, s", "times the SVM's speed"], rows)


def _qualities(training: list[Article], test: list[Article]) -> tuple[dict[str, Quality], float]:
    analyser = TextAnalyser(Settings().text)
    examples, answers = analyse(training, analyser), analyse(test, analyser)
    taggings = {
        name: train(examples, Settings(tagger={"method": method})).tag([a.text for a in answers])
        for name, method in METHODS.items()
    }
    qualities = {name: judge(answers, given) for name, given in taggings.items()}
    for name, peer in PEERS.items():
        given = peer(training).tag(test)
        qualities[name] = Quality.of(zip((each["tags"] for each in test), given, strict=True))
    return qualities, _calibration_error(answers, taggings["default"])


def _speeds(training: list[Article], test: list[Article]) -> list[str]:
    analyser = TextAnalyser(Settings().text)
    train(analyse(training[:200], analyser), Settings())  # Compiles or loads the kernels.
    started = time.process_time()
    model = train(analyse(training, analyser), Settings())
    trained = time.process_time()
    peer = TunedSvm(training)
    tuned = time.process_time()

    def tag(articles: Sequence[Article]) -> list[Tagging]:
        return model.tag([analyser.analyse(a["title"], a["text"], a["lang"]) for a in articles])

    batch = cpu_seconds(lambda: tag(test), lambda: peer.tag(test))
    single = cpu_seconds(
        lambda: [tag([article]) for article in test[:SINGLES]],
        lambda: [peer.tag([article]) for article in test[:SINGLES]],
    )
    return [
        *_versus(*(1e6 * seconds / len(test) for seconds in batch)),
        *_versus(*(1e6 * seconds / SINGLES for seconds in single)),
        *_versus(trained - started, tuned - trained),
    ]


def _versus(ours: float, theirs: float) -> tuple[str, str]:
    return f"{ours:,.0f}", f"{theirs / ours:.1f}"


def _calibration_error(examples: Sequence[Example], taggings: Sequence[Tagging]) -> float:
    """Expected calibration error over the tags given, in ten bins of equal width."""
    confidence, correct = np.transpose(
        [
            (tag.confidence, tag.tag in example.tags)
            for example, tagging in zip(examples, taggings, strict=True)
            for tag in tagging.tags
        ]
    )
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(bins))
