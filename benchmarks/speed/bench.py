"""What every benchmark works with: the corpora, a scratch folder and the clock."""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.data import read_articles

Json = dict[str, Any]
T = TypeVar("T")

WIKINEWS, REUTERS = "streams/wikinews_en", "streams/reuters21578_stream"


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    scale: float
    rounds: int
    cores: int

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)

    def corpus(self, name: str) -> list[Json]:
        articles = read_articles(self.data, name)
        return articles[: self.scaled(len(articles))]

    def write(self, name: str, articles: Iterable[Json]) -> Path:
        path = self.scratch / f"{name}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(article, ensure_ascii=False) + "\n" for article in articles)
        return path

    def in_turn(self, *trials: Callable[[], Any]) -> list[list[Any]]:
        """Run the trials one after another in each round. Returns each one's results."""
        rounds = [[trial() for trial in trials] for _ in range(self.rounds)]
        return [list(results) for results in zip(*rounds, strict=True)]


def seconds_each(work: Callable[[T], object], items: Sequence[T]) -> float:
    started = time.perf_counter()
    for item in items:
        work(item)
    return (time.perf_counter() - started) / len(items)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def peak_resident_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def whole_text(article: Json) -> str:
    return f"{article.get('title', '')}\n{article.get('text', '')}"
