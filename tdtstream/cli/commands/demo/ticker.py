"""Topics forming, on standard error: a live table on a terminal, and a few lines elsewhere."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from tdtstream.cli.rejections import Rejections
from tdtstream.cli.terminal import escape_controls
from tdtstream.steps.playback import Played
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import lists
from tdtstream.web.store.queries.answers import Topic

_ROWS = 14
_BAR_CELLS = 16
_REFRESH_SECONDS = 0.5
_REJECTIONS_SHOWN = 20


class Ticker:
    def __init__(self, model: ReadModel, address: str) -> None:
        self._model = model
        self._address = address
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False)
        self._rejections = Rejections(self._show_rejection)
        self._records = 0
        self._last_line = ""
        self._refreshing = asyncio.create_task(self._refresh())

    @classmethod
    @asynccontextmanager
    async def showing(cls, model: ReadModel, address: str) -> AsyncIterator[Self]:
        ticker = cls(model, address)
        try:
            yield ticker
        finally:
            ticker._stop()

    def say(self, message: str) -> None:
        self._console.print(escape_controls(message), soft_wrap=True)

    def count(self, played: Played) -> None:
        self._records += len(played.batch.records)
        self._rejections.add(played.batch, played.rejections)

    def _show_rejection(self, line: str) -> None:
        if self._rejections.count <= _REJECTIONS_SHOWN:
            self.say(line)
        if self._rejections.count == _REJECTIONS_SHOWN:
            self._rejections.advise(self.say)

    async def finish(self) -> None:
        await self._show("largest")
        self._stop()
        self._rejections.advise(self.say)
        count = self._rejections.count
        rejected = f", of which {count:,} were rejected" if count else ""
        self.say(f"Played {self._records:,} records{rejected}.")
        self.say(f"The dashboard stays at {self._address}/ until you press Ctrl-C.")

    def _stop(self) -> None:
        self._refreshing.cancel()
        self._live.stop()

    async def _refresh(self) -> None:
        while True:
            await self._model.wait_past(self._model.last_event)
            await self._show("latest")
            await asyncio.sleep(_REFRESH_SECONDS)

    async def _show(self, sort: str) -> None:
        query = lists.TopicQuery.model_validate({"sort": sort, "limit": _ROWS})
        topics = (await self._model.ask(lists.list_topics, query)).topics
        if self._console.is_terminal:
            self._live.start()
            self._live.update(self._table(topics, sort), refresh=True)
        elif topics:
            topic = max(topics[:3], key=lambda each: each.size)
            line = f"{topic.size:>4}  {topic.headline[:120]}"
            if line != self._last_line:
                self.say(line)
            self._last_line = line

    def _table(self, topics: list[Topic], sort: str) -> Table:
        table = Table(
            Column("articles", justify="right", no_wrap=True, width=_BAR_CELLS + 6),
            Column(f"{sort} topics", no_wrap=True, ratio=1),
            Column("tag", no_wrap=True, max_width=14, style="dim"),
            box=None,
            expand=True,
            caption=Text(f"{self._records:,} records read. Dashboard: {self._address}/"),
        )
        for topic in topics:
            bar = Text(f"{'▪' * min(topic.size, _BAR_CELLS)} {topic.size}", "cyan")
            headline = Text(escape_controls(topic.headline), "bold" if topic.confirmed else "")
            table.add_row(bar, headline, Text(escape_controls("".join(topic.tags[:1]))))
        return table
