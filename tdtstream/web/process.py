"""What the server needs from the process around it. `run` and `demo` each provide this."""

from typing import Protocol

from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand
from tdtstream.records.reports import Candidate
from tdtstream.watching.catalogue import Catalogue
from tdtstream.web.store.queries.answers import Shape


class Lag(Shape):
    """Records that wait before each stage. Null where this process cannot tell."""

    analyser: int | None = None
    detector: int | None = None
    viewer: int | None = None


class Process(Protocol):
    """Every method is called on the event loop, and the plain ones must not block."""

    #: Kept up to date in a process that has a viewer.
    watches: Catalogue

    def is_alive(self) -> bool:
        """False only when the process is stuck, so that a restart would help."""

    def unready_reasons(self) -> list[str]:
        """Why the process cannot do its work now. Empty when it is ready."""

    def silent_seconds(self) -> float:
        """Since Kafka last answered. A frozen broker shows here long before a request fails."""

    def lag(self) -> Lag:
        """The latest known backlog."""

    async def submit(self, command: AnyCommand) -> None:
        """Put a command in order with its stream's articles, or raise `TdtstreamError`."""

    async def explain(self, article: Analysed) -> list[Candidate] | None:
        """Score an article and change nothing. ``None`` if no detector here holds its stream."""

    async def match(self, article: Analysed) -> list[str] | None:
        """The watches that an article would match. ``None`` as for `explain`."""
