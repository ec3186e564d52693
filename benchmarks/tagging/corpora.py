"""The tagged corpora, and what all the benchmarks do with them."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.data import read_articles
from tdtstream.records.analysed import Tagging
from tdtstream.tagging import Example, Quality
from tdtstream.text import TextAnalyser

Article = dict[str, Any]

CORPORA = {
    "reuters_modapte90": "tags",
    "medline164": "tags",
    "jser_ja": "tags",
    "wikinews_en": "streams",
}


def read(data: Path, name: str, folder: str = "") -> list[Article]:
    articles = read_articles(data, f"{folder or CORPORA[name]}/{name}")
    return [{"title": "", "text": ""} | article for article in articles]


def split(articles: Sequence[Article]) -> tuple[list[Article], list[Article]]:
    train, test = ([each for each in articles if each["split"] == s] for s in ("train", "test"))
    return train, test


def analyse(articles: Sequence[Article], analyser: TextAnalyser) -> list[Example]:
    return [
        Example(
            each["id"],
            analyser.analyse(each["title"], each["text"], each["lang"]),
            tuple(each["tags"]),
            datetime.fromisoformat(date).timestamp()
            if (date := each.get("published_at"))
            else None,
        )
        for each in articles
    ]


def judge(examples: Sequence[Example], taggings: Sequence[Tagging]) -> Quality:
    return Quality.of(
        (example.tags, [tag.tag for tag in tagging.tags])
        for example, tagging in zip(examples, taggings, strict=True)
    )


def cpu_seconds(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """The least CPU time of each job. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            started = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - started)
    return best


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (heading, ["---", *["--:"] * (len(heading) - 1)], *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)
