"""What the settings mean for decisions."""

from typing import NamedTuple

from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.rules.measures import meaning, paper
from tdtstream.detection.rules.measures.default import Evidence
from tdtstream.detection.rules.measures.kinship import KINSHIP, Kinship
from tdtstream.detection.rules.measures.merging import Likeness
from tdtstream.detection.rules.measures.ranking import DEFAULT, Scoring
from tdtstream.settings.detector import DetectorSettings


class Weights(NamedTuple):
    """Of each piece of evidence, for an article's joining a topic and for two topics' merging."""

    joining: Evidence
    merging: Likeness


#: `python -m benchmarks.weights` searches for these.
WEIGHTS = Weights(
    Evidence(
        bias=-0.12,
        cosine=0.62,
        z=0.6,
        lead=0.2,
        rivals=-0.08,
        held=0.22,
        facts=0.55,
        template=0.6,
        form=-4.0,
        join_rate=0.18,
        idle_days=-0.38,
        articles_since=-0.15,
        length=-0.04,
        size=-0.04,
        alone=0.06,
    ),
    Likeness(
        bias=0.5,
        cosine=1.0,
        facts=0.25,
        own_terms=-0.45,
        both_fit=1.5,
        smaller=-0.45,
        larger=0.05,
        idle_days=-0.6,
        days_between=-0.16,
        join_rate=0.07,
    ),
)
#: So lax a bias as a saga's would join all earthquakes by their common words. So its names must
#: carry their share of the cosine, and a little more bias makes up for that.
SAGA_TEMPLATE, SAGA_BIAS = 2.0, 0.2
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
        self, settings: DetectorSettings, weights: Weights = WEIGHTS, kinship: Kinship = KINSHIP
    ) -> None:
        granularity = GRANULARITIES[settings.granularity]
        measure, threshold = paper.MEASURES.get(settings.measure, (DEFAULT, 0.5))
        if settings.threshold is not None:
            threshold = settings.threshold
        self.spans_events = granularity.spans_events
        joining, merging = weights
        joining = joining._replace(bias=joining.bias + granularity.bias)
        if self.spans_events:
            joining = joining._replace(
                bias=joining.bias + SAGA_BIAS, template=SAGA_TEMPLATE, size=0.0
            )
        self.scoring = Scoring(measure, joining, threshold)
        self.merging = merging._replace(bias=merging.bias + granularity.bias)
        self.linking = meaning.WEIGHTS._replace(bias=meaning.WEIGHTS.bias + granularity.bias / 2)
        #: The paper's measures run as the paper has them: no merges, splits or roundups.
        self.as_in_paper = measure != DEFAULT
        self.max_terms = PAPER_TERMS if self.as_in_paper else DEFAULT_TERMS
        self.idle_seconds = DAY * (settings.idle_days or granularity.idle_days)
        self.confirm_reports = settings.confirm_reports
        self.kinship = kinship
        self.max_topics = settings.max_topics
        self.max_articles = settings.max_articles
        self.max_ids = settings.max_ids
        self.max_vocabulary = MIN_VOCABULARY + TERMS_PER_ARTICLE * settings.max_articles
