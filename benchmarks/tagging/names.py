"""Training from the names of tags alone, judged by true tags that it never saw."""

from pathlib import Path

from benchmarks.tagging import corpora
from benchmarks.tagging.corpora import Article, print_table
from tdtstream import Tagger
from tdtstream.settings.encoder import RECOMMENDED_MODEL

#: Japanese Wikinews's tags, under English names.
ENGLISH = {
    "スポーツ": "Sports",
    "事件": "Crime",
    "政治": "Politics",
    "文化": "Culture",
    "経済": "Economy",
    "気象": "Weather",
    "訃報": "Obituaries",
    "事故": "Accidents",
    "教育": "Education",
    "健康": "Health",
    "科学技術": "Science and technology",
    "環境": "Environment",
}


def measure_names(data: Path) -> None:
    japanese = corpora.read(data, "wikinews_ja", "streams")
    untagged = [each for each in japanese if "tags" not in each]
    tagged = [
        each | {"tags": [ENGLISH[tag] for tag in each["tags"]]}
        for each in japanese
        if "tags" in each
    ]
    rows = [
        ["`wikinews_en`", *_measure(*corpora.split(corpora.read(data, "wikinews_en")))],
        ["`wikinews_ja`", *_measure(untagged, tagged)],
    ]
    print_table(["corpus", "names", "learnt from", "tested on", "micro-F1", "macro-F1"], rows)


def _measure(training: list[Article], test: list[Article]) -> list[str]:
    names = sorted({tag for each in training + test for tag in each.get("tags", ())})
    blind = [each | {"tags": None} for each in training]
    settings = {"encoder.model": RECOMMENDED_MODEL, "encoder.threads": 1}
    quality = Tagger.train(blind, settings, names=names, progress=False).evaluate(test)
    counts = (len(names), len(training), quality.articles)
    return [*(f"{n:,}" for n in counts), f"{quality.micro_f1:.3f}", f"{quality.macro_f1:.3f}"]
