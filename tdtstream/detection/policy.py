"""What the settings mean for decisions."""

from typing import NamedTuple

from tdtstream.detection.engine import MEASURES, Scoring
from tdtstream.detection.state.clock import DAY
from tdtstream.settings.detector import DetectorSettings


class Granularity(NamedTuple):
    #: Added to the evidence for every topic.
    bias: float
    #: Days without an article after which a topic closes.
    idle_days: float
    #: Whether a topic may span events that each have words of their own.
    spans_events: bool


GRANULARITIES = {
    "event": Granularity(bias=-0.24, idle_days=14, spans_events=False),
    "story": Granularity(bias=0.0, idle_days=30, spans_events=False),
    "saga": Granularity(bias=0.6, idle_days=180, spans_events=True),
}


class Policy:
    def __init__(self, settings: DetectorSettings) -> None:
        granularity = GRANULARITIES[settings.granularity]
        measure, threshold = MEASURES[settings.measure]
        if settings.threshold is not None:
            threshold = settings.threshold
        self.scoring = Scoring(measure, granularity.bias, granularity.spans_events, threshold)
        #: The paper's measures run as the paper has them: no merges, splits or roundups.
        self.as_in_paper = settings.measure != "default"
        self.idle_seconds = DAY * (settings.idle_days or granularity.idle_days)
        self.confirm_reports = settings.confirm_reports
        self.max_topics = settings.max_topics
        self.max_articles = settings.max_articles
