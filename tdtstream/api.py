"""The whole product as one object: articles in, events out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from tdtstream.detection import Detector
from tdtstream.errors import RejectedError
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.records.events import Event
from tdtstream.settings import Settings, load_settings
from tdtstream.steps.analyser import Analyser


class Pipeline:
    """Analyses, tags and groups articles in the calling thread. Use one for each thread.

    >>> pipeline = Pipeline()
    >>> [event.type for event in pipeline.process({"title": "Ferry catches fire off Skerry"})]
    ['topic.new']

    Without `settings`, it takes the defaults and the environment. `state` comes from `snapshot`.
    """

    def __init__(self, settings: Settings | None = None, state: bytes | None = None) -> None:
        settings = settings or load_settings()
        self._analyser = Analyser(settings)
        self._detector = (
            Detector(settings.detector)
            if state is None
            else Detector.restore(state, settings.detector)
        )

    def process(self, article: Mapping[str, Any]) -> list[Event]:
        """The events that an article causes. Its keys are those of a record in Kafka.

        Raises `RejectedError`, and changes nothing, if it cannot be used.
        """
        try:
            record = InputRecord(msgspec.json.encode(dict(article)))
        except (TypeError, ValueError, RecursionError) as error:
            raise RejectedError("bad_json", f"the article is not plain data: {error}") from error
        [analysed] = self._analyser.analyse([record])
        if isinstance(analysed, Rejection):
            raise RejectedError(analysed.cause, analysed.message)
        return self._detector.process(analysed)

    def process_all(self, articles: Iterable[Mapping[str, Any]]) -> Iterator[Event]:
        for article in articles:
            yield from self.process(article)

    def snapshot(self) -> bytes:
        """All the topics and remembered articles, from which another pipeline can go on."""
        return self._detector.freeze().encode()
