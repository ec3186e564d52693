"""The body of `eval`."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from rich.progress import Progress

from tdtstream.cli.commands.eval.report import as_json_lines, as_text, storylines_alone
from tdtstream.cli.inputs import read_batches, total_bytes
from tdtstream.cli.output import check_destination, progress_bar, write, write_file
from tdtstream.cli.terminal import print_error
from tdtstream.errors import TdtstreamError
from tdtstream.evaluation import (
    Corpus,
    Result,
    detect,
    draw_det,
    evaluate,
    paper_splits,
    read_corpus,
    score_storylines,
    sweep_thresholds,
)
from tdtstream.records.analysed import Analysed
from tdtstream.settings import Settings
from tdtstream.settings.detector import DetectorSettings


class Plan(Struct, frozen=True, kw_only=True):
    thresholds: list[float]
    sweep: bool
    #: Given for the paper's protocol only.
    split_seed: int | None
    mistakes: int


def print_evaluation(
    files: Sequence[str], settings: Settings, plan: Plan, det: Path | None, as_json: bool
) -> int:
    """Return the exit status."""
    variants = _variants(settings.detector, plan)
    if det:
        check_destination(det, files)
    with progress_bar() as bar:
        corpus, rejected = _read(files, settings, bar)
        if not corpus.answers and corpus.storylines and len(variants) == 1 and not det:
            figures = score_storylines(
                corpus.storylines.values(), detect(corpus.articles, *variants)
            )
            write(storylines_alone(figures, as_json).encode())
            return int(rejected > 0)
        _check_labels(corpus)
        corpora = [corpus] if plan.split_seed is None else paper_splits(corpus, plan.split_seed)
        results = _run(corpora, variants, plan.mistakes, bar)
    report = as_json_lines if as_json else as_text
    write(report(results, settings.detector, len(corpora)).encode())
    if det:
        write_file(det, draw_det({settings.detector.measure: results}).encode())
    return int(rejected > 0)


def _variants(settings: DetectorSettings, plan: Plan) -> list[DetectorSettings]:
    for threshold in plan.thresholds:
        if settings.measure == "default" and not 0 <= threshold <= 1:
            raise TdtstreamError(f"the default measure's threshold is from 0 to 1, not {threshold}")
        if not math.isfinite(threshold):
            raise TdtstreamError(f"a threshold must be a finite number, not {threshold}")
    thresholds = sorted({*plan.thresholds, *(sweep_thresholds(settings) if plan.sweep else ())})
    return [settings.model_copy(update={"threshold": each}) for each in thresholds] or [settings]


def _read(files: Sequence[str], settings: Settings, bar: Progress) -> tuple[Corpus, int]:
    rejected = 0

    def reject(message: str) -> None:
        nonlocal rejected
        rejected += 1
        print_error(message)

    task = bar.add_task("Reading", total=total_bytes(files))
    batches = read_batches(files, settings, on_bytes=partial(bar.advance, task))
    corpus = read_corpus(batches, settings, reject)
    if not corpus.articles:
        raise TdtstreamError("there are no articles")
    return corpus, rejected


def _check_labels(corpus: Corpus) -> None:
    if not corpus.answers:
        raise TdtstreamError(
            f"none of the {len(corpus.articles):,} articles has a 'gold_topic', the name of its "
            "true story: add it to some, or use `tdtstream replay` to see the topics without it"
        )


def _run(
    corpora: Sequence[Corpus], variants: Sequence[DetectorSettings], mistakes: int, bar: Progress
) -> list[Result]:
    total = len(variants) * sum(len(corpus.articles) for corpus in corpora)
    task = bar.add_task("Detecting", total=total)

    def watch(articles: list[Analysed]) -> Iterator[Analysed]:
        for article in articles:
            yield article
            bar.advance(task)

    return [evaluate(corpora, variant, mistakes, watch) for variant in variants]
