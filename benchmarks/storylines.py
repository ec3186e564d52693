"""Storylines and alerts on the labelled streams, and the fit of the weights of kinship.

    python -m benchmarks.storylines DATA [--fit]

With `--fit`, the weights are fitted once on all the corpora, and once without each stream, which
is then scored with weights that it had no part in.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.detection.corpora import SETTINGS, Options, analyse, print_table, read
from tdtstream.detection import Detector
from tdtstream.detection.rules import storylines
from tdtstream.detection.rules.measures.kinship import KINSHIP, Kinship, evidence_for
from tdtstream.evaluation import Corpus, Grouping, score
from tdtstream.evaluation.corpus import BigStory, Key
from tdtstream.evaluation.storylines import score_storylines

STREAMS = ("wikinews_en", "reuters21578_stream", "wikinews_ja")
#: The evidence that a rule meets depends on its own earlier choices, so it is fitted in rounds.
ROUNDS = 3
FIRST_GUESS = Kinship(*[0.0] * len(Kinship._fields))._replace(bias=-0.4, cosine=1.0)
#: The fit counts each pair alike, but one wrong merge of two storylines spoils both for good. These
#: are added to its weights. They were chosen on all the streams.
ADJUSTMENTS = {"bias": 0.25, "own_topics": -0.6, "articles_since": -0.12}
#: Two of Reuters' earnings reports are a pair to keep apart. They are many, so each counts less.
ROUTINE, ROUTINE_WEIGHT = "routine", 0.1


class Labelled(NamedTuple):
    corpus: Corpus
    #: Each article's storyline, or `None` if the label is unsure.
    labels: dict[Key, str | None]


class Pair(NamedTuple):
    evidence: Kinship
    is_kin: bool
    weight: float


def read_stream(options: Options, name: str) -> Labelled:
    articles = read(options, f"streams/{name}")
    corpus = analyse(articles)
    routine = (a["id"] for a in articles if a.get("tags") == ["earn"] and " vs " in a["text"])
    labels = {("default", article_id): ROUTINE for article_id in routine}
    for line in (options.data / "storylines" / f"{name}.tsv").read_text("utf-8").splitlines():
        storyline, article_id, certainty = line.split()
        story, key = corpus.storylines.setdefault(storyline, BigStory()), ("default", article_id)
        getattr(story, certainty).add(key)
        labels[key] = storyline if certainty == "sure" else labels.get(key)
    return Labelled(corpus, labels)


def run(corpus: Corpus, weights: Kinship) -> tuple[Grouping, list[tuple[Key, Key, Kinship]]]:
    """Also gives all the evidence weighed, each with an article from either side."""
    detector, seek = Detector(SETTINGS.detector, kinship=weights), storylines.seek_storyline
    weighed = []

    def record(turn, topic, language, candidates):
        ledger = turn.ledger
        for number, evidence in language.engine.lend(evidence_for)(candidates):
            parent_id = language.parents.ids[number]
            kin = ledger.storylines[parent_id].topics if parent_id in ledger.storylines else []
            other = max(map(ledger.topics.get, kin or [parent_id]), key=lambda each: each.size)
            ours, theirs = (("default", next(iter(each.articles))) for each in (topic, other))
            weighed.append((ours, theirs, evidence))
        seek(turn, topic, language, candidates)

    with patch.object(storylines, "seek_storyline", record):
        return Grouping.of(e for a in corpus.articles for e in detector.process(a)), weighed


def pairs_of(labelled: Labelled, weights: Kinship) -> Iterable[Pair]:
    """Only a pair with a labelled side has a known answer. Small storylines count as much."""
    grouping, weighed = run(labelled.corpus, weights)
    in_topic = defaultdict(Counter)
    for key, topic in grouping.final.items():
        in_topic[topic][labelled.labels.get(key, "")] += 1
    sizes = Counter(labelled.labels.values())
    for ours, theirs, evidence in weighed:
        sides = {in_topic[grouping.final[key]].most_common(1)[0][0] for key in (ours, theirs)}
        if sides == {ROUTINE}:
            yield Pair(evidence, False, ROUTINE_WEIGHT)
        elif None not in sides and (named := sides - {"", ROUTINE}):
            yield Pair(evidence, len(sides) == 1, (20 / max(sizes[n] for n in named)) ** 0.7)


def fit(corpora: Sequence[Labelled]) -> Kinship:
    weights, pairs = FIRST_GUESS, []
    for round_ in range(1, ROUNDS + 1):
        pairs += [pair for each in corpora for pair in pairs_of(each, weights)]
        model = LogisticRegression(C=0.3 / round_, fit_intercept=False, max_iter=500)
        weights = Kinship(*model.fit(*map(np.array, zip(*pairs, strict=True))).coef_[0].tolist())
    adjusted = (each + ADJUSTMENTS.get(name, 0) for name, each in weights._asdict().items())
    return Kinship(*(round(each, 2) for each in adjusted))


def report(title: str, streams: dict[str, Labelled], weights: dict[str, Kinship]) -> None:
    rows = []
    for name, (corpus, _) in streams.items():
        figures = score_storylines(corpus.storylines.values(), run(corpus, weights[name])[0])
        rows.append([name, *(getattr(figures, field) for field in figures.__struct_fields__)])
    means = np.average([row[2:] for row in rows], axis=0, weights=[row[1] for row in rows]).tolist()
    rows.append(["all", sum(row[1] for row in rows), *means[:2], "", means[3], ""])
    header = ["stream", "storylines", "F1", "topics alone", "largest", "alerted", "alerts in 1,000"]
    print_table(title, header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args(namespace=Options(articles=None))
    streams = {name: read_stream(options, name) for name in STREAMS}
    pairs = analyse(read(options, "topics/ecbplus"))
    look_alikes = Labelled(pairs, {key: each.parent for key, each in pairs.answers.items()})

    weights = fit([*streams.values(), look_alikes]) if options.fit else KINSHIP
    report(str(weights), streams, dict.fromkeys(streams, weights))
    print(f"ecbplus: {score(pairs.answers, run(pairs, weights)[0]).parent_b3_f1:.3f}\n", flush=True)
    if options.fit:
        others = {out: [streams[n] for n in streams if n != out] for out in streams}
        held_out = {out: fit([*rest, look_alikes]) for out, rest in others.items()}
        report("Each stream with weights fitted on the others", streams, held_out)


if __name__ == "__main__":
    main()
