"""Reading articles for the `tagger` commands, with or without their true tags."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from tdtstream.cli.inputs import read_batches
from tdtstream.cli.rejections import Rejections
from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Text
from tdtstream.records.articles import Article, InputRecord, RecordBatch
from tdtstream.settings import Settings
from tdtstream.steps.examples import ExampleCollector, TextReader
from tdtstream.steps.parsing import describe_rejection
from tdtstream.tagging import Example, TagName

_Result = TypeVar("_Result")


class ArticleReader:
    """Reports each bad record on standard error, and goes on."""

    def __init__(
        self,
        files: Sequence[str],
        settings: Settings,
        on_bytes: Callable[[int], object] = lambda _: None,
    ) -> None:
        self.rejections = Rejections()
        self._settings = settings
        self._batches = read_batches(files, settings, on_bytes=on_bytes)

    def articles(self) -> Iterator[list[tuple[Article, Text]]]:
        """The articles in batches, without removals."""
        read = TextReader(self._settings).read
        for batch in self._batches:
            yield [each for each in self._apply(read, batch) if not each[0].deleted]
        self.rejections.advise()

    def examples(self, split: str, names: Sequence[TagName] = ()) -> list[Example]:
        """As `ExampleCollector` chooses them."""
        collector = ExampleCollector(self._settings, split, names)
        for batch in self._batches:
            self._apply(partial(collector.add, origin=batch.origin), batch)
        self.rejections.advise()
        return collector.finish()

    def _apply(self, step: Callable[[InputRecord], _Result], batch: RecordBatch) -> list[_Result]:
        results, rejected = [], {}
        for index, record in enumerate(batch.records):
            try:
                results.append(step(record))
            except RejectedError as error:
                rejected[index] = describe_rejection(record, error)
        self.rejections.add(batch, rejected)
        return results
