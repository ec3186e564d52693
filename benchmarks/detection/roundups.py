"""What the other articles lose when roundups of three stories are mixed in."""

import random
import re
from statistics import fmean

from benchmarks.detection.corpora import (
    SUITE_ARTICLES,
    Article,
    Options,
    analyse,
    judge,
    print_table,
    read,
)
from benchmarks.detection.suite import PEERS

SHARE, STORIES, SENTENCES = 0.02, 3, 2
#: A roundup draws on this many of the latest articles.
RECENT = 100
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)")


def mix_in(articles: list[Article], held_out: bool, seed: int = 0) -> list[Article]:
    """With `held_out`, the quoted articles leave the stream, so that their sentences are new."""
    chance = random.Random(seed)
    roundups: dict[int, Article] = {}
    quoted: set[str] = set()
    places = range(min(RECENT, len(articles) // 2), len(articles))
    for place in sorted(chance.sample(places, round(SHARE * len(articles)))):
        recent = [a for a in articles[max(0, place - RECENT) : place] if a["id"] not in quoted]
        chance.shuffle(recent)
        parts = list({each["gold_topic"]: each for each in recent}.values())[:STORIES]
        if len(parts) < STORIES:
            continue
        quoted.update(each["id"] for each in parts)
        roundups[place] = {
            "id": f"roundup-{place}",
            "text": "\n\n".join(map(_opening, parts)),
            "lang": articles[place]["lang"],
            "published_at": articles[place].get("published_at"),
        }
    stream = []
    for place, article in enumerate(articles):
        if place in roundups:
            stream.append(roundups[place])
        if not (held_out and article["id"] in quoted):
            stream.append(article)
    return stream


def _opening(article: Article) -> str:
    sentences = _SENTENCE_END.split(article["text"].strip())[:SENTENCES]
    return " ".join(sentences).strip() or article["title"]


def measure_loss(options: Options) -> None:
    rows = {}
    for name in PEERS:
        articles, row = read(options, f"topics/{name}", SUITE_ARTICLES), []
        for held_out in (False, True):
            mixed = mix_in(articles, held_out)
            plain = [article for article in mixed if "gold_topic" in article]
            without, among = (judge(analyse(stream)).b3_f1 for stream in (plain, mixed))
            row += [without, without - among]
        rows[f"`{name}`"] = row
    rows["**mean**"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        f"B-cubed F1 of the other articles, and its loss to {SHARE:.0%} of roundups",
        ["corpus", "quoted articles kept", "loss", "quoted articles held out", "loss"],
        [[name, a, f"{b:.4f}", c, f"{d:.4f}"] for name, (a, b, c, d) in rows.items()],
    )
