"""The labelled corpora, and what all the parts do with them."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.data import read_articles
from tdtstream.evaluation import Corpus, Figures, detect, read_corpus, score
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.settings import Settings
from tools.markdown import table

Article = dict[str, Any]
Options = argparse.Namespace

SETTINGS = Settings()
SUITE_ARTICLES = 2500


def read(options: Options, name: str, limit: int | None = None) -> list[Article]:
    """The start of a corpus such as `topics/ecbplus`, or all of it."""
    limit = min(filter(None, (limit, options.articles)), default=None)
    return read_articles(options.data, name)[:limit]


def analyse(articles: Sequence[Article]) -> Corpus:
    records = [InputRecord(json.dumps(article).encode()) for article in articles]
    batch = RecordBatch("corpus", records, list(range(1, len(records) + 1)))
    return read_corpus([batch], SETTINGS, sys.exit)


def judge(corpus: Corpus) -> Figures:
    return score(corpus.answers, detect(corpus.articles, SETTINGS.detector))


def unlabelled(articles: Iterable[Article]) -> list[Article]:
    """Copies that shape the detector, and are not scored."""
    return [{**article, "gold_topic": None} for article in articles]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    cells = ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in r] for r in rows)
    print(f"{title}\n\n{table(header, cells)}\n", flush=True)
