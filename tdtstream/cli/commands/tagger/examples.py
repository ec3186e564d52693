"""Reading articles for the `tagger` commands, with or without their true tags."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tdtstream.cli.inputs import read_batches
from tdtstream.cli.terminal import escape_controls
from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Rejection
from tdtstream.settings import Settings
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.parsing import Parser, describe_mismatch, describe_rejection
from tdtstream.steps.rejections import RejectionWindow
from tdtstream.tagging import Example
from tdtstream.text import TextAnalyser

_MAX_TAG_LENGTH = 200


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

    def articles(self) -> Iterator[list[Analysed]]:
        """The articles in batches, without removals."""
        analyser = Analyser(self._settings)
        for batch in self._batches:
            results = analyser.analyse(batch.records)
            for index, result in enumerate(results):
                if isinstance(result, Rejection):
                    self._reject(batch.where(index), result)
                else:
                    self._window.add(None)
            yield [each for each in results if isinstance(each, Analysed) and not each.deleted]
        self._advise()

    def examples(self, split: str) -> list[Example]:
        """The latest tagged version of each article that is in `split`, or in none."""
        parser, analyser = Parser(self._settings.input), TextAnalyser(self._settings.text)
        examples: dict[str, Example] = {}
        splits: dict[str, object] = {}
        for batch in self._batches:
            for index, record in enumerate(batch.records):
                try:
                    article, fields = parser.parse(record), parser.read_fields(record)
                    key = f"{article.stream}\0{article.id}"
                    # A correction that names no split stays in its article's.
                    splits[key] = fields.get("split") or splits.get(key, split)
                    if article.deleted or splits[key] != split:
                        examples.pop(key, None)
                    elif "tags" in fields:
                        tags = _read_tags(fields["tags"], self._settings.input.fields.tags)
                        text = analyser.analyse(article.title, article.text, article.lang)
                        examples[key] = Example(key, text, tags, article.published_at)
                except RejectedError as error:
                    self._reject(batch.where(index), describe_rejection(record, error))
                else:
                    self._window.add(None)
        self._advise()
        if not examples:
            raise TdtstreamError(
                self._explain_absence(split, len(splits), split in splits.values())
            )
        return list(examples.values())

    def _explain_absence(self, split: str, articles: int, any_in_split: bool) -> str:
        if not articles:
            return "there are no articles"
        if not any_in_split:
            return f"none of the {articles:,} articles has the split {split!r}"
        field = self._settings.input.fields.tags
        return f"no article has tags under {field!r}: input.fields.tags can name another key"

    def _reject(self, where: str, rejection: Rejection) -> None:
        self.rejected += 1
        self._window.add(rejection)
        print(escape_controls(f"{where}: {rejection.message}"), file=sys.stderr)

    def _advise(self) -> None:
        if self._window.mostly_rejected:
            print(escape_controls(f"tdtstream: {self._window.advice()}"), file=sys.stderr)


def _read_tags(value: Any, path: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(type(tag) in (str, int) for tag in value):
        raise RejectedError("bad_field", describe_mismatch(value, path, "a list of strings"))
    tags = tuple(dict.fromkeys(name for tag in value if (name := str(tag).strip())))
    if any(len(tag) > _MAX_TAG_LENGTH for tag in tags):
        raise RejectedError("too_large", f"a tag is over {_MAX_TAG_LENGTH} characters")
    return tags
