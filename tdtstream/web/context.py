"""What the routes share."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Self

from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Article
from tdtstream.settings import Settings
from tdtstream.web.process import Process
from tdtstream.web.store import ReadModel

if TYPE_CHECKING:
    from tdtstream.steps.analyser import Analyser


class Context:
    def __init__(self, settings: Settings, process: Process, model: ReadModel | None) -> None:
        self.settings = settings
        self.process = process
        self.model = model
        # An analyser belongs to one thread.
        self._analysing = ThreadPoolExecutor(1, "viewer-analyse")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._analysing.shutdown(wait=False, cancel_futures=True)

    async def analyse(self, articles: list[Article]) -> list[Analysed]:
        return await asyncio.wrap_future(
            self._analysing.submit(lambda: self._analyser.analyse_articles(articles))
        )

    @cached_property
    def _analyser(self) -> "Analyser":
        # Most servers are never asked to analyse, and need not load dictionaries or models.
        from tdtstream.steps.analyser import Analyser

        return Analyser(self.settings)
