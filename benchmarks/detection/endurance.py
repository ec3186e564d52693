"""Whether a long or a different past harms the detector."""

from collections import defaultdict
from datetime import datetime
from heapq import nlargest

from benchmarks.detection.corpora import (
    SETTINGS,
    SUITE_ARTICLES,
    Article,
    Options,
    analyse,
    judge,
    print_table,
    read,
    unlabelled,
)
from tdtstream.cli.terminal import escape_controls
from tdtstream.evaluation import detect
from tdtstream.evaluation.corpus import key_of

LARGEST, SAMPLES = 5, 8


def measure_drift(options: Options) -> None:
    articles = read(options, "topics/wikipedia_events_2016_2024")
    year = articles[-1]["published_at"][:4]
    past = [article for article in articles if article["published_at"] < year]
    _compare(f"{year} of `wikipedia_events_2016_2024`", past, articles[len(past) :])


def measure_change(options: Options) -> None:
    """The wire is moved up to the headlines' first day, so that its topics are still live."""
    wire = read(options, "topics/reuters_wire")
    headlines = read(options, "topics/uci_news_aggregator", SUITE_ARTICLES)
    shift = _date(headlines[0]) - _date(wire[-1])
    past = [{**each, "published_at": (_date(each) + shift).isoformat()} for each in wire]
    _compare("The headlines of `uci_news_aggregator`, after `reuters_wire`", past, headlines)


def show_largest(options: Options) -> None:
    for name in ("wikinews_en", "reuters21578_stream"):
        articles = analyse(read(options, f"streams/{name}")).articles
        grouping = detect(articles, SETTINGS.detector)
        topics = defaultdict(list)
        for article in articles:
            topics[grouping.final[key_of(article)]].append(article.headline)
        print(f"The largest of {len(topics):,} topics in `{name}`, sampled from start to end\n")
        for headlines in nlargest(LARGEST, topics.values(), key=len):
            print(f"- {len(headlines):,} articles")
            for place in sorted(
                {(len(headlines) - 1) * i // (SAMPLES - 1) for i in range(SAMPLES)}
            ):
                print(f"  - {escape_controls(headlines[place])}")
        print(flush=True)


def _compare(title: str, past: list[Article], present: list[Article]) -> None:
    starts = {"fresh": [], f"after {len(past):,} articles": unlabelled(past)}
    runs = {name: judge(analyse([*start, *present])) for name, start in starts.items()}
    print_table(
        title,
        ["start", "precision", "recall", "B-cubed F1"],
        [[name, run.b3_precision, run.b3_recall, run.b3_f1] for name, run in runs.items()],
    )


def _date(article: Article) -> datetime:
    return datetime.fromisoformat(article["published_at"])
