"""From records to the examples that a tagger is trained or measured on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from tdtstream.encoder import opening
from tdtstream.errors import TdtstreamError
from tdtstream.records.analysed import Text
from tdtstream.records.articles import Article, InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.parsing import Parser
from tdtstream.steps.parsing.tags import Written, read_tags, split_tags
from tdtstream.tagging import IPTC_TOPICS, Example, TagName
from tdtstream.text import TextAnalyser


class TextReader:
    """The part of analysis that a tagger needs, which takes no encoder."""

    def __init__(self, settings: Settings) -> None:
        self._parser, self._analyser = Parser(settings.input), TextAnalyser(settings.text)

    def read(self, record: InputRecord) -> tuple[Article, Text]:
        """Raises `RejectedError` if the record cannot be used."""
        article = self._parser.parse(record)
        return article, self._analyser.analyse(article.title, article.text, article.lang)


class _Entry(NamedTuple):
    example: Example
    origin: str
    tags: Written | None


class ExampleCollector:
    """Keeps the latest version of each article that is in `split`, or in none.

    Articles without tags are kept only if there are `names` to guess their tags from.
    """

    def __init__(self, settings: Settings, split: str, names: Iterable[TagName] = ()) -> None:
        self._parser, self._analyser = Parser(settings.input), TextAnalyser(settings.text)
        self._split, self._path = split, settings.input.fields.tags
        self._names = [each.name for each in names]
        self._entries: dict[str, _Entry] = {}
        self._splits: dict[str, object] = {}
        self._last_fields: dict[str, Any] = {}

    def add(self, record: InputRecord, origin: str) -> None:
        """Raises `RejectedError`, and keeps nothing of it, if the record cannot be used."""
        article, fields = self._parser.parse(record), self._parser.read_fields(record)
        key = f"{article.stream}\0{article.id}"
        # A later version that names no split keeps the split of the earlier one.
        split = str(fields.get("split") or self._splits.get(key, self._split)).strip().lower()
        earlier = self._entries.get(key)
        if article.deleted or split != self._split:
            self._entries.pop(key, None)
        elif "tags" in fields or (self._names and (earlier is None or earlier.tags is None)):
            tags = read_tags(fields["tags"], self._path) if "tags" in fields else None
            text = self._analyser.analyse(article.title, article.text, article.lang)
            lead = opening(article.title, article.text) if self._names else ""
            example = Example(key, text, (), article.published_at, lead)
            self._entries[key] = _Entry(example, origin, tags)
        self._splits[key], self._last_fields = split, fields

    def finish(self) -> list[Example]:
        if not self._entries:
            raise TdtstreamError(self._explain_absence())
        written: dict[str, dict[Written, None]] = defaultdict(dict)
        for entry in self._entries.values():
            if entry.tags is not None:
                written[entry.origin][entry.tags] = None
        whole = [*self._names, *(topic.name for topic in IPTC_TOPICS)]
        tags = {origin: split_tags(values, origin, whole) for origin, values in written.items()}
        return [
            example if value is None else replace(example, tags=tags[origin][value])
            for example, origin, value in self._entries.values()
        ]

    def _explain_absence(self) -> str:
        if not self._splits:
            return "there are no articles"
        if self._split not in self._splits.values():
            return f"none of the {len(self._splits):,} articles has the split {self._split!r}"
        absence = f"no article has tags under {self._path!r}"
        flags = [key for key, value in self._last_fields.items() if value in (0, 1, "0", "1")]
        if len(flags) > 1:
            return (
                f"{absence}, and keys such as {flags[-1]!r} look like one-hot flags: "
                "list the names of the tags that an article has under one key"
            )
        advice = ", and --names trains without tags" if self._split == "train" else ""
        return f"{absence}: input.fields.tags can name another key{advice}"
