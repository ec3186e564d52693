"""Whether articles find their story in another language, and only that."""

import json
import random
from collections import defaultdict
from functools import cache
from statistics import fmean

from msgspec.structs import replace

from benchmarks.detection.corpora import (
    SETTINGS,
    SUITE_ARTICLES,
    Article,
    Options,
    print_table,
    read,
)
from benchmarks.detection.suite import PEERS
from tdtstream.evaluation import Answer, detect, score
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import DEFAULT_STREAM, InputRecord
from tdtstream.settings import Settings
from tdtstream.settings.encoder import EncoderSettings
from tdtstream.steps.analyser import Analyser

LINKED = ("wikinews_en_ja", "wikinews_en_it_fr")
DENSE = ("localnews_sg_2025", "ecbplus", "reuters_wire")


def judge_links(options: Options) -> None:
    """An article is right beside an English one on its story, and wrong beside only others."""
    rows = []
    for name in LINKED:
        articles = read(options, f"languages/{name}")
        topic_of = detect(_analyse(options, articles), SETTINGS.detector).final
        english = defaultdict(set)
        for article in articles:
            if "gold_links" not in article:
                english[topic_of[DEFAULT_STREAM, article["id"]]].add(article["id"])
        right = wrong = linked = 0
        for article in (each for each in articles if "gold_links" in each):
            beside = english[topic_of[DEFAULT_STREAM, article["id"]]]
            linked += bool(article["gold_links"])
            if beside.intersection(article["gold_links"]):
                right += 1
            elif beside and beside.isdisjoint(article["unsure_links"]):
                wrong += 1
        f1 = 2 * right / (right + wrong + linked)
        rows.append([f"`{name}`", f1, right / (right + wrong), right / linked])
    print_table("Links to English", ["corpus", "F1", "precision", "recall"], rows)


def judge_suite(options: Options) -> None:
    rows = []
    for name in PEERS:
        articles = read(options, f"topics/{name}", SUITE_ARTICLES)
        analysed = _analyse(options, articles)
        rows.append(
            (name, _b3(articles, _without_meaning(analysed))[0], _b3(articles, analysed)[0])
        )
    rows.append(("**mean**", fmean(row[1] for row in rows), fmean(row[2] for row in rows)))
    print_table("The suite's B-cubed F1", ["corpus", "no encoder", "encoder"], rows)


def judge_look_alikes(options: Options) -> None:
    """Three in ten articles are called Malay, so that only meaning can join them to the rest."""
    rows = []
    for name in DENSE:
        articles, rng = read(options, f"topics/{name}"), random.Random(0)
        parted = [
            replace(each, text=replace(each.text, lang="ms")) if rng.random() < 0.3 else each
            for each in _analyse(options, articles)
        ]
        rows.append([f"`{name}`", *_b3(articles, _without_meaning(parted)), *_b3(articles, parted)])
    header = ["corpus", "F1, no encoder", "precision", "F1, encoder", "precision"]
    print_table("B-cubed, with one language made into two", header, rows)


def _analyse(options: Options, articles: list[Article]) -> list[Analysed]:
    records = [InputRecord(json.dumps(article).encode()) for article in articles]
    results = _analyser(options.model, options.threads).analyse(records)
    return [each for each in results if isinstance(each, Analysed)]


@cache
def _analyser(model: str, threads: int) -> Analyser:
    return Analyser(Settings(encoder=EncoderSettings(model=model, threads=threads)))


def _without_meaning(articles: list[Analysed]) -> list[Analysed]:
    return [replace(each, meaning=None) for each in articles]


def _b3(articles: list[Article], analysed: list[Analysed]) -> tuple[float, float]:
    answers = {
        (DEFAULT_STREAM, str(each["id"])): Answer(each["gold_topic"])
        for each in articles
        if "gold_topic" in each
    }
    figures = score(answers, detect(analysed, SETTINGS.detector))
    return figures.b3_f1, figures.b3_precision
