"""What an upgrade costs live topics: `python -m benchmarks.halfway DATA_DIR OLD_TDTSTREAM`.

An earlier release replays the first half of each corpus into a state folder, and this one goes on
from there. The exit status is 1 if that loses more than `MAX_LOSS` on any corpus.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.detection.corpora import SUITE_ARTICLES, Article, analyse, judge, print_table, read
from benchmarks.detection.suite import PEERS
from tdtstream.evaluation import Grouping, score
from tdtstream.records.events import Event, decode

#: Of B-cubed F1, against the lower of the two releases' own.
MAX_LOSS = 0.01
THIS_RELEASE = (sys.executable, "-m", "tdtstream")


def replay(program: Sequence[str], articles: list[Article], *options: str) -> list[Event]:
    blind = ({k: v for k, v in each.items() if not k.startswith("gold_")} for each in articles)
    lines = "".join(json.dumps(article) + "\n" for article in blind).encode()
    command = [*program, "replay", "-", *options]
    output = subprocess.run(command, input=lines, capture_output=True, check=True).stdout
    # Alerts have no bearing on topics, and have gained fields since.
    return [decode(line) for line in output.splitlines() if b'"topic.trending"' not in line]


def measure(articles: list[Article], old: Sequence[str]) -> list[float]:
    corpus, half = analyse(articles), len(articles) // 2
    with TemporaryDirectory() as folder:
        across = replay(old, articles[:half], "--state", folder)
        across += replay(THIS_RELEASE, articles[half:], "--state", folder)
    before, after = score(corpus.answers, Grouping.of(replay(old, articles))), judge(corpus)
    return [before.b3_f1, score(corpus.answers, Grouping.of(across)).b3_f1, after.b3_f1]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.halfway", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topics/")
    parser.add_argument("old", help="the earlier release's tdtstream command")
    parser.add_argument("--articles", type=int, help="read only this many of each corpus")
    options = parser.parse_args()
    rows = {
        f"`{name}`": measure(read(options, f"topics/{name}", SUITE_ARTICLES), [options.old])
        for name in PEERS
    }
    rows["**mean**"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    header = ["corpus", "earlier release", "upgraded halfway", "this release"]
    print_table("B-cubed F1", header, ([name, *figures] for name, figures in rows.items()))
    return any(min(old, new) - across > MAX_LOSS for old, across, new in rows.values())


if __name__ == "__main__":
    sys.exit(main())
