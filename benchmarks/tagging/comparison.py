"""Quality, calibration and speed on each corpus's test split, beside the peer."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.tagging import corpora
from benchmarks.tagging.corpora import Article, analyse, cpu_seconds, judge, print_table
from benchmarks.tagging.peer import TunedSvm
from tdtstream.records.analysed import Tagging
from tdtstream.settings import Settings
from tdtstream.tagging import Example, Model, Quality, train
from tdtstream.text import TextAnalyser

SINGLES = 100


def compare(data: Path) -> None:
    quality, speed = [], []
    for name in corpora.CORPORA:
        figures, timings = _compare_on(*corpora.split(corpora.read(data, name)))
        quality.append((f"`{name}`", figures))
        speed.append([f"`{name}`", *timings])
    quality.append(("mean", np.mean([figures for _, figures in quality], axis=0)))
    print_table(
        ["corpus", "default", "tuned SVM", "PDMM", "PMM", "calibration error"],
        [
            [
                name,
                *(
                    " / ".join(f"{f1:.3f}" for f1 in three)
                    for three in np.reshape(row[:-1], (4, 3))
                ),
                f"{row[-1]:.3f}",
            ]
            for name, row in quality
        ],
    )
    heading = ["corpus", "batch, µs", "single, µs", "training, s", "PDMM, µs", "PMM, µs"]
    print_table(heading, speed)


def _compare_on(training: list[Article], test: list[Article]) -> tuple[list[float], list[str]]:
    analyser = TextAnalyser(Settings().text)
    train(analyse(training[:200], analyser), Settings())  # Compiles or loads the kernels.
    started = time.process_time()
    examples = analyse(training, analyser)
    default = train(examples, Settings())
    trained = time.process_time()
    peer = TunedSvm(training)
    tuned = time.process_time()
    pdmm, pmm = (train(examples, Settings(tagger={"method": name})) for name in ("pdmm", "pmm"))

    def tag(model: Model, articles: Sequence[Article]) -> list[Tagging]:
        return model.tag([analyser.analyse(a["title"], a["text"], a["lang"]) for a in articles])

    answers = analyse(test, analyser)
    qualities = [
        judge(answers, tag(default, test)),
        Quality.of(zip((each["tags"] for each in test), peer.tag(test), strict=True)),
        judge(answers, tag(pdmm, test)),
        judge(answers, tag(pmm, test)),
    ]
    figures = [f1 for each in qualities for f1 in (each.article_f1, each.micro_f1, each.macro_f1)]
    batch = cpu_seconds(
        lambda: tag(default, test),
        lambda: peer.tag(test),
        lambda: tag(pdmm, test),
        lambda: tag(pmm, test),
    )
    single = cpu_seconds(
        lambda: [tag(default, [article]) for article in test[:SINGLES]],
        lambda: [peer.tag([article]) for article in test[:SINGLES]],
    )
    ours, theirs, pdmm_time, pmm_time = (1e6 * seconds / len(test) for seconds in batch)
    timings = [
        _versus(ours, theirs),
        _versus(*(1e6 * seconds / SINGLES for seconds in single)),
        _versus(trained - started, tuned - trained),
        f"{pdmm_time:,.0f}",
        f"{pmm_time:,.0f}",
    ]
    return [*figures, _calibration_error(answers, tag(default, test))], timings


def _versus(ours: float, theirs: float) -> str:
    return f"{ours:,.0f} / {theirs:,.0f} ({theirs / ours:.1f}×)"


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
