"""The topics of a whole data set, in one call."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

import narwhals.stable.v2 as nw
from msgspec.structs import replace
from tqdm import tqdm

from tdtstream.api import display, frames
from tdtstream.api.inputs import Data, Input, report_rejections
from tdtstream.api.options import AnySettings, AnyTagger, Watches, resolve_settings, resolve_watches
from tdtstream.errors import TdtstreamError
from tdtstream.garbage import collecting_rarely
from tdtstream.records.events import Event
from tdtstream.records.topics import AnyRecord, StorylineRecord, Tombstone, TopicRecord
from tdtstream.records.wire import DetectorInput
from tdtstream.settings import Settings
from tdtstream.steps.outcomes import Outcome, Outcomes
from tdtstream.steps.playback import Playback, Pool
from tdtstream.steps.pool import AnalyserPool
from tdtstream.steps.rejections import RejectionWindow

#: Up to this many articles take less time to analyse than worker processes take to start.
_FEW_ARTICLES = 1000
#: What a frame gains. The rest of an `Outcome` repeats what the frame has.
_ADDED = ("topic_id", "parent_id", "topic_headline", "storyline_name", "outcome", "outcome_reason")
_TOPICS_SHOWN = 12
_HOW_TO_MAP = 'settings={{"input.fields.title": {title!r}, "input.fields.text": {text!r}}}'

_Queries = Mapping[str, str | None]


class Detection:
    """What `detect` found."""

    def __init__(
        self,
        articles: frames.Frame,
        outcomes: Sequence[Outcome],
        records: Sequence[AnyRecord],
        library: ModuleType | None,
    ) -> None:
        largest_first = sorted(records, key=lambda record: -record.size)
        self._outcomes = outcomes
        self._topics = [each for each in largest_first if isinstance(each, TopicRecord)]
        self._storylines = [each for each in largest_first if isinstance(each, StorylineRecord)]
        #: A row for each row of the input, in order, with its final `topic_id` and `parent_id`.
        self.articles = articles
        #: The topic records, the largest first.
        self.topics = frames.to_frame(self._topics, TopicRecord, library)
        #: The storyline records, the largest first.
        self.storylines = frames.to_frame(self._storylines, StorylineRecord, library)

    def timeline(self, top: int = 20, *, parent_id: str | None = None) -> display.Timeline:
        """A plot of the `top` largest topics, of all or of one storyline."""
        topics = [each for each in self._topics if parent_id in (None, each.parent_id)]
        return display.draw_timeline(topics[:top], self._outcomes)

    def __repr__(self) -> str:
        return f"<Detection: {self._summary()}>"

    def _repr_html_(self) -> str:
        topics = self._topics[:_TOPICS_SHOWN]
        return display.summary_html(self._summary(), topics, self.timeline(_TOPICS_SHOWN))

    def _summary(self) -> str:
        counts = Counter(row.outcome for row in self._outcomes)
        others = [f"{counts[kind]:,} {kind}" for kind in sorted(counts) if kind != "placed"]
        note = f" ({', '.join(others)})" if others else ""
        return (
            f"{_count(len(self._outcomes), 'article')}{note}, {_count(len(self._topics), 'topic')}"
            f", {_count(len(self._storylines), 'storyline')}"
        )


def detect(
    data: Data,
    settings: AnySettings = None,
    *,
    tagger: AnyTagger = None,
    watches: Watches = None,
    progress: bool = True,
) -> Detection:
    """Group articles into topics and storylines, as `tdtstream replay` would.

    >>> titles = ["Ferry catches fire off Skerry Island", "Skerry Island ferry fire: all safe"]
    >>> detect(titles, progress=False)
    <Detection: 2 articles, 1 topic, 0 storylines>

    `data` is a pandas or Polars frame, dicts, strings or a path, with the oldest article first.
    A row that cannot be used gets no topic, and a warning. If no row can, it raises
    `TdtstreamError`.
    """
    settings = resolve_settings(settings, tagger)
    if isinstance(data, Iterator):
        # It would be read in another thread, which a database's cursor does not allow.
        data = list(data)
    source, queries = Input(data, settings.input), resolve_watches(watches)
    with tqdm(total=source.length, unit=" articles", disable=not progress) as bar:
        outcomes, records = _run(source, settings, queries, bar.update)
    library = frames.choose_library(data if source.frame is None else source.frame.to_native())
    if source.frame is None:
        articles = frames.to_frame(outcomes, Outcome, library)
    else:
        names = _added_columns(source.frame, settings, queries)
        articles = frames.add_columns(source.frame, outcomes, Outcome, names)
    return Detection(articles, outcomes, records, library)


def _added_columns(frame: nw.DataFrame[Any], settings: Settings, queries: _Queries) -> list[str]:
    return [
        *([] if "article_id" in frame.columns else ["article_id"]),
        *_ADDED,
        *(["predicted_tags"] if settings.tagger.model else []),
        *(["watches"] if queries else []),
    ]


def _run(
    source: Input, settings: Settings, queries: _Queries, advance: Callable[[int], object]
) -> tuple[list[Outcome], list[AnyRecord]]:
    window = RejectionWindow()
    with collecting_rarely(), _pool_for(source, settings) as pool:
        playback = Playback(source.batches(), pool)
        try:
            run = _Run(settings, queries)
            pool.ready.result()
            for played in playback.play(run.process):
                run.outcomes.add(played)
                advance(len(played.batch.records))
                for rejection in played.rejections.values():
                    window.add(rejection)
        finally:
            playback.stop()
    outcomes = list(run.outcomes)
    reasons = [str(row.outcome_reason) for row in outcomes if row.outcome == "rejected"]
    if reasons and len(reasons) == len(outcomes):
        raise TdtstreamError(window.advice(_HOW_TO_MAP))
    report_rejections(reasons, len(outcomes))
    return outcomes, run.records()


def _pool_for(source: Input, settings: Settings) -> Pool:
    if source.length is None or source.length > _FEW_ARTICLES:
        return AnalyserPool(settings)
    from tdtstream.steps.pool.local import LocalPool  # Workers should not wait for its imports.

    return LocalPool(settings)


class _Run:
    """A detector drops the records of topics whose articles it has forgotten. This keeps them."""

    def __init__(self, settings: Settings, queries: _Queries) -> None:
        # Imported only now, so that the workers start meanwhile.
        from tdtstream.detection import Detector, warm_up

        warm_up(for_watches=False, for_meanings=False)
        self._detector = Detector(settings.detector)
        self._detector.change_watches(queries)
        self._detector.track_records()
        self.outcomes = Outcomes(self._detector)
        self._room = settings.detector.max_articles
        self._last: dict[str, AnyRecord] = {}

    def process(self, article: DetectorInput) -> list[Event]:
        self._room -= 1
        if self._room < 0:
            self._note_records()
        return self.outcomes.process(article)

    def records(self) -> list[AnyRecord]:
        held = {record.key: record for record in self._detector.records()}
        membership, last = self.outcomes.membership, self._last
        sizes, counts = Counter[str](), Counter[str]()
        for topic_id, parent_id in membership.parents.items():
            if size := membership.size(topic_id):
                sizes[parent_id] += size
                counts[parent_id] += 1
        # A dropped record may lack its last change, so the events correct it.
        for key in [key for key in last if key not in held]:
            match last[key]:
                case TopicRecord() as topic if size := membership.size(key):
                    label = {"headline": self.outcomes.headlines[key]}
                    label["parent_id"] = membership.parents[key]
                    held[key] = replace(topic, state="closed", size=size, **label)
                case StorylineRecord(parent_id=parent) as storyline if sizes[parent]:
                    name, totals = self.outcomes.names[parent], (sizes[parent], counts[parent])
                    held[key] = replace(
                        storyline, state="closed", name=name, size=totals[0], topics=totals[1]
                    )
        return list(held.values())

    def _note_records(self) -> None:
        for record in self._detector.take_records():
            if not isinstance(record, Tombstone):
                self._last[record.key] = record


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
