"""Reading the folder of corpora that every benchmark is given."""

import gzip
import json
from pathlib import Path
from typing import Any


def corpus_file(data: Path, name: str) -> Path:
    """`name` is such as ``topics/ecbplus``."""
    return data / f"{name}.jsonl.gz"


def read_lines(data: Path, name: str) -> list[bytes]:
    with gzip.open(corpus_file(data, name)) as file:
        return file.read().splitlines()


def read_articles(data: Path, name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(data, name)]
