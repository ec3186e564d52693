"""Tells a user whose stream has several languages what would join them."""

import logging
from collections import Counter
from collections.abc import Iterable

from tdtstream.records.analysed import Analysed
from tdtstream.settings.encoder import RECOMMENDED_MODEL

logger = logging.getLogger(__name__)

#: Fewer articles than this in a language may be misidentified strays.
_ENOUGH_ARTICLES = 3
_MAX_COUNTS = 10_000


class LanguageAdvice:
    """Logs one line, the first time that a stream proves to be in several languages."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._streams_with_a_language: set[str] = set()
        self._given = False

    def observe(self, articles: Iterable[Analysed]) -> None:
        if self._given:
            return
        if len(self._counts) > _MAX_COUNTS:
            self._counts.clear()
            self._streams_with_a_language.clear()
        for article in articles:
            if article.meaning or not article.text.terms:
                continue
            key = article.stream, article.text.lang
            self._counts[key] += 1
            if self._counts[key] != _ENOUGH_ARTICLES:
                continue
            if article.stream in self._streams_with_a_language:
                self._give()
                return
            self._streams_with_a_language.add(article.stream)

    def _give(self) -> None:
        self._given = True
        logger.warning(
            "articles come in several languages, and each has topics of its own: "
            "to join them, set encoder.model to %s",
            RECOMMENDED_MODEL,
            extra={"once": True},
        )
