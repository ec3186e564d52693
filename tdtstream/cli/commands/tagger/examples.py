"""Reading articles for the `tagger` commands, with or without their true tags."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from tdtstream.cli.inputs import read_batches
from tdtstream.cli.terminal import escape_controls
from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Text
from tdtstream.records.articles import Article, InputRecord, RecordBatch, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.examples import ExampleCollector, TextReader
from tdtstream.steps.parsing import describe_rejection
from tdtstream.steps.rejections import RejectionWindow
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
        self.rejected = 0
        self._settings = settings
        self._window = RejectionWindow()
        self._batches = read_batches(files, settings, on_bytes=on_bytes)

    def articles(self) -> Iterator[list[tuple[Article, Text]]]:
        """The articles in batches, without removals."""
        read = TextReader(self._settings).read
        for batch in self._batches:
            yield [each for each in self._apply(read, batch) if not each[0].deleted]
        self._advise()

    def examples(self, split: str, names: Sequence[TagName] = ()) -> list[Example]:
        """As `ExampleCollector` chooses them."""
        collector = ExampleCollector(self._settings, split, names)
        for batch in self._batches:
            self._apply(partial(collector.add, origin=batch.origin), batch)
        self._advise()
        return collector.finish()

    def _apply(self, step: Callable[[InputRecord], _Result], batch: RecordBatch) -> list[_Result]:
        results = []
        for index, record in enumerate(batch.records):
            try:
                results.append(step(record))
            except RejectedError as error:
                self._reject(batch.where(index), describe_rejection(record, error))
            else:
                self._window.add(None)
        return results

    def _reject(self, where: str, rejection: Rejection) -> None:
        self.rejected += 1
        self._window.add(rejection)
        print(escape_controls(f"{where}: {rejection.message}"), file=sys.stderr)

    def _advise(self) -> None:
        if self._window.mostly_rejected:
            print(escape_controls(f"tdtstream: {self._window.advice()}"), file=sys.stderr)
