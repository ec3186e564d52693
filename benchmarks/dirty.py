"""How much dirt costs: `python -m benchmarks.dirty DATA_DIR`.

Each corpus is replayed as it is, and again with reprints, footers, HTML, edits, wild dates and
disorder. Only the original articles are scored. The exit status is 1 if a target is missed.
"""

import argparse
import html
import json
import random
import re
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.data import read_articles
from tdtstream.evaluation import Answer, Grouping, score
from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.records.events import Event, TopicTracked, decode

Json = dict[str, Any]

CORPORA = ["wikinews_en_2005", "gun_violence", "reuters_wire"]
ARTICLES = 2500
REPRINTED, EDITED, WILDLY_DATED = 0.20, 0.05, 0.01
#: How many places an article can slip, and how many later a reprint or an edit can come.
DISORDER, DELAY = 5, 30
MAX_F1_LOSS, MIN_PRECISION, MIN_RECALL = 0.01, 0.99, 0.95

FOOTERS = {
    "Harbour Post": "Sign up for the Harbour Post morning briefing, sent to your inbox each "
    "weekday. Subscribers also get puzzles, recipes and our weekend magazine.",
    "Northgate Herald": "We use cookies to personalise content and measure traffic. By continuing "
    "to browse you accept our privacy policy and terms of service.",
    "Lantern News": "Copyright Lantern News. All rights reserved. This material may not be "
    "published, broadcast, rewritten or redistributed without written permission.",
    "Valley Courier": "Do you know more about this story? Call the Valley Courier newsroom in "
    "confidence, or send photos and video through our app.",
    "The Meridian": "Independent journalism needs readers like you. Become a member of The "
    "Meridian today for the price of a coffee, and cancel whenever you like.",
    "Channel Nine Online": "Watch Channel Nine at six and eleven for the latest updates. Download "
    "our weather app for live radar, traffic alerts and school closings.",
    "Evening Dispatch": "The Evening Dispatch corrects errors promptly. Read our editorial "
    "standards, or write to the readers' editor with a complaint.",
    "Signal Daily": "Listen to the Signal Daily podcast wherever you get your shows. Follow us on "
    "social media and share this article with a friend.",
}
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=。)")


@dataclass
class DirtyCopy:
    records: list[Json] = field(default_factory=list)
    #: The original of each planted reprint.
    originals: dict[str, str] = field(default_factory=dict)


def soil(articles: list[Json], seed: int) -> DirtyCopy:
    chance = random.Random(seed)
    copy = DirtyCopy()
    timeline = []
    for index, article in enumerate(articles):
        place = index + chance.uniform(0, DISORDER)
        outlet, other_outlet = chance.sample(list(FOOTERS), 2)
        timeline.append((place, _publish(article, outlet, chance)))
        if chance.random() < REPRINTED:
            later = place + chance.uniform(0, DELAY)
            then = articles[min(int(later), len(articles) - 1)].get("published_at")
            reprint = _reprint(article, chance) | {"published_at": then}
            copy.originals[reprint["id"]] = article["id"]
            timeline.append((later, _publish(reprint, other_outlet, chance)))
        if chance.random() < EDITED:
            edit = _publish(_edit(article), outlet, chance)
            timeline.append((place + chance.uniform(0, DELAY), edit))
    copy.records = [record for _, record in sorted(timeline, key=lambda entry: entry[0])]
    return copy


def _reprint(article: Json, chance: random.Random) -> Json:
    """Up to a tenth of the sentences go from the start, and up to three tenths from the end."""
    sentences = _SENTENCE_END.split(article["text"].strip())
    start = int(len(sentences) * chance.uniform(0, 0.1))
    end = len(sentences) - int(len(sentences) * chance.uniform(0, 0.3))
    headline = " ".join(chance.choice(sentences[:3]).split()[:9])[:70]
    text = "".join(sentences[start:end]).strip()
    return {"id": f"{article['id']}-reprint", "title": headline, "text": text}


def _edit(article: Json) -> Json:
    text = re.sub(r"\d+", lambda number: str(int(number[0]) + 2), article["text"], count=1)
    return article | {"title": f"Update: {article['title']}", "text": text}


def _publish(article: Json, outlet: str, chance: random.Random) -> Json:
    paragraphs = [*filter(str.strip, article["text"].split("\n")), FOOTERS[outlet]]
    body = "".join(f'<p class="para">{_emphasise(each)}</p>\n' for each in paragraphs)
    date = article.get("published_at")
    if date and chance.random() < WILDLY_DATED:
        # Years ahead but still in the past is the hard case: no wall clock gives it away.
        years = timedelta(days=365 * chance.choice([-10, 1, 5]))
        shifted = (datetime.fromisoformat(date) + years).isoformat()
        date = chance.choice([shifted, shifted, "2099-01-01", "1970-01-01", "yesterday"])
    return {
        "id": article["id"],
        "title": f"<span>{html.escape(article['title'])}</span>",
        "text": f"<style>.para {{margin: 0}}</style><div>{body}</div><script>track(1)</script>",
        "source": outlet,
        "published_at": date,
    }


def _emphasise(paragraph: str) -> str:
    first, space, rest = html.escape(paragraph).partition(" ")
    return f'<a href="https://news.example/?from=story">{first}</a>{space}{rest}'


def replay(records: list[Json]) -> list[Event]:
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    command = [sys.executable, "-m", "tdtstream", "replay", "-"]
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, check=True).stdout
    return [decode(line) for line in output.splitlines()]


def b_cubed_f1(gold: dict[str, str], events: list[Event]) -> float:
    answers = {(DEFAULT_STREAM, article): Answer(topic) for article, topic in gold.items()}
    return score(answers, Grouping.of(events)).b3_f1


def share_their_text(first: str, second: str) -> bool:
    """Whether half of the shorter one's five-word runs are in the other.

    The corpora hold copies of their own, and this judges them without asking the detector.
    """
    runs = []
    for text in (first, second):
        words = re.findall(r"[^\W\u3040-\u9fff]+|\w", text.lower())
        runs.append({tuple(words[i : i + 5]) for i in range(max(1, len(words) - 4))})
    return 2 * len(runs[0] & runs[1]) >= min(map(len, runs))


def measure(articles: list[Json], seed: int) -> Json:
    gold = {article["id"]: article["gold_topic"] for article in articles if "gold_topic" in article}
    texts = {article["id"]: article["text"] for article in articles}
    blind = [{k: v for k, v in each.items() if not k.startswith("gold_")} for each in articles]
    copy = soil(blind, seed)
    events = replay(copy.records)
    tracked = (event for event in events if isinstance(event, TopicTracked))
    flagged = {event.article_id: event.duplicate_of for event in tracked if event.duplicate_of}

    def is_copy(article: str, original: str) -> bool:
        first, second = (copy.originals.get(each, each) for each in (article, original))
        # Reports of different stories can share their text too, if they follow one template.
        same_story = gold.get(first, first) == gold.get(second, second)
        return same_story and share_their_text(texts[first], texts[second])

    right = {article for article, original in flagged.items() if is_copy(article, original)}
    return {
        "clean_f1": b_cubed_f1(gold, replay(blind)),
        "dirty_f1": b_cubed_f1(gold, events),
        "planted": len(copy.originals),
        "own_copies": len(right - copy.originals.keys()),
        "precision": len(right) / max(1, len(flagged)),
        "recall": len(right & copy.originals.keys()) / len(copy.originals),
        "wrong": {article: flagged[article] for article in sorted(flagged.keys() - right)},
        "missed": sorted(copy.originals.keys() - right),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topics/*.jsonl.gz")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--errors", action="store_true", help="list wrong and missed reprints")
    options = parser.parse_args()
    print("| corpus | clean F1 | dirty F1 | planted reprints | own copies | precision | recall |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    passed = True
    for corpus in options.corpora:
        result = measure(read_articles(options.data, f"topics/{corpus}")[:ARTICLES], options.seed)
        row = "| {clean_f1:.3f} | {dirty_f1:.3f} | {planted} | {own_copies} "
        print(f"| `{corpus}`", (row + "| {precision:.3f} | {recall:.3f} |").format(**result))
        if options.errors:
            print(f"wrong: {result['wrong']}\nmissed: {result['missed']}", file=sys.stderr)
        passed &= (
            result["clean_f1"] - result["dirty_f1"] <= MAX_F1_LOSS
            and result["precision"] >= MIN_PRECISION
            and result["recall"] >= MIN_RECALL
        )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
