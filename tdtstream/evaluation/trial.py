"""Running a fresh detector over a corpus, and judging what it did."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from tdtstream.detection import Detector
from tdtstream.detection.rules.policy import Policy
from tdtstream.evaluation.corpus import Corpus
from tdtstream.evaluation.figures import Figures, score
from tdtstream.evaluation.grouping import Grouping
from tdtstream.evaluation.mistakes import Mistake, worst_mistakes
from tdtstream.evaluation.storylines import StorylineFigures, score_storylines
from tdtstream.records.analysed import Analysed
from tdtstream.settings.detector import DetectorSettings

_SCORES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_Z_SCORES = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0)


class Result(Struct, frozen=True):
    threshold: float
    figures: Figures
    merges: list[Mistake]
    splits: list[Mistake]
    #: On the first corpus, if that has a `gold_storyline`.
    storylines: StorylineFigures | None


def sweep_thresholds(settings: DetectorSettings) -> list[float]:
    """Thresholds from lax to strict on the measure's scale, with the one in force."""
    grid = _SCORES if settings.measure == "default" else _Z_SCORES
    return sorted({*grid, Policy(settings).scoring.threshold})


def detect(articles: Iterable[Analysed], settings: DetectorSettings) -> Grouping:
    detector = Detector(settings)
    return Grouping.of(event for article in articles for event in detector.process(article))


def evaluate(
    corpora: Sequence[Corpus],
    settings: DetectorSettings,
    mistakes: int = 0,
    watch: Callable[[list[Analysed]], Iterable[Analysed]] = iter,
) -> Result:
    """The mean figures of one run on each corpus, and the worst `mistakes` on the first.

    The articles pass through `watch`, which can show progress.
    """
    groupings = [detect(watch(corpus.articles), settings) for corpus in corpora]
    runs = [score(c.answers, grouping) for c, grouping in zip(corpora, groupings, strict=True)]
    figures = Figures.mean(runs) if len(runs) > 1 else runs[0]
    stories = corpora[0].storylines.values()
    return Result(
        Policy(settings).scoring.threshold,
        figures,
        *worst_mistakes(corpora[0], groupings[0], mistakes),
        score_storylines(stories, groupings[0]) if stories else None,
    )
