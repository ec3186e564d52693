"""All the work on an article that needs no state: parse, fingerprint, tokenise, encode and tag."""

import logging
import time
from collections.abc import Sequence
from typing import TypeGuard, TypeVar

import xxhash
from msgspec.structs import replace

from tdtstream.encoder import LanguageAdvice, anchored, brought_meaning, load_encoder, opening
from tdtstream.errors import RejectedError
from tdtstream.records.addresses import address_of
from tdtstream.records.analysed import Analysed, Meaning, Text, Wording
from tdtstream.records.articles import Article, InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.parsing import Parser, describe_rejection
from tdtstream.text import TextAnalyser
from tdtstream.text.affixes import without_source
from tdtstream.text.pages import Written

logger = logging.getLogger(__name__)

_HEADLINE_LENGTH = 120

_Result = TypeVar("_Result", Analysed, Analysed | Rejection)


class Analyser:
    """Use one instance in each thread."""

    def __init__(self, settings: Settings) -> None:
        self._parser = Parser(settings.input)
        self._text = TextAnalyser(settings.text)
        self._encoder = load_encoder(settings.encoder) if settings.encoder.model else None
        self._advice = LanguageAdvice()
        self._warned_of_vectors = False
        self._taggers = None
        if settings.tagger.model:
            # Importing the tagger takes longer than analysing thousands of articles.
            from tdtstream.tagging import Taggers

            self._taggers = Taggers(settings.tagger)
        #: The time that the latest call spent on tagging.
        self.tagging_seconds = 0.0

    def warm_up(self) -> None:
        """Load or compile the kernels. It starts no thread, so the process may fork afterwards."""
        self._text.read_all([("Warm up", "Get set.", "en")])

    def start(self) -> None:
        """Load the encoder's network now, which has threads, instead of at the first article."""
        if self._encoder:
            self._encoder.start()

    def analyse(self, records: Sequence[InputRecord]) -> list[Analysed | Rejection]:
        """Return one result for each record, in order."""
        return self._tag(self._read(records))

    def analyse_articles(self, articles: Sequence[Article]) -> list[Analysed]:
        """Raises `RejectedError` if any of them is too long."""
        texts = self._text.read_all(map(_written, articles))
        return self._tag(self._add_meanings(articles, list(map(_analysed, articles, texts))))

    def tag_names(self) -> list[str]:
        return self._taggers.names() if self._taggers else []

    def _read(self, records: Sequence[InputRecord]) -> list[Analysed | Rejection]:
        articles, partitions, rejections = [], [], {}
        for index, record in enumerate(records):
            try:
                articles.append(self._parser.parse(record))
                partitions.append(record.partition)
            except RejectedError as error:
                rejections[index] = describe_rejection(record, error)
        try:
            texts = self._text.read_all(map(_written, articles))
        except RejectedError as error:
            if len(records) == 1:
                return [describe_rejection(records[0], error)]
            # One of them is too long, and the others must not be rejected with it.
            return [result for record in records for result in self._read([record])]
        analysed = list(map(_analysed, articles, texts, partitions))
        results: list[Analysed | Rejection] = [*self._add_meanings(articles, analysed)]
        for index, rejection in rejections.items():
            results.insert(index, rejection)
        return results

    def _add_meanings(self, articles: Sequence[Article], results: list[Analysed]) -> list[Analysed]:
        if self._encoder is None:
            self._advice.observe(results)
            return results
        if not self._warned_of_vectors and any(article.vector for article in articles):
            self._warned_of_vectors = True
            logger.warning(
                "records bring vectors, which cannot be compared with the encoder's and are "
                "not used: to use them, unset encoder.model",
                extra={"once": True},
            )
        openings = ["" if each.deleted else opening(each.title, each.text) for each in articles]
        meanings = iter(self._encoder.meanings(list(filter(None, openings))))
        return [
            replace(result, meaning=anchored(next(meanings), result.text, text) if text else None)
            for result, text in zip(results, openings, strict=True)
        ]

    def _tag(self, results: list[_Result]) -> list[_Result]:
        if self._taggers is None:
            return results
        started = time.perf_counter()
        taggings = iter(self._taggers.tag([each.text for each in results if _takes_tags(each)]))
        self.tagging_seconds = time.perf_counter() - started
        return [
            replace(each, tagging=next(taggings)) if _takes_tags(each) else each for each in results
        ]


def _takes_tags(result: Analysed | Rejection) -> TypeGuard[Analysed]:
    return isinstance(result, Analysed) and not result.deleted


def _written(article: Article) -> Written:
    """What is analysed. The source's name in a title would link all of that outlet's articles."""
    title = without_source(article.title, article.source) if article.source else article.title
    return title, article.text, article.lang


def _analysed(article: Article, read: tuple[Text, Wording], partition: int = 0) -> Analysed:
    text, wording = read
    fingerprint = xxhash.xxh3_64_intdigest(f"{article.title}\0{article.text}".encode())
    headline = article.title or _opening_words(article.text)
    # With more keywords than these, Python would build a dict for every call.
    return Analysed(
        article.id,
        article.stream,
        fingerprint,
        article.title,
        headline,
        text,
        article.url,
        article.source,
        published_at=article.published_at,
        deleted=article.deleted,
        known_topic=article.known_topic,
        extra=article.extra,
        partition=partition,
        address=article.url and address_of(article.url),
        id_is_borrowed=article.id_is_borrowed,
        date_is_arrival=article.date_is_arrival,
        found_by_key=article.found_by_key,
        meaning=_brought(article, text) if article.vector else None,
        wording=wording,
    )


def _brought(article: Article, text: Text) -> Meaning:
    assert article.vector
    return anchored(brought_meaning(article.vector), text, opening(article.title, article.text))


def _opening_words(text: str) -> str:
    opening = " ".join(text.lstrip()[: 4 * _HEADLINE_LENGTH].split())
    if len(opening) <= _HEADLINE_LENGTH:
        return opening
    last_space = opening.rfind(" ", _HEADLINE_LENGTH // 2, _HEADLINE_LENGTH)
    return opening[: last_space if last_space > 0 else _HEADLINE_LENGTH - 1] + "…"
