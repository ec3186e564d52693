"""All the work on an article that needs no state: parse, fingerprint, tokenise and tag."""

import time
from collections.abc import Sequence

import xxhash
from msgspec.structs import replace

from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Article, InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.parsing import Parser, describe_rejection
from tdtstream.text import TextAnalyser

_HEADLINE_LENGTH = 120


class Analyser:
    """Use one instance in each thread."""

    def __init__(self, settings: Settings) -> None:
        self._parser = Parser(settings.input)
        self._text = TextAnalyser(settings.text)
        self._taggers = None
        if settings.tagger.model:
            # Importing the tagger takes longer than analysing thousands of articles.
            from tdtstream.tagging import Taggers

            self._taggers = Taggers(settings.tagger)
        #: The time that the latest call spent on tagging.
        self.tagging_seconds = 0.0

    def analyse(self, records: Sequence[InputRecord]) -> list[Analysed | Rejection]:
        """Return one result for each record, in order."""
        results: list[Analysed | Rejection] = []
        for record in records:
            try:
                results.append(self._tokenise(self._parser.parse(record), record.partition))
            except RejectedError as error:
                results.append(describe_rejection(record, error))
        tagged = iter(self._tag([result for result in results if isinstance(result, Analysed)]))
        return [next(tagged) if isinstance(result, Analysed) else result for result in results]

    def analyse_articles(self, articles: Sequence[Article]) -> list[Analysed]:
        return self._tag([self._tokenise(article, 0) for article in articles])

    def _tokenise(self, article: Article, partition: int) -> Analysed:
        title, text = article.title, article.text
        return Analysed(
            id=article.id,
            stream=article.stream,
            fingerprint=xxhash.xxh3_64_intdigest(f"{title}\0{text}".encode()),
            title=title,
            headline=title or _opening_words(text),
            text=self._text.analyse(title, text, article.lang),
            url=article.url,
            source=article.source,
            published_at=article.published_at,
            deleted=article.deleted,
            known_topic=article.known_topic,
            extra=article.extra,
            partition=partition,
        )

    def _tag(self, articles: list[Analysed]) -> list[Analysed]:
        if self._taggers is None:
            return articles
        started = time.perf_counter()
        taggings = iter(self._taggers.tag([each.text for each in articles if not each.deleted]))
        self.tagging_seconds = time.perf_counter() - started
        return [
            each if each.deleted else replace(each, tagging=next(taggings)) for each in articles
        ]


def _opening_words(text: str) -> str:
    opening = " ".join(text.lstrip()[: 4 * _HEADLINE_LENGTH].split())
    if len(opening) <= _HEADLINE_LENGTH:
        return opening
    last_space = opening.rfind(" ", _HEADLINE_LENGTH // 2, _HEADLINE_LENGTH)
    return opening[: last_space if last_space > 0 else _HEADLINE_LENGTH - 1] + "…"
