"""How often the shortlist leads to the same decision as scoring every topic would."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.speed.bench import REUTERS, WIKINEWS, Bench
from benchmarks.speed.figures import Figure
from benchmarks.speed.product import analyse
from tdtstream.detection import Detector
from tdtstream.detection.rules.choice import choose
from tdtstream.detection.rules.measures.ranking import rank_among
from tdtstream.detection.signals.words.engine.layout import NO_ARTICLE
from tdtstream.detection.signals.words.engine.vectors import unpack
from tdtstream.records.analysed import Analysed
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser

HEADLINES, ONE_LINERS = "topics/uci_news_aggregator", "topics/wikipedia_events_2025_2026"
#: Scoring every topic is slow, so a long stream is sampled.
_PROBES = 4_000


def real_streams(bench: Bench) -> Iterator[Figure]:
    """The pruned search beside an exhaustive one, on real streams."""
    for name in (WIKINEWS, REUTERS, HEADLINES, ONE_LINERS):
        articles = analyse(Analyser(Settings()), bench.corpus(name))
        every = max(len(articles) // _PROBES, 1)
        yield agreement(name.split("/")[1], Detector(Settings().detector), articles, every)


def agreement(name: str, detector: Detector, articles: Sequence[Analysed], every: int) -> Figure:
    """Process the articles, and before some of them ask for the decision both ways."""
    same = []
    for number, article in enumerate(articles):
        if number % every == 0 and detector.census().live_topics:
            same += _compare(detector, article)
        detector.process(article)
    return Figure(
        f"same decision as scoring every topic, {name}",
        [100 * sum(same) / len(same)],
        "%",
        at_least=99.5,
        detail=f"{same.count(False)} of {len(same):,} differ",
    )


def _compare(detector: Detector, article: Analysed) -> list[bool]:
    """Whether the two decisions agree. A reprint is not scored, and so gives no answer."""
    # The product has no way to score every topic, so this reaches in for the ranking kernel.
    state, policy = detector._streams[article.stream], detector._policy
    language = state.words.language(article.text.lang)
    time = state.ledger.clock.believe(article.published_at, article.partition)
    choice = choose(state.ledger, language, policy, article, time)
    if choice.decided_by != "score":
        return []
    exhaustive = rank_among(
        language.engine._memory,
        np.fromiter(language.topics, np.int64),
        unpack(choice.reading.vector),
        time,
        NO_ARTICLE,
        policy.scoring,
    )
    fits = [each["slot"] for each in exhaustive if each["score"] > policy.scoring.threshold]
    return [choice.ranking.fits[:1] == fits[:1]]
