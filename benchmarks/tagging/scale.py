"""Memory with 1,000 tags and 100,000 articles, in training and in several workers. Linux only.

No such corpus is at hand, so real texts get random tags, a few words that hint at those, and some
names seen nowhere else. Tags unrelated to the text meet more words than real ones would, which
makes the model larger.
"""

import json
import os
import re
import string
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.tagging import corpora

TAGS = 1_000
ARTICLES = 100_000
WORKERS = 3
COMMAND = [sys.executable, "-m", "tdtstream", "tagger"]


def measure_memory(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        articles, model = Path(scratch, "articles.jsonl"), Path(scratch, "model")
        _write_corpus(data, articles)
        arguments = [*COMMAND, "train", articles, "--output", model, "--json"]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE) as training:
            report = json.loads(training.stdout.read())["expected"]["en"]
            usage = os.wait4(training.pid, 0)[2]
        print(
            f"{ARTICLES:,} articles, {len(report['tags']):,} tags: training took "
            f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU and {usage.ru_maxrss / 2**20:.2f} GiB;"
            f" the model is {model.stat().st_size / 2**20:.0f} MiB"
        )
        with articles.open("rb") as lines:
            resident, own = _memory_of_workers(model, lines.readline())
        print(f"{WORKERS} workers map {resident:.0f} MiB of it in all, held in {own:.0f} MiB\n")


def _write_corpus(data: Path, path: Path) -> None:
    random = np.random.default_rng(0)
    english = ("wikinews_en", "reuters_modapte90", "medline164")
    texts = [article for name in english for article in corpora.read(data, name)]
    letters = np.array(list(string.ascii_lowercase))

    def invent(count: int) -> list[str]:
        return ["".join(word) for word in random.choice(letters, (count, 8))]

    hints = [invent(20) for _ in range(TAGS)]
    popularity = 1 / (np.arange(TAGS) + 10)
    with path.open("w") as file:
        for number in range(ARTICLES):
            size = random.integers(1, 6)
            tags = random.choice(TAGS, size, replace=False, p=popularity / popularity.sum())
            words = [hints[tag][hint] for tag in tags for hint in random.integers(20, size=3)]
            real = texts[number % len(texts)]
            article = {
                "id": number,
                "lang": "en",
                "title": real["title"],
                "text": " ".join([real["text"], *words, *invent(2)]),
                "tags": [f"tag{tag}" for tag in tags],
            }
            print(json.dumps(article), file=file)


def _memory_of_workers(model: Path, article: bytes) -> tuple[float, float]:
    """In MiB, over the workers' mappings of the model: the sum of their RSS, and of their PSS."""
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        workers = [
            stack.enter_context(subprocess.Popen([*COMMAND, "tag", model, "-"], bufsize=0, **pipes))
            for _ in range(WORKERS)
        ]
        for worker in workers:
            worker.stdin.write(article)
            worker.stdout.readline()
        maps = "".join(Path(f"/proc/{worker.pid}/smaps").read_text() for worker in workers)
    sizes = re.findall(r"tdtstream-models-.*?Rss: +(\d+).*?Pss: +(\d+)", maps, re.DOTALL)
    resident, own = np.array(sizes, float).sum(axis=0) / 1024
    return resident, own
