"""What the settings mean for decisions."""

from typing import NamedTuple

from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.rules.measures import meaning, paper
from tdtstream.detection.rules.measures.default import Evidence
from tdtstream.detection.rules.measures.kinship import KINSHIP, Kinship
from tdtstream.detection.rules.measures.ranking import DEFAULT, Scoring
from tdtstream.settings.detector import DetectorSettings

#: The weight of each piece of the default measure's evidence.
WEIGHTS = Evidence(
    bias=0.0,
    cosine=0.55,
    z=0.55,
    lead=0.125,
    rivals=-0.11,
    facts=0.5,
    template=0.5,
    join_rate=0.13,
    idle_days=-0.32,
    articles_since=-0.14,
    length=-0.07,
    size=-0.07,
)
#: The most terms in a vector. The default needs only the heaviest, the paper's measures all.
DEFAULT_TERMS, PAPER_TERMS = 64, 512
#: A language's vocabulary may hold this many terms, and this many more for each article allowed.
MIN_VOCABULARY, TERMS_PER_ARTICLE = 250_000, 4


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
    def __init__(
        self, settings: DetectorSettings, weights: Evidence = WEIGHTS, kinship: Kinship = KINSHIP
    ) -> None:
        granularity = GRANULARITIES[settings.granularity]
        measure, threshold = paper.MEASURES.get(settings.measure, (DEFAULT, 0.5))
        if settings.threshold is not None:
            threshold = settings.threshold
        self.spans_events = granularity.spans_events
        weights = weights._replace(
            bias=weights.bias + granularity.bias, size=0.0 if self.spans_events else weights.size
        )
        self.scoring = Scoring(measure, weights, threshold)
        self.linking = meaning.WEIGHTS._replace(bias=meaning.WEIGHTS.bias + granularity.bias / 2)
        #: The paper's measures run as the paper has them: no merges, splits or roundups.
        self.as_in_paper = measure != DEFAULT
        self.max_terms = PAPER_TERMS if self.as_in_paper else DEFAULT_TERMS
        self.idle_seconds = DAY * (settings.idle_days or granularity.idle_days)
        self.confirm_reports = settings.confirm_reports
        self.kinship = kinship
        self.max_topics = settings.max_topics
        self.max_articles = settings.max_articles
        self.max_vocabulary = MIN_VOCABULARY + TERMS_PER_ARTICLE * settings.max_articles
